/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/groups.h"

const char *digest_step(const Digest *digest)
{
    return digest->step;
}

const char *digest_node(const Digest *digest)
{
    return digest->node;
}

const char *digest_region(const Digest *digest)
{
    return digest->region;
}

GPtrArray *digests_group(const GPtrArray *digests, DigestKey key)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < digests->len; i++) {
        const char *name = key(digests->pdata[i]);
        GPtrArray *group = g_hash_table_lookup(by_key, name);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(by_key, (char *)name, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group, digests->pdata[i]);
    }
    return groups;
}

static int compare_starts(const void *a, const void *b)
{
    const double x = (*(Digest *const *)a)->start, y = (*(Digest *const *)b)->start;
    return (x > y) - (x < y);
}

void digests_sort_by_start(GPtrArray *digests)
{
    g_ptr_array_sort(digests, compare_starts);
}
