/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/cali_profile.h"

#include "common/error.h"
#include "report/import/cali_file.h"

#include <math.h>
#include <string.h>

enum {
    MAX_RANKS = 1 << 24
};

/* What an attribute is to us. The roles from ROLE_QUANTITY on are CaliQuantity. */
typedef enum {
    ROLE_UNDECIDED,
    ROLE_NONE,
    ROLE_RANK,
    ROLE_CHANNEL,
    ROLE_MEAN_TIME, /* the mean over ranks, which goes before a sum over them */
    ROLE_MEAN_OWN_TIME,
    ROLE_QUANTITY,
} Role;

/* An attribute's name is that of its source after a chain of aggregations, like "any#max#Reps". */
static const struct {
    const char *source;
    CaliQuantity quantity;
} sources[] = {
    {"count", CALI_CALLS},
    {"region.count", CALI_CALLS},
    {"Reps", CALI_REPETITIONS},
    {"Flops/Rep", CALI_FLOPS},
    {"Bytes/Rep", CALI_BYTES},
    {"topdown.retiring", CALI_RETIRING},
    {"topdown.bad_speculation", CALI_SPECULATION},
    {"topdown.bad_spec", CALI_SPECULATION},
    {"topdown.frontend_bound", CALI_FRONTEND},
    {"topdown.fe_bound", CALI_FRONTEND},
    {"topdown.backend_bound", CALI_BACKEND},
    {"topdown.be_bound", CALI_BACKEND},
    {"topdown.memory_bound", CALI_MEMORY},
    {"topdown.mem_bound", CALI_MEMORY},
    {"topdown.core_bound", CALI_CORE},
};

typedef struct {
    CaliProfile *profile;
    GHashTable *known; /* the regions, by parent and name */
    int listed_ranks;  /* where each rank has snapshots of its own */
    bool has_means;
    unsigned bad_line; /* the first with a value that is no number */
    const Input *input;
} Reading;

static int time_role(const char *name)
{
    const bool inclusive = strstr(name, "inclusive");
    if (g_str_has_prefix(name, "avg#"))
        return inclusive ? ROLE_MEAN_TIME : ROLE_MEAN_OWN_TIME;
    const bool is_total = !strchr(name, '#') || g_str_has_prefix(name, "sum#") ||
                          g_str_has_prefix(name, "inclusive#") || g_str_has_prefix(name, "scale#");
    return is_total ? ROLE_QUANTITY + (inclusive ? CALI_TIME : CALI_OWN_TIME) : ROLE_NONE;
}

static int role_of(const char *name)
{
    const char *mark = strrchr(name, '#');
    const char *source = mark ? mark + 1 : name;
    if (strcmp(name, "mpi.rank") == 0)
        return ROLE_RANK;
    if (strcmp(name, "spot.channel") == 0)
        return ROLE_CHANNEL;
    if (g_str_has_prefix(source, "time.duration") ||
        g_str_has_prefix(source, "time.inclusive.duration"))
        return time_role(name);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        if (strcmp(source, sources[i].source) == 0)
            return ROLE_QUANTITY + (int)sources[i].quantity;
    }
    return ROLE_NONE;
}

static double seconds_per_unit(const CaliAttribute *time)
{
    if (time->unit)
        return time->unit[0] == 'n'   ? 1e-9
               : time->unit[0] == 'u' ? 1e-6
               : time->unit[0] == 'm' ? 1e-3
                                      : 1;
    return g_str_has_suffix(time->name, ".ns") && !strstr(time->name, "scale#") ? 1e-9 : 1;
}

static unsigned hash_region(const void *key)
{
    const CaliRegion *region = key;
    return g_str_hash(region->name) ^ g_direct_hash(region->parent);
}

static gboolean same_region(const void *a, const void *b)
{
    const CaliRegion *one = a, *other = b;
    return one->parent == other->parent && strcmp(one->name, other->name) == 0;
}

static CaliRegion *enter_region(Reading *reading, CaliRegion *parent, const char *name)
{
    CaliRegion wanted = {.name = name, .parent = parent, .number = reading->profile->regions->len};
    CaliRegion *region = g_hash_table_lookup(reading->known, &wanted);
    if (region)
        return region;
    for (CaliQuantity q = 0; q < CALI_QUANTITY_COUNT; q++)
        wanted.values[q] = NAN;
    region = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_add(reading->known, region);
    g_ptr_array_add(reading->profile->regions, region);
    return region;
}

static void read_value(Reading *reading, const CaliEntry *entry, double *values)
{
    const int role = entry->attribute->role;
    double value;
    if (!parse_number(entry->value, &value)) {
        reading->bad_line = reading->bad_line ? reading->bad_line : reading->input->line;
    } else if (role == ROLE_RANK) {
        if (value >= reading->listed_ranks && value < MAX_RANKS)
            reading->listed_ranks = (int)value + 1;
    } else if (role < ROLE_QUANTITY) {
        reading->has_means = true;
        values[role == ROLE_MEAN_TIME ? CALI_TIME : CALI_OWN_TIME] =
            value * seconds_per_unit(entry->attribute);
    } else if (isnan(values[role - ROLE_QUANTITY])) {
        const bool is_time = role - ROLE_QUANTITY <= CALI_OWN_TIME;
        values[role - ROLE_QUANTITY] = is_time ? value * seconds_per_unit(entry->attribute) : value;
    }
}

/* A region has several snapshots where they are kept by rank, thread or iteration. */
static void add_to_region(CaliRegion *region, const double *values)
{
    for (CaliQuantity q = 0; q < CALI_QUANTITY_COUNT; q++) {
        if (!isfinite(values[q]))
            continue;
        const bool adds_up = q <= CALI_CALLS && !isnan(region->values[q]);
        region->values[q] = adds_up ? region->values[q] + values[q] : values[q];
    }
}

static void read_snapshot(Reading *reading, const GArray *entries)
{
    CaliRegion *region = NULL;
    double values[CALI_QUANTITY_COUNT];
    for (CaliQuantity q = 0; q < CALI_QUANTITY_COUNT; q++)
        values[q] = NAN;
    for (unsigned i = 0; i < entries->len; i++) {
        const CaliEntry *entry = &g_array_index(entries, CaliEntry, i);
        CaliAttribute *attribute = entry->attribute;
        if (attribute->role == ROLE_UNDECIDED)
            attribute->role = role_of(attribute->name);
        if (attribute->nested) {
            region = enter_region(reading, region, entry->value);
        } else if (attribute->role == ROLE_CHANNEL) {
            if (strcmp(entry->value, "regionprofile") != 0)
                return; /* a time series of the same work */
        } else if (attribute->role != ROLE_NONE) {
            read_value(reading, entry, values);
        }
    }
    if (region)
        add_to_region(region, values);
}

static void read_entries(const GArray *entries, bool is_metadata, void *data)
{
    Reading *reading = data;
    if (!is_metadata) {
        read_snapshot(reading, entries);
        return;
    }
    for (unsigned i = 0; i < entries->len; i++) {
        const CaliEntry *entry = &g_array_index(entries, CaliEntry, i);
        g_hash_table_insert(reading->profile->metadata, (char *)entry->attribute->name,
                            (char *)entry->value);
    }
}

/* Works out whichever of the two times the file lacks, from the innermost regions outwards. */
static void complete_times(const GPtrArray *regions, int summed_ranks)
{
    g_autofree double *inside = g_new0(double, regions->len);
    for (unsigned i = regions->len; i-- > 0;) {
        CaliRegion *region = regions->pdata[i];
        double *values = region->values;
        for (CaliQuantity q = CALI_TIME; q <= CALI_CALLS; q++)
            values[q] /= summed_ranks;
        if (isnan(values[CALI_OWN_TIME]))
            values[CALI_OWN_TIME] = values[CALI_TIME] - inside[i];
        values[CALI_OWN_TIME] = fmax(values[CALI_OWN_TIME], 0);
        if (!(values[CALI_TIME] >= 0))
            values[CALI_TIME] = values[CALI_OWN_TIME] + inside[i];
        if (region->parent)
            inside[region->parent->number] += values[CALI_TIME];
    }
}

/* Caliper has written fractions and percentages, and the parts of the back end both as shares of
 * all slots and as shares of the back end. */
static void normalize_topdown(double *values)
{
    const double first_level = values[CALI_RETIRING] + values[CALI_SPECULATION] +
                               values[CALI_FRONTEND] + values[CALI_BACKEND];
    for (CaliQuantity q = CALI_RETIRING; q <= CALI_CORE && first_level > 10; q++)
        values[q] /= 100;
    if (fabs(values[CALI_MEMORY] + values[CALI_CORE] - 1) < 1e-4) {
        values[CALI_MEMORY] *= values[CALI_BACKEND];
        values[CALI_CORE] *= values[CALI_BACKEND];
    }
}

static int count_ranks(const Reading *reading)
{
    static const char *const names[] = {"mpi.world.size", "jobsize"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = g_hash_table_lookup(reading->profile->metadata, names[i]);
        double ranks;
        if (text && parse_number(text, &ranks) && ranks >= 1 && ranks <= MAX_RANKS)
            return (int)ranks;
    }
    return reading->listed_ranks;
}

CaliProfile *cali_profile_read(Input *input, GError **error)
{
    g_autoptr(CaliProfile) profile = g_new0(CaliProfile, 1);
    profile->regions = g_ptr_array_new_with_free_func(g_free);
    profile->metadata = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_region, same_region);
    Reading reading = {.profile = profile, .known = known, .listed_ranks = 1, .input = input};
    if (!cali_parse(input, read_entries, &reading, error))
        return NULL;
    if (reading.bad_line) {
        error_set(error, "%s, line %u: a measurement is no number", input->path, reading.bad_line);
        return NULL;
    }
    profile->ranks = count_ranks(&reading);
    complete_times(profile->regions, reading.has_means ? 1 : reading.listed_ranks);
    for (unsigned i = 0; i < profile->regions->len; i++)
        normalize_topdown(((CaliRegion *)profile->regions->pdata[i])->values);
    return g_steal_pointer(&profile);
}

void cali_profile_free(CaliProfile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->regions);
    g_hash_table_unref(profile->metadata);
    g_free(profile);
}
