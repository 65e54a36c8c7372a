/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/atlas.h"

enum {
    MOST_REGIONS = 8192 /* then it starts afresh */
};

typedef struct {
    Span span;
    Pace *pace;
} Region;

struct atlas {
    GArray *regions;   /* Region, in order and without overlap */
    GHashTable *paces; /* by the end of the body, where the one jump is that closes it */
};

Atlas *atlas_new(void)
{
    Atlas *atlas = g_new(Atlas, 1);
    atlas->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    atlas->paces = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pace_unref);
    return atlas;
}

void atlas_free(Atlas *atlas)
{
    if (!atlas)
        return;
    g_array_unref(atlas->regions);
    g_hash_table_unref(atlas->paces);
    g_free(atlas);
}

bool atlas_recall(const Atlas *atlas, uint64_t place, Pace **pace)
{
    const Region *region = spans_find(atlas->regions, place);
    *pace = region ? region->pace : NULL;
    return region;
}

static Pace *find_pace(Atlas *atlas, const Code *code, Span body)
{
    void *pace, *key = GSIZE_TO_POINTER(body.end);
    if (!g_hash_table_lookup_extended(atlas->paces, key, NULL, &pace)) {
        Loop *loop = loop_decode(code, body);
        pace = loop ? pace_new(loop) : NULL;
        g_hash_table_insert(atlas->paces, key, pace);
    }
    return pace;
}

Pace *atlas_explore(Atlas *atlas, const Code *code, uint64_t place)
{
    if (atlas->regions->len == MOST_REGIONS) {
        g_array_set_size(atlas->regions, 0);
        g_hash_table_remove_all(atlas->paces);
    }
    Region region;
    const Span body = loop_locate(code, place, &region.span);
    region.pace = body.end ? find_pace(atlas, code, body) : NULL;

    /* What is known of the places that follow stays as it is. */
    const size_t index = spans_first_after(atlas->regions, place);
    if (index < atlas->regions->len)
        region.span.end =
            MIN(region.span.end, g_array_index(atlas->regions, Region, index).span.start);
    g_array_insert_val(atlas->regions, index, region);
    return region.pace;
}
