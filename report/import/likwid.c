/* SPDX-License-Identifier: GPL-3.0-or-later */
/* LIKWID's output. Each run in a file is a step. A file's job waits for the last file, because
 * LIKWID counts one group of events a run and the other files may hold the other groups. */
#include "common/error.h"
#include "report/import/importer.h"
#include "report/import/likwid_record.h"

#include <string.h>

#define ORIGIN "likwid"

/* Two runs of one program differ by less than this factor in their time and their instructions. */
#define SIMILAR 1.25

static const char group_name_pattern[] = "(?<![[:alnum:]])(MEM([12]|READ|WRITE)?|FLOPS|HBM|L[23]("
                                         "CACHE)?|TMA|BRANCH|DATA|DIVIDE|ENERGY|NUMA|CLOCK)"
                                         "(_?(DP|SP|AVX))?(?![[:alnum:]])";

/* What one file holds. */
typedef struct {
    GPtrArray *records;
    char *name;
    char *family;        /* its path without the name of a group */
    GString *layout;     /* its steps, nodes and CPUs */
    GChecksum *events;   /* of their names */
    GChecksum *measured; /* of all counts */
    unsigned steps;
    double seconds;
} File;

typedef struct {
    LikwidFormulas *formulas; /* NULL until a file needs them */
    GRegex *group_names;
    GPtrArray *files;
} State;

static void free_file(File *file)
{
    g_ptr_array_unref(file->records);
    g_free(file->name);
    g_free(file->family);
    g_string_free(file->layout, TRUE);
    g_checksum_free(file->events);
    g_checksum_free(file->measured);
    g_free(file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(File, free_file)

/* What one group counted on one node. */
typedef struct {
    const char *host;
    GArray *slices; /* LikwidSlice */
} Share;

static void clear_slice(void *slice)
{
    g_array_unref(((LikwidSlice *)slice)->threads);
}

static void free_share(void *share)
{
    g_array_unref(((Share *)share)->slices);
    g_free(share);
}

/* Hands the block's threads out to the shares, which are kept in the order of their first use. */
static void slice_block(const LikwidBlock *block, const LikwidRates *rates, GHashTable *known,
                        GPtrArray *shares)
{
    for (unsigned t = 0; t < block->threads->len; t++) {
        if (!(block->seconds[t] > 0))
            continue;
        const char *host = g_array_index(block->threads, LikwidThread, t).host;
        g_autofree char *key = g_strdup_printf("%d %s", block->group, host);
        Share *share = g_hash_table_lookup(known, key);
        if (!share) {
            share = g_new(Share, 1);
            *share = (Share){host, g_array_new(FALSE, FALSE, sizeof(LikwidSlice))};
            g_array_set_clear_func(share->slices, clear_slice);
            g_ptr_array_add(shares, share);
            g_hash_table_insert(known, g_steal_pointer(&key), share);
        }
        GArray *slices = share->slices;
        if (slices->len == 0 ||
            g_array_index(slices, LikwidSlice, slices->len - 1).block != block) {
            const LikwidSlice slice = {block, rates, g_array_new(FALSE, FALSE, sizeof(unsigned))};
            g_array_append_val(slices, slice);
        }
        g_array_append_val(g_array_index(slices, LikwidSlice, slices->len - 1).threads, t);
    }
}

static void add_to_checksums(File *file, const LikwidBlock *block)
{
    const gssize size = (gssize)(block->threads->len * sizeof(double));
    g_checksum_update(file->measured, (const guchar *)block->seconds, size);
    for (unsigned i = 0; i < block->events->len; i++) {
        const LikwidRow *row = &g_array_index(block->events, LikwidRow, i);
        g_checksum_update(file->events, (const guchar *)row->name, -1);
        g_checksum_update(file->measured, (const guchar *)row->values, size);
    }
}

/* One record a node. Where several groups took turns, the later ones are merged into the first. */
static void add_step(File *file, const LikwidRun *run, const GPtrArray *shares)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    double longest = 0;
    for (unsigned i = 0; i < shares->len; i++) {
        const Share *share = shares->pdata[i];
        Record *record = g_hash_table_lookup(hosts, share->host);
        if (record) {
            g_autoptr(Record) other = record_new();
            likwid_fill_record(other, share->slices);
            likwid_merge_records(record, other, true);
        } else {
            record = importer_add_record(file->records, ORIGIN, "", file->steps);
            g_hash_table_insert(hosts, (char *)share->host, record);
            record_set_fact(record, FACT_NODE_NAME, *share->host ? share->host : "node");
            record_set_number(record, FACT_STEP_OFFSET, file->seconds);
            if (run->cpu_name || run->cpu_type)
                record_set_fact(record, FACT_NODE_CPU_MODEL,
                                run->cpu_name ? run->cpu_name : run->cpu_type);
            likwid_fill_record(record, share->slices);
            g_string_append_printf(file->layout, "%u %s %s\n", file->steps,
                                   record_fact(record, FACT_STEP_TASKS),
                                   record_fact(record, FACT_STEP_CPUS));
        }
        longest = fmax(longest, record_duration(record));
    }
    file->steps++;
    file->seconds += longest;
}

static void add_run(State *state, File *file, const LikwidRun *run)
{
    g_autoptr(GPtrArray) rates = g_ptr_array_new_with_free_func((GDestroyNotify)likwid_rates_free);
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func(free_share);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < run->blocks->len; i++) {
        LikwidBlock *block = run->blocks->pdata[i];
        add_to_checksums(file, block);
        g_ptr_array_add(rates, likwid_rates_new(state->formulas, run, block));
        slice_block(block, rates->pdata[i], known, shares);
    }
    if (shares->len > 0)
        add_step(file, run, shares);
}

static bool read_output(void *data, Input *input, GPtrArray *jobs G_GNUC_UNUSED, GError **error)
{
    State *state = data;
    g_autoptr(GPtrArray) runs = likwid_parse(input, error);
    if (!runs || (!state->formulas && !(state->formulas = likwid_formulas_new(error))))
        return false;
    g_autoptr(File) file = g_new(File, 1);
    *file = (File){
        .records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free),
        .name = input_stem(input),
        .family = g_regex_replace_literal(state->group_names, input->path, -1, 0, "", 0, NULL),
        .layout = g_string_new(NULL),
        .events = g_checksum_new(G_CHECKSUM_MD5),
        .measured = g_checksum_new(G_CHECKSUM_MD5),
    };
    for (unsigned i = 0; i < runs->len; i++)
        add_run(state, file, runs->pdata[i]);
    if (file->steps == 0)
        return fail(error, "%s: none of LIKWID's runs took any time", input->path);
    g_ptr_array_add(state->files, g_steal_pointer(&file));
    return true;
}

/* Of the file's first record; NAN if it has none. */
static double step_total(const File *file, Metric metric)
{
    const Record *record = file->records->pdata[0];
    for (unsigned i = 0; i < record->columns->len; i++) {
        if (record_column(record, i)->metric == metric &&
            record_column(record, i)->scope == SCOPE_STEP)
            return record_row(record, 0)[i];
    }
    return NAN;
}

static bool differ(double a, double b)
{
    return a > SIMILAR * b || b > SIMILAR * a;
}

/* Files of one run have the same CPUs and other events. Unless their names differ only in the
 * group, they must also have run alike. */
static bool can_join(const GPtrArray *run, const File *file)
{
    for (unsigned i = 0; i < run->len; i++) {
        const File *other = run->pdata[i];
        if (!g_string_equal(file->layout, other->layout) ||
            strcmp(g_checksum_get_string(file->events), g_checksum_get_string(other->events)) == 0)
            return false;
        if (strcmp(file->family, other->family) != 0 &&
            (differ(file->seconds, other->seconds) ||
             differ(step_total(file, METRIC_INSTRUCTIONS), step_total(other, METRIC_INSTRUCTIONS))))
            return false;
    }
    return true;
}

/* Lists of files, one a job. Files that can all be one run were given together for that reason.
 * Among more, two programs can look alike by chance, so there the names must agree too. */
static GPtrArray *find_runs(const GPtrArray *files)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    while (all->len < files->len && can_join(all, files->pdata[all->len]))
        g_ptr_array_add(all, files->pdata[all->len]);
    if (all->len == files->len && all->len > 0) {
        g_ptr_array_add(runs, g_steal_pointer(&all));
        return runs;
    }
    g_autoptr(GHashTable) families = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < files->len; i++) {
        File *file = files->pdata[i];
        GPtrArray *run = g_hash_table_lookup(families, file->family);
        if (!run || !can_join(run, file)) {
            run = g_ptr_array_new();
            g_ptr_array_add(runs, run);
            g_hash_table_insert(families, file->family, run);
        }
        g_ptr_array_add(run, file);
    }
    return runs;
}

static int roofline_figures(const File *file)
{
    return 2 * !isnan(step_total(file, METRIC_MEMORY_BANDWIDTH)) +
           !isnan(step_total(file, METRIC_FLOP_RATE));
}

/* The first file gives the job its times and its name, in whatever order they were given. */
static int most_telling_first(const void *a, const void *b)
{
    const File *one = *(File *const *)a, *other = *(File *const *)b;
    const int order = roofline_figures(other) - roofline_figures(one);
    return order ? order
                 : strcmp(g_checksum_get_string(one->measured),
                          g_checksum_get_string(other->measured));
}

static unsigned count_nodes(const GPtrArray *records)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < records->len; i++)
        g_hash_table_add(names, (char *)record_fact(records->pdata[i], FACT_NODE_NAME));
    return g_hash_table_size(names);
}

static GPtrArray *make_job(GPtrArray *run)
{
    g_ptr_array_sort(run, most_telling_first);
    const File *first = run->pdata[0];
    GPtrArray *records = g_ptr_array_ref(first->records);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (unsigned f = 0; f < run->len; f++) {
        const File *file = run->pdata[f];
        g_checksum_update(checksum, (const guchar *)g_checksum_get_string(file->measured), -1);
        for (unsigned i = 0; f > 0 && i < records->len; i++)
            likwid_merge_records(records->pdata[i], file->records->pdata[i], false);
    }
    g_autofree char *id = importer_job_id(ORIGIN, checksum);
    const unsigned nodes = count_nodes(records);
    for (unsigned i = 0; i < records->len; i++) {
        record_set_fact(records->pdata[i], FACT_JOB_ID, id);
        record_set_fact(records->pdata[i], FACT_JOB_NAME, first->name);
        record_set_number(records->pdata[i], FACT_JOB_NODES, nodes);
    }
    return records;
}

static void finish(void *state, GPtrArray *jobs)
{
    g_autoptr(GPtrArray) runs = find_runs(((State *)state)->files);
    for (unsigned i = 0; i < runs->len; i++)
        g_ptr_array_add(jobs, make_job(runs->pdata[i]));
}

static bool is_output(const Input *input)
{
    return likwid_has_table(input->text);
}

static void *new_state(void)
{
    State *state = g_new0(State, 1);
    state->group_names = g_regex_new(group_name_pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    state->files = g_ptr_array_new_with_free_func((GDestroyNotify)free_file);
    return state;
}

static void free_state(void *data)
{
    State *state = data;
    likwid_formulas_free(state->formulas);
    g_regex_unref(state->group_names);
    g_ptr_array_unref(state->files);
    g_free(state);
}

const Importer likwid_importer = {
    .title = "table of LIKWID's counts",
    .recognizes = is_output,
    .read = read_output,
    .new_state = new_state,
    .finish = finish,
    .free_state = free_state,
};
