/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/overview.h"

#include "report/patterns/classify.h"

#include <string.h>

enum {
    SHOWN_SPECKS = 30, /* of each roofline lead to a job */
    SHOWN_SLOW_NODES = 50,
};

/* What stays of each run that passed the filter. Its place in the list stands for it elsewhere. */
typedef struct {
    const char *path;
    const Charge *charge;
    const Group *pattern;
    double start;
    float span, core_hours, lost, tunable;
    int number;
} Seen;

typedef struct {
    Overview *overview;
    Index *index;
    Grouping groupings[DIMENSION_COUNT];
    GArray *seen;
    GStringChunk *paths;
    GHashTable *fetched; /* places to Run */
} Tally;

static void add_use(double *bins, Mean used)
{
    if (used.weight > 0)
        bins[MIN((int)(mean_value(used) * USE_BINS), USE_BINS - 1)] += used.weight;
}

static void add_run(Tally *tally, const Run *run)
{
    Overview *overview = tally->overview;
    const Entry *entry = &run->row.entry;
    const guint32 place = tally->seen->len;
    const Sums sums = sums_of_run(run);
    group_add(overview->total, &sums, entry->cause, place);
    for (Dimension d = 0; d < DIMENSION_COUNT; d++)
        group_add(grouping_find(&tally->groupings[d], run->names[d]), &sums, entry->cause, place);
    overview->first = fmin(overview->first, run->start);
    overview->last = fmax(overview->last, run->start + run->span);
    overview->at_limit += entry->verdict->kind == KIND_LIMIT ? run->core_hours : 0;
    overview->coverage.uncharged_jobs += !run->charge;
    add_use(overview->memory_use, sums.memory_used);
    add_use(overview->time_use, sums.time_used);
    clouds_add(overview->clouds, run, place);
    node_histories_add(overview->node_histories, run, place);
    const Seen seen = {
        .path = g_string_chunk_insert(tally->paths, run->row.path),
        .charge = run->charge,
        .pattern = tally->groupings[BY_PATTERN].last,
        .start = run->start,
        .span = (float)run->span,
        .core_hours = (float)run->core_hours,
        .lost = (float)run->lost,
        .tunable = (float)run->tunable,
        .number = run->row.number,
    };
    g_array_append_val(tally->seen, seen);
}

static void add_runs(Tally *tally)
{
    const Question *question = tally->overview->question;
    for (Run run = {0}; index_next(tally->index, &run.row);) {
        run.charge = run_claim(&run.row, question->accounting, question->store_owner);
        run_resolve(&run, question->store_owner);
        if (filter_passes_run(&question->filter, &run))
            add_run(tally, &run);
    }
}

/* NULL if the index fails. */
static Run *fetch(Tally *tally, guint32 place)
{
    Run *run = g_hash_table_lookup(tally->fetched, GUINT_TO_POINTER(place));
    if (run)
        return run;
    const Seen *seen = &g_array_index(tally->seen, Seen, place);
    Run found = {.charge = seen->charge};
    if (!(found.remedy = index_fetch(tally->index, seen->path, seen->number, &found.row)))
        return NULL;
    run_resolve(&found, tally->overview->question->store_owner);
    run = g_memdup2(&found, sizeof found);
    g_ptr_array_add(tally->overview->shown, run);
    g_hash_table_insert(tally->fetched, GUINT_TO_POINTER(place), run);
    return run;
}

static void make_trend(const Tally *tally)
{
    Overview *overview = tally->overview;
    const Filter *filter = &overview->question->filter;
    GPtrArray *patterns = overview->groups[BY_PATTERN];
    const double first = isnan(overview->first) ? NAN : fmax(overview->first, filter->since);
    overview->trend = trend_new(first, fmin(overview->last, filter->until), patterns->len);
    for (guint i = 0; i < tally->seen->len; i++) {
        const Seen *seen = &g_array_index(tally->seen, Seen, i);
        guint pattern = 0;
        g_ptr_array_find(patterns, seen->pattern, &pattern);
        trend_add(overview->trend, pattern, seen->start, seen->span, seen->core_hours, seen->lost);
    }
}

static int weightier_first(const void *a, const void *b)
{
    const Seen *x = *(const Seen *const *)a, *y = *(const Seen *const *)b;
    const double stakes = stake_of(y->lost, y->tunable) - stake_of(x->lost, x->tunable);
    const double difference = stakes != 0 ? stakes : y->core_hours - x->core_hours;
    return difference != 0 ? (difference > 0) - (difference < 0) : (x > y) - (x < y);
}

static void keep_weightiest(GPtrArray *candidates, guint count)
{
    g_ptr_array_sort(candidates, weightier_first);
    g_ptr_array_set_size(candidates, (int)MIN(candidates->len, count));
}

/* Candidates are sorted and halved whenever there are twice as many as are wanted. */
static void list_jobs(Tally *tally)
{
    const guint count = tally->overview->question->listed_jobs;
    const Seen *all = (const Seen *)(void *)tally->seen->data, *least = NULL;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; count > 0 && i < tally->seen->len; i++) {
        const Seen *seen = all + i;
        if (!least || weightier_first(&seen, &least) < 0)
            g_ptr_array_add(candidates, (Seen *)seen);
        if (candidates->len / 2 >= count) {
            keep_weightiest(candidates, count);
            least = candidates->pdata[count - 1];
        }
    }
    keep_weightiest(candidates, count);
    for (guint c = 0; c < candidates->len; c++)
        g_ptr_array_add(tally->overview->jobs,
                        fetch(tally, (const Seen *)candidates->pdata[c] - all));
}

static void add_advice(Tally *tally, GArray *list, const Group *group, const Cause *cause)
{
    if (list->len == MAX_ADVICE || cause->examples[0].stake == 0)
        return;
    const Advice advice = {group, cause, g_ptr_array_new()};
    for (int e = 0; e < CAUSE_EXAMPLES && cause->examples[e].stake > 0; e++)
        g_ptr_array_add(advice.examples, fetch(tally, cause->examples[e].run));
    g_array_append_val(list, advice);
}

static void advise_groups(Tally *tally, GArray *list, Dimension dimension)
{
    g_autoptr(GPtrArray) groups = groups_by_stake(tally->overview->groups[dimension]);
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        if (*group->name && strcmp(group->name, GROUP_REST) != 0)
            add_advice(tally, list, group, group_usual_cause(group));
    }
}

static void fetch_examples(Tally *tally)
{
    Overview *overview = tally->overview;
    list_jobs(tally);
    advise_groups(tally, overview->for_users, BY_USER);
    advise_groups(tally, overview->for_applications, BY_APPLICATION);
    for (guint c = 0; c < overview->total->causes->len; c++)
        add_advice(tally, overview->for_causes, overview->total,
                   &g_array_index(overview->total->causes, Cause, c));
    for (guint n = 0; n < overview->slow_nodes->len; n++) {
        NodeHistory *node = overview->slow_nodes->pdata[n];
        node->example = fetch(tally, node->slowest_run);
    }
    for (guint c = 0; c < overview->clouds->len; c++) {
        const GArray *specks = ((const Cloud *)overview->clouds->pdata[c])->specks;
        for (guint s = 0; s < specks->len; s++) {
            Speck *speck = &g_array_index(specks, Speck, s);
            const Seen *seen = &g_array_index(tally->seen, Seen, speck->heaviest);
            speck->pattern = pattern_find(seen->pattern->name);
            speck->example =
                s < SHOWN_SPECKS
                    ? fetch(tally, speck->heaviest)
                    : g_hash_table_lookup(tally->fetched, GUINT_TO_POINTER(speck->heaviest));
        }
    }
}

static void measure_coverage(Overview *overview)
{
    const Question *question = overview->question;
    const GArray *charges = question->accounting->charges;
    const GQuark only_user = g_quark_from_string(question->only_user);
    Coverage *coverage = &overview->coverage;
    for (guint c = 0; c < charges->len; c++) {
        const Charge *charge = &g_array_index(charges, Charge, c);
        if (!filter_passes_charge(&question->filter, charge) ||
            (only_user && charge->user && charge->user != only_user))
            continue;
        coverage->jobs++;
        coverage->core_hours += charge->core_hours;
        coverage->measured_jobs += charge->claimed;
        coverage->measured += charge->claimed ? charge->core_hours : 0;
    }
}

static void list_problems(Overview *overview, Index *index)
{
    const Question *question = overview->question;
    Folder folder;
    for (const char *cause; index_next_problem(index, &folder, &cause);) {
        if (!filter_passes_name(&question->filter, BY_USER, user_name(folder.owner)) ||
            ++overview->problem_count > MAX_PROBLEMS)
            continue;
        const Problem problem = {g_build_filename(question->store, folder.path, NULL),
                                 g_strdup(cause)};
        g_array_append_val(overview->problems, problem);
    }
}

static void advice_clear(void *advice)
{
    g_ptr_array_unref(((Advice *)advice)->examples);
}

static void problem_clear(void *data)
{
    Problem *problem = data;
    g_free(problem->path);
    g_free(problem->cause);
}

static GArray *array_new(size_t size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

static Overview *empty_overview(const Question *question)
{
    const Overview overview = {
        .question = question,
        .first = NAN,
        .last = NAN,
        .total = group_new(""),
        .for_users = array_new(sizeof(Advice), advice_clear),
        .for_applications = array_new(sizeof(Advice), advice_clear),
        .for_causes = array_new(sizeof(Advice), advice_clear),
        .clouds = clouds_new(),
        .node_histories = node_histories_new(),
        .jobs = g_ptr_array_new(),
        .problems = array_new(sizeof(Problem), problem_clear),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .shown = g_ptr_array_new_with_free_func((GDestroyNotify)run_free),
    };
    return g_memdup2(&overview, sizeof overview);
}

Overview *overview_new(Index *index, const Question *question, GError **error)
{
    g_autoptr(Overview) overview = empty_overview(question);
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(Seen));
    g_autoptr(GStringChunk) paths = g_string_chunk_new(1 << 16);
    g_autoptr(GHashTable) fetched = g_hash_table_new(NULL, NULL);
    Tally tally = {overview, index, .seen = seen, .paths = paths, .fetched = fetched};
    for (Dimension d = 0; d < DIMENSION_COUNT; d++)
        tally.groupings[d] = grouping_new();
    add_runs(&tally);

    for (Dimension d = 0; d < DIMENSION_COUNT; d++)
        overview->groups[d] = grouping_finish(&tally.groupings[d]);
    group_finish(overview->total);
    clouds_finish(overview->clouds);
    overview->slow_nodes = slow_nodes_find(overview->node_histories);
    g_ptr_array_set_size(overview->slow_nodes,
                         (int)MIN(overview->slow_nodes->len, SHOWN_SLOW_NODES));
    make_trend(&tally);
    fetch_examples(&tally);
    list_problems(overview, index);
    if (question->accounting)
        measure_coverage(overview);
    return index_check(index, error) ? g_steal_pointer(&overview) : NULL;
}

void overview_free(Overview *overview)
{
    if (!overview)
        return;
    group_free(overview->total);
    for (Dimension d = 0; d < DIMENSION_COUNT; d++)
        g_ptr_array_unref(overview->groups[d]);
    trend_free(overview->trend);
    g_array_unref(overview->for_users);
    g_array_unref(overview->for_applications);
    g_array_unref(overview->for_causes);
    g_ptr_array_unref(overview->clouds);
    g_hash_table_unref(overview->node_histories);
    g_ptr_array_unref(overview->slow_nodes);
    g_ptr_array_unref(overview->jobs);
    g_array_unref(overview->problems);
    g_ptr_array_unref(overview->notes);
    g_ptr_array_unref(overview->shown);
    g_free(overview);
}

const char *overview_reader(const Overview *overview)
{
    const char *asked = filter_only_user(&overview->question->filter);
    return asked ? asked : overview->question->only_user;
}
