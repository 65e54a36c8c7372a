/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/scaling.h"

#include "common/error.h"
#include "common/median.h"
#include "report/render/wording.h"

/* A way to tell a run's size. */
typedef struct {
    const char *unit, *heading;
    double (*of)(const Trial *trial); /* less than 1, or NAN, if it does not apply */
    bool exact;                       /* otherwise it serves only if none before it does */
    bool same_hardware;
} Measure;

/* What one run did, or one of its kernels. */
typedef struct {
    double concurrency;
    const Trial *trial;
    const Sample *sample;
} Entry;

static double gpus_of(const Trial *trial)
{
    return trial->gpus;
}

static double cores_of(const Trial *trial)
{
    return trial->cores;
}

static double tasks_of(const Trial *trial)
{
    return trial->tasks;
}

/* A mean over time, which start-up lowers and a passing helper raises. */
static double threads_of(const Trial *trial)
{
    return ceil(trial->whole.values[TRAIT_THREADS] - 0.25);
}

/* The number that the pattern's last group finds in the text. */
static double number_in(const char *pattern, const char *text)
{
    g_auto(GStrv) parts =
        text ? g_regex_split_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0) : NULL;
    const guint count = parts ? g_strv_length(parts) : 0;
    return count > 2 ? g_ascii_strtod(parts[count - 2], NULL) : NAN;
}

static double fact_number(const Trial *trial, const char *name)
{
    const char *value = trial_fact(trial, name);
    return value ? g_ascii_strtod(value, NULL) : NAN;
}

/* "cg-sm40" or "cg-40sm" */
static double multiprocessors_of(const Trial *trial)
{
    return trial->kernels_only ? number_in("(?|sms?[-_=]?(\\d+)|(\\d+)[-_]?sms?)", trial->name)
                               : NAN;
}

static double problem_size_of(const Trial *trial)
{
    if (trial->kernels_only)
        return number_in("(\\d+)", trial->name);
    return fmax(fact_number(trial, "ProblemSizeRunParam"), fact_number(trial, "problem_size"));
}

static double position_of(const Trial *trial)
{
    return trial->kernels_only ? (double)trial->position : NAN;
}

/* Runs that have a whole node, or no Slurm, differ only in what they start on their cores. */
static const Measure MEASURES[] = {
    {"GPU", "GPUs", gpus_of, .exact = true},
    {"core", "Cores", cores_of, .exact = true},
    {"task", "Tasks", tasks_of, .exact = true},
    {"thread", "Threads", threads_of, .exact = false},
    {"SM", "SMs", multiprocessors_of, .exact = false},
    {"size", "Size", problem_size_of, .same_hardware = true},
    {"run", "Run", position_of, .same_hardware = true},
};

/* 0 if some trial has none. */
static guint count_sizes(const GPtrArray *trials, const Measure *measure)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_double_hash, g_double_equal, g_free, NULL);
    for (guint i = 0; i < trials->len; i++) {
        const double size = measure->of(trials->pdata[i]);
        if (!(size >= 1 && size <= G_MAXINT))
            return 0;
        g_hash_table_add(seen, g_memdup2(&size, sizeof size));
    }
    return g_hash_table_size(seen);
}

/* The one that tells most runs apart; NULL if none does. */
static const Measure *choose_measure(const GPtrArray *trials)
{
    const Measure *best = NULL;
    guint most = 1;
    for (const Measure *measure = MEASURES; measure < MEASURES + G_N_ELEMENTS(MEASURES);
         measure++) {
        const guint sizes = count_sizes(trials, measure);
        if (sizes > most && (measure->exact || !best)) {
            best = measure;
            most = sizes;
        }
    }
    return best;
}

static int by_concurrency(const void *a, const void *b)
{
    const Entry *one = a, *other = b;
    if (one->concurrency != other->concurrency)
        return one->concurrency < other->concurrency ? -1 : 1;
    return g_strcmp0(one->trial->id, other->trial->id);
}

static Stage make_stage(const Entry *entries, guint count)
{
    g_autoptr(GPtrArray) repeats = g_ptr_array_new();
    double shortest = INFINITY, longest = 0;
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(repeats, (void *)entries[i].sample);
        shortest = fmin(shortest, entries[i].sample->values[TRAIT_SECONDS]);
        longest = fmax(longest, entries[i].sample->values[TRAIT_SECONDS]);
    }
    Stage stage = {entries->concurrency, entries->trial, (int)count,
                   sample_combine(repeats, median_of), .spread = NAN};
    if (count > 1)
        stage.spread = (longest - shortest) / stage_value(&stage, TRAIT_SECONDS);
    return stage;
}

static void trajectory_free(void *data)
{
    Trajectory *trajectory = data;
    if (trajectory)
        g_array_unref(trajectory->stages);
    g_free(trajectory);
}

/* Sorts the entries. NULL if they are all of one size. */
static Trajectory *trajectory_new(const Scaling *scaling, GArray *entries, bool weak,
                                  const Thresholds *thresholds)
{
    g_array_sort(entries, by_concurrency);
    const Entry *all = (const Entry *)entries->data;
    if (all[0].concurrency == all[entries->len - 1].concurrency)
        return NULL;
    Trajectory *trajectory = g_new0(Trajectory, 1);
    trajectory->name = all->sample->name;
    trajectory->same_hardware = scaling->same_hardware;
    trajectory->stages = g_array_new(FALSE, FALSE, sizeof(Stage));
    for (guint first = 0, end = 1; end <= entries->len; end++) {
        if (end < entries->len && all[end].concurrency == all[first].concurrency)
            continue;
        const Stage stage = make_stage(all + first, end - first);
        g_array_append_val(trajectory->stages, stage);
        first = end;
    }
    trajectory_judge(trajectory, weak, thresholds);
    return trajectory;
}

static const char *title_of(const Trial *trial)
{
    return trial->folder ? trial->name : trial->id;
}

/* The entries are sorted. */
static bool check_one_workload(const GArray *entries, const Thresholds *thresholds, GError **error)
{
    for (guint i = 1; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i), *before = entry - 1;
        const double ratio = sample_total(entry->sample, TRAIT_FLOP_RATE) /
                             sample_total(before->sample, TRAIT_FLOP_RATE);
        const double factor = fmax(ratio, 1 / ratio);
        if (entry->concurrency == before->concurrency &&
            MAX(entry->sample->origin, before->sample->origin) != ORIGIN_SAMPLED &&
            factor > threshold(thresholds, "scaling.same_work"))
            return fail(
                error,
                "%s and %s are runs of one size, but their flops differ by a factor of %s: name "
                "the runs of one workload, or use 'nperf compare'",
                title_of(before->trial), title_of(entry->trial), quantity(factor, "1").text);
    }
    return true;
}

static int longest_first(const void *a, const void *b)
{
    const Trajectory *one = *(Trajectory *const *)a, *other = *(Trajectory *const *)b;
    const double difference = stage_value(trajectory_last(other), TRAIT_SECONDS) -
                              stage_value(trajectory_last(one), TRAIT_SECONDS);
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : g_strcmp0(one->name, other->name);
}

static void add_kernels(Scaling *scaling, const GArray *runs, bool weak,
                        const Thresholds *thresholds)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint r = 0; r < runs->len; r++) {
        Entry entry = g_array_index(runs, Entry, r);
        for (guint k = 0; k < entry.trial->kernels->len; k++) {
            entry.sample = &g_array_index(entry.trial->kernels, Sample, k);
            if (!g_hash_table_contains(by_name, entry.sample->name))
                g_hash_table_insert(by_name, (char *)entry.sample->name,
                                    g_array_new(FALSE, FALSE, sizeof(Entry)));
            g_array_append_val(g_hash_table_lookup(by_name, entry.sample->name), entry);
        }
    }
    g_autoptr(GList) kernels = g_hash_table_get_values(by_name);
    for (const GList *kernel = kernels; kernel; kernel = kernel->next) {
        Trajectory *trajectory = trajectory_new(scaling, kernel->data, weak, thresholds);
        if (trajectory)
            g_ptr_array_add(scaling->kernels, trajectory);
    }
    g_ptr_array_sort(scaling->kernels, longest_first);
}

Scaling *scaling_new(const Trials *trials, bool weak, const Thresholds *thresholds, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_extend(runs, trials->list, NULL, NULL);
    trials_drop_copies(runs);
    const Measure *measure = choose_measure(runs);
    if (!measure) {
        error_set(error,
                  "a scaling study needs runs on two or more numbers of cores, and there %s %s%s",
                  runs->len == 1 ? "is" : "are", counted((int)runs->len, "run").text,
                  runs->len > 1 ? " of one size; 'nperf compare' sets those side by side" : "");
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint i = 0; i < runs->len; i++) {
        const Trial *trial = runs->pdata[i];
        const Entry entry = {measure->of(trial), trial, &trial->whole};
        g_array_append_val(entries, entry);
    }
    g_autoptr(Scaling) scaling = g_new(Scaling, 1);
    *scaling =
        (Scaling){trials,           measure->unit,
                  measure->heading, measure->same_hardware,
                  runs->len,        .kernels = g_ptr_array_new_with_free_func(trajectory_free)};
    scaling->whole = trajectory_new(scaling, entries, weak, thresholds);
    if (!check_one_workload(entries, thresholds, error))
        return NULL;
    add_kernels(scaling, entries, weak, thresholds);
    return g_steal_pointer(&scaling);
}

void scaling_free(Scaling *scaling)
{
    if (!scaling)
        return;
    trajectory_free(scaling->whole);
    g_ptr_array_unref(scaling->kernels);
    g_free(scaling);
}
