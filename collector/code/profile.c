/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/profile.h"

#include "collector/code/hidden.h"
#include "collector/code/lanes.h"
#include "collector/code/loop_times.h"

typedef struct {
    Runner runner;
    Trail trail;
    CodeClass class; /* of its last sample */
    Hidden hidden;
} Thread;

struct profile {
    Record *record;
    TimerFacts facts;
    Classes *classes;
    Functions *functions;
    Function *kernel;
    Images *images;
    Processes *processes;
    GHashTable *threads; /* by tid */
    Lanes *lanes;
    LoopTimes *loop_times;
    Tally tally;
    size_t rows; /* that have been put; the tally is for the next */
    int columns[METRIC_COUNT];
    double lost;
};

static const Metric class_times[] = {
    [CLASS_OWN] = METRIC_TIME_OWN,
    [CLASS_NUMERIC] = METRIC_TIME_NUMERIC,
    [CLASS_INTERPRETER] = METRIC_TIME_INTERPRETER,
    [CLASS_MPI] = METRIC_TIME_MPI,
    [CLASS_OPENMP] = METRIC_TIME_OPENMP,
    [CLASS_GPU_DRIVER] = METRIC_TIME_GPU_DRIVER,
    [CLASS_MATH] = METRIC_TIME_NUMERIC,
};

static void thread_free(void *data)
{
    Thread *thread = data;
    runner_leave(&thread->runner);
    trail_clear(&thread->trail);
    g_free(thread);
}

static void add_columns(Profile *profile, const Metric *metrics)
{
    for (; *metrics != METRIC_COUNT; metrics++)
        profile->columns[*metrics] = record_add_column(
            profile->record, (Column){*metrics, ORIGIN_SAMPLED, SCOPE_STEP, 0, NULL});
}

Profile *profile_new(const Step *step, Classes *classes, TimerFacts facts)
{
    Profile *profile = g_new0(Profile, 1);
    profile->record = step->record;
    profile->facts = facts;
    profile->classes = classes;
    profile->functions = functions_new();
    profile->kernel = functions_find(profile->functions, NULL, "[kernel]");
    profile->images = images_new(classes, profile->functions);
    profile->processes = processes_new(profile->images, step->tasks, step->task_count);
    profile->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
    profile->lanes = lanes_new(hwloc_bitmap_weight(step->cpus));
    profile->loop_times = loop_times_new(step, facts.interrupt);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        profile->columns[metric] = -1;
    add_columns(profile, time_metrics);
    if (has_decoder)
        add_columns(profile, loop_metrics);
    return profile;
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    if (profile->lost > 0)
        record_set_number(profile->record, FACT_DROPPED "code", profile->lost);
    g_hash_table_unref(profile->threads);
    loop_times_free(profile->loop_times);
    lanes_free(profile->lanes);
    processes_free(profile->processes);
    images_free(profile->images);
    functions_free(profile->functions);
    classes_free(profile->classes);
    g_free(profile);
}

static Thread *get_thread(const Profile *profile, pid_t tid)
{
    Thread *thread = g_hash_table_lookup(profile->threads, GINT_TO_POINTER(tid));
    if (!thread) {
        thread = g_new0(Thread, 1);
        g_hash_table_insert(profile->threads, GINT_TO_POINTER(tid), thread);
    }
    return thread;
}

/* The first word on the stack that points into other code is taken for a return address. Where
 * the frames in between are too large, the thread is likely to do what it did before.
 * Sets *waits if one of those frames is that of a function that waits. */
static CodeClass find_caller(const Process *process, const Thread *thread, const Snapshot *snapshot,
                             bool *waits)
{
    for (int i = 0; i < snapshot->stack_words; i++) {
        const uint64_t address = snapshot->variables[REGISTER_COUNT + i];
        const Mapping *mapping = spans_find(process->mappings, address);
        const CodeClass class =
            mapping ? mapping_site(mapping, process->pid, address).class : CLASS_SYSTEM;
        if (!class_is_callers(class))
            return class;
        *waits |= class == CLASS_WAITING;
    }
    return thread->class;
}

/* What a thread was doing when it was sampled. */
typedef struct {
    const Process *process;
    Thread *thread;
    Function *function;
    bool yields; /* it is in a function of the class that waits */
    bool waits;
    Pace *pace;
    uint64_t place;
} Activity;

static Activity find_activity(const Profile *profile, const Event *sample)
{
    const Snapshot *snapshot = &sample->snapshot;
    Process *process = processes_get(profile->processes, sample->pid);
    Thread *thread = get_thread(profile, sample->tid);
    const Mapping *mapping = processes_locate(profile->processes, process, sample);
    const Site site =
        mapping ? mapping_site(mapping, sample->pid, snapshot->ip) : (Site){CLASS_SYSTEM, NULL};
    Activity activity = {process, thread, site.function, site.class == CLASS_WAITING, false,
                         NULL,    0};
    thread->class = class_is_callers(site.class)
                        ? find_caller(process, thread, snapshot, &activity.yields)
                        : site.class;
    activity.waits = activity.yields || thread->class == CLASS_MPI || thread->class == CLASS_OPENMP;
    if (mapping && has_decoder && snapshot->has_registers && !activity.waits &&
        thread->class != CLASS_INTERPRETER && thread->class != CLASS_MATH) {
        Pace *pace = mapping_pace(mapping, sample->pid, snapshot->ip);
        activity.waits = pace && pace_loop(pace)->spins;
        activity.pace = activity.waits ? NULL : pace;
        activity.place = snapshot->ip - mapping->bias;
    }
    return activity;
}

static void count_time(Profile *profile, const Activity *activity, const Event *sample,
                       bool in_kernel)
{
    const double seconds = profile->facts.sample_seconds;
    double *amounts = profile->tally.amounts;
    Thread *thread = activity->thread;
    amounts[METRIC_TIME_SAMPLED] += seconds;
    amounts[in_kernel ? METRIC_TIME_KERNEL : class_times[thread->class]] += seconds;
    amounts[activity->waits ? METRIC_TIME_WAITING : METRIC_TIME_USEFUL] += seconds;
    if (thread->class == CLASS_MATH && !in_kernel)
        amounts[METRIC_TIME_DIVIDE] += seconds;
    functions_count(profile->functions, in_kernel ? profile->kernel : activity->function, seconds);
    lanes_count(profile->lanes, &thread->runner, activity->process, sample, seconds,
                !activity->waits);
}

static void add_sample(Profile *profile, const Event *sample)
{
    const Activity activity = find_activity(profile, sample);
    const bool in_kernel = sample->snapshot.in_kernel;
    const double seconds = profile->facts.sample_seconds;
    const int hidden =
        profile->facts.sees_kernel
            ? 0
            : hidden_count_ticks(&activity.thread->hidden, sample, seconds, activity.yields);
    count_time(profile, &activity, sample, in_kernel);
    for (int i = 0; i < hidden; i++)
        count_time(profile, &activity, sample, true);
    const LoopTime time = {.user = !in_kernel * seconds, .kernel = (in_kernel + hidden) * seconds};
    loop_times_count(profile->loop_times, &activity.thread->trail, sample, activity.pace,
                     activity.place, time);
}

void profile_add(const Event *event, void *data)
{
    Profile *profile = data;
    if (event->kind == EVENT_LOST)
        profile->lost += (double)event->lost;
    else if (event->pid <= 0) /* a task that is being torn down has lost its number */
        return;
    else if (event->kind == EVENT_SAMPLE)
        add_sample(profile, event);
    else
        processes_update(profile->processes, event);
    if (event->kind == EVENT_EXIT || event->kind == EVENT_FORK)
        g_hash_table_remove(profile->threads, GINT_TO_POINTER(event->tid));
    else if (event->kind == EVENT_EXEC)
        g_hash_table_remove(profile->threads, GINT_TO_POINTER(event->pid));
}

static void add_loop_tally(const Tally *tally, size_t row, void *data)
{
    Profile *profile = data;
    const Record *record = profile->record;
    for (const Metric *metric = loop_metrics; *metric != METRIC_COUNT; metric++) {
        const double amount = tally->amounts[*metric];
        if (row == profile->rows) {
            profile->tally.amounts[*metric] += amount;
        } else if (amount != 0 && profile->columns[*metric] >= 0) {
            float *value = record_row(record, row) + profile->columns[*metric];
            const double seconds =
                record_row_start(record, row + 1) - record_row_start(record, row);
            *value = (float)fmax(*value + amount / seconds, 0);
        }
    }
}

void profile_set_sample_seconds(Profile *profile, double seconds)
{
    profile->facts.sample_seconds = seconds;
}

static void add_hidden_waiting(void *tid, void *thread, void *data)
{
    Profile *profile = data;
    const double seconds = hidden_take_waiting(&((Thread *)thread)->hidden, GPOINTER_TO_INT(tid));
    double *amounts = profile->tally.amounts;
    amounts[METRIC_TIME_SAMPLED] += seconds;
    amounts[METRIC_TIME_KERNEL] += seconds;
    amounts[METRIC_TIME_WAITING] += seconds;
    if (seconds > 0)
        functions_count(profile->functions, profile->kernel, seconds);
}

void profile_settle(Profile *profile)
{
    if (!profile->facts.sees_kernel)
        g_hash_table_foreach(profile->threads, add_hidden_waiting, profile);
    loop_times_settle(profile->loop_times, profile->rows, add_loop_tally, profile);
    images_close_files(profile->images);
}

void profile_put(Profile *profile, double row_seconds)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        record_put(profile->record, profile->columns[metric],
                   profile->tally.amounts[metric] / row_seconds);
    profile->tally = (Tally){0};
    profile->rows = profile->record->times->len;
    lanes_put(profile->lanes, profile->record, row_seconds);
    functions_put(profile->functions, profile->record, row_seconds);
}
