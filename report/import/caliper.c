/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Caliper's region profiles. A run becomes one record, whose regions do not overlap: the kernels
 * that declare their work, the innermost regions, and what the others spend outside those. */
#include "common/error.h"
#include "report/import/cali_profile.h"
#include "report/import/importer.h"

#include <string.h>

#define ORIGIN "caliper"

/* An outer region is left out if less than this share of its time is its own. */
#define LEAST_OWN_SHARE 0.01

/* How far counter noise may put a top-down share outside 0 to 1. */
#define TOPDOWN_NOISE 0.05

enum {
    MAX_REGIONS = 5000, /* the longest are kept, so that their columns fit a record */
    MAX_STATE_BYTES = 400,
};

static const struct {
    Metric metric;
    Origin origin;
    CaliQuantity quantity;
} figures[] = {
    {METRIC_FLOP_RATE, ORIGIN_DECLARED, CALI_FLOPS},
    {METRIC_MEMORY_BANDWIDTH, ORIGIN_DECLARED, CALI_BYTES},
    {METRIC_TOPDOWN_RETIRING, ORIGIN_COUNTER, CALI_RETIRING},
    {METRIC_TOPDOWN_SPECULATION, ORIGIN_COUNTER, CALI_SPECULATION},
    {METRIC_TOPDOWN_FRONTEND, ORIGIN_COUNTER, CALI_FRONTEND},
    {METRIC_TOPDOWN_BACKEND, ORIGIN_COUNTER, CALI_BACKEND},
    {METRIC_TOPDOWN_MEMORY, ORIGIN_COUNTER, CALI_MEMORY},
    {METRIC_TOPDOWN_CORE, ORIGIN_COUNTER, CALI_CORE},
};

/* Metadata that is about the job. Most of the rest is the state in which it ran. */
static const struct {
    const char *name, *fact;
} job_facts[] = {
    {"user", FACT_JOB_USER},
    {"cluster", FACT_JOB_CLUSTER},
    {"launchdate", FACT_STEP_START},
    {"cmdline", FACT_STEP_COMMAND},
    {"hostname", FACT_NODE_NAME},
    {"executable", FACT_STEP_APPLICATION},
    {"launchday", NULL},
    {"cali.channel", NULL},
};

typedef struct {
    const CaliRegion *region;
    double seconds;
    bool is_kernel; /* its declared work is its own */
} Part;

static bool declares_work(const CaliRegion *region)
{
    return region->values[CALI_REPETITIONS] > 0;
}

/* RAJAPerf's groups repeat the figures of one of their kernels, so only the innermost region that
 * declares work has declared its own. */
static GArray *divide_run(const GPtrArray *regions)
{
    g_autofree bool *holds_kernel = g_new0(bool, regions->len);
    g_autofree bool *in_kernel = g_new0(bool, regions->len);
    for (unsigned i = regions->len; i-- > 0;) {
        const CaliRegion *region = regions->pdata[i];
        if (region->parent && (holds_kernel[i] || declares_work(region)))
            holds_kernel[region->parent->number] = true;
    }
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    for (unsigned i = 0; i < regions->len; i++) {
        const CaliRegion *region = regions->pdata[i];
        const bool is_kernel = declares_work(region) && !holds_kernel[i];
        const bool is_inside = region->parent && in_kernel[region->parent->number];
        in_kernel[i] = is_kernel || is_inside;
        const Part part = {region, region->values[is_kernel ? CALI_TIME : CALI_OWN_TIME],
                           is_kernel};
        if (!is_inside && !holds_kernel[i] &&
            part.seconds > LEAST_OWN_SHARE * region->values[CALI_TIME])
            g_array_append_val(parts, part);
    }
    return parts;
}

static int longest_first(const void *a, const void *b)
{
    const double one = ((const Part *)a)->seconds, other = ((const Part *)b)->seconds;
    return (one < other) - (one > other);
}

/* The region's name, or as much of its path as a label holds where others have that name too. */
static char *region_label(const CaliRegion *region, GHashTable *uses)
{
    GString *label = g_string_new(region->name);
    if (GPOINTER_TO_UINT(g_hash_table_lookup(uses, region->name)) > 1) {
        for (region = region->parent;
             region && label->len + strlen(region->name) < RECORD_MAX_LABEL;
             region = region->parent)
            g_string_prepend(g_string_prepend_c(label, '/'), region->name);
    }
    return g_string_free(label, FALSE);
}

/* NAN if the part has no such figure, or an impossible one, which is counted. */
static double figure_of(const Part *part, CaliQuantity quantity, int ranks, unsigned *dropped)
{
    const double *values = part->region->values;
    const double value = values[quantity];
    const bool is_share = quantity >= CALI_RETIRING;
    if (isnan(value) || (!is_share && !part->is_kernel))
        return NAN;
    if (is_share ? value < -TOPDOWN_NOISE || value > 1 + TOPDOWN_NOISE : value < 0) {
        ++*dropped;
        return NAN;
    }
    return is_share ? CLAMP(value, 0, 1) : value * values[CALI_REPETITIONS] * ranks / part->seconds;
}

static void add_regions(Record *record, const GArray *parts, int ranks)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < parts->len; i++) {
        char *name = (char *)g_array_index(parts, Part, i).region->name;
        const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name));
        g_hash_table_insert(uses, name, GUINT_TO_POINTER(count + 1));
    }
    double sums[G_N_ELEMENTS(figures)] = {0}, seconds[G_N_ELEMENTS(figures)] = {0};
    unsigned dropped = 0;
    for (unsigned i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        g_autofree char *label = region_label(part->region, uses);
        importer_put(record, (Column){METRIC_REGION_TIME, ORIGIN_OS, SCOPE_REGION, -1, label},
                     part->seconds);
        importer_put(record, (Column){METRIC_REGION_CALLS, ORIGIN_OS, SCOPE_REGION, -1, label},
                     part->region->values[part->is_kernel ? CALI_REPETITIONS : CALI_CALLS]);
        for (size_t f = 0; f < G_N_ELEMENTS(figures); f++) {
            const double value = figure_of(part, figures[f].quantity, ranks, &dropped);
            if (isnan(value))
                continue;
            importer_put(record,
                         (Column){figures[f].metric, figures[f].origin, SCOPE_REGION, -1, label},
                         value);
            sums[f] += value * part->seconds;
            seconds[f] += part->seconds;
        }
    }
    for (size_t f = 0; f < G_N_ELEMENTS(figures); f++)
        importer_put(record, (Column){figures[f].metric, figures[f].origin, SCOPE_STEP, 0, NULL},
                     seconds[f] > 0 ? sums[f] / seconds[f] : NAN);
    if (dropped > 0)
        record_set_number(record, FACT_DROPPED ORIGIN, dropped);
}

static void add_metadatum(void *key, void *value, void *record)
{
    const char *name = key, *text = value;
    for (size_t i = 0; i < G_N_ELEMENTS(job_facts); i++) {
        if (strcmp(name, job_facts[i].name) == 0) {
            if (job_facts[i].fact)
                record_set_fact(record, job_facts[i].fact, text);
            return;
        }
    }
    if (g_str_has_prefix(name, "spot.") || !*text || strlen(text) > MAX_STATE_BYTES)
        return;
    g_autofree char *fact = g_strconcat("node.", name, NULL);
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    record_set_fact(record, fact, trimmed);
}

static void describe_run(Record *record, const CaliProfile *profile)
{
    const char *cluster = g_hash_table_lookup(profile->metadata, "cluster");
    record_set_fact(record, FACT_NODE_NAME, cluster ? cluster : "node");
    if (cluster)
        record_set_fact(record, "node.cluster", cluster);
    g_hash_table_foreach(profile->metadata, add_metadatum, record);

    /* RAJAPerf notes the OpenMP threads of variants that start none, too. */
    const char *variant = g_hash_table_lookup(profile->metadata, "variant");
    const double threads = record_number(record, "node.omp_max_threads");
    const bool threaded = threads >= 1 && (!variant || g_str_has_suffix(variant, "OpenMP"));
    const int count = (int)MIN(profile->ranks * (threaded ? threads : 1), RECORD_MAX_CPUS);
    g_autoptr(Bitmap) cpus = hwloc_bitmap_alloc();
    hwloc_bitmap_set_range(cpus, 0, count - 1);
    importer_set_cpus(record, FACT_STEP_CPUS, cpus);
    record_set_number(record, FACT_STEP_TASKS, profile->ranks);
    record_set_number(record, FACT_JOB_NODES, 1);
    if (record_number(record, "node.numhosts") > 1)
        record_set_fact(record, FACT_NOTE "nodes",
                        "Caliper keeps no figures by node, so all ranks are shown as one node.");
}

static char *make_id(const CaliProfile *profile)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    const char *date = g_hash_table_lookup(profile->metadata, "launchdate");
    g_checksum_update(checksum, (const guchar *)(date ? date : ""), -1);
    for (unsigned i = 0; i < profile->regions->len; i++) {
        const CaliRegion *region = profile->regions->pdata[i];
        g_checksum_update(checksum, (const guchar *)region->name, -1);
        g_checksum_update(checksum, (const guchar *)&region->values[CALI_TIME], sizeof(double));
    }
    return importer_job_id(ORIGIN, checksum);
}

static bool read_cali(void *state G_GNUC_UNUSED, Input *input, GPtrArray *jobs, GError **error)
{
    g_autoptr(CaliProfile) profile = cali_profile_read(input, error);
    if (!profile)
        return false;
    double seconds = 0;
    for (unsigned i = 0; i < profile->regions->len; i++) {
        const CaliRegion *region = profile->regions->pdata[i];
        seconds += region->parent ? 0 : region->values[CALI_TIME];
    }
    if (!(seconds > 0 && seconds < IMPORT_MAX_SECONDS))
        return fail(error, "%s: Caliper recorded no possible time for its regions", input->path);

    g_autofree char *id = make_id(profile);
    g_autofree char *name = input_stem(input);
    Record *record = importer_add_record(importer_add_job(jobs), ORIGIN, id, 0);
    record_set_fact(record, FACT_JOB_NAME, name);
    describe_run(record, profile);
    record_add_row(record, seconds);

    g_autoptr(GArray) parts = divide_run(profile->regions);
    if (parts->len > MAX_REGIONS) {
        g_array_sort(parts, longest_first);
        g_array_set_size(parts, MAX_REGIONS);
        record_set_fact(record, FACT_NOTE "regions", "Only the longest regions are listed.");
    }
    add_regions(record, parts, profile->ranks);
    return true;
}

static bool is_cali(const Input *input)
{
    return g_str_has_prefix(input->text + strspn(input->text, " \t\r\n"), "__rec=");
}

const Importer caliper_importer = {
    .title = "Caliper profile",
    .recognizes = is_cali,
    .read = read_cali,
};
