/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The operating system as a source: what /proc and the cgroups say of the step's processes. */
#include "collector/os/cpu_time.h"
#include "collector/os/file_io.h"
#include "collector/os/memory.h"
#include "collector/os/placement.h"

#include <unistd.h>

/* A thread competes for the CPUs if it runs or waits for this share of an interval. */
static const double ACTIVE_SHARE = 0.2;

/* Facts make the collector rewrite its file, so they are set after 1, 4, 16... samples. */
enum {
    FACT_BACKOFF = 4
};

typedef struct {
    const Step *step;
    GArray *mounts;
    Family *family;
    CpuTime *cpu_time;
    Memory memory;
    double file_bytes[DIRECTION_COUNT]; /* so far */
    int columns[METRIC_COUNT];          /* of the whole step; -1 until there is a value */
    bool has_schedstat, has_migrations, has_numa;
    bool suspended;
    unsigned samples, facts_due, dropped;
} Os;

/* The threads of the step in one interval. */
typedef struct {
    int threads, active;
    int running, stopped; /* at its end */
    double wait, blocked; /* seconds */
    double migrations;
} Census;

static void put(Os *os, Metric metric, double value)
{
    Record *record = os->step->record;
    if (os->columns[metric] < 0 && !isnan(value))
        os->columns[metric] =
            record_add_column(record, (Column){metric, ORIGIN_OS, SCOPE_STEP, 0, NULL});
    record_put(record, os->columns[metric], value);
}

/* Kernels can be built without each of these files. */
static bool kernel_has(const Step *step, const char *path, Metric metric)
{
    const bool present = access(path, F_OK) == 0;
    if (!present)
        record_set_missing(step->record, metric, MISSING_UNSUPPORTED);
    return present;
}

static void *os_open(const Step *step)
{
    Os *os = g_new0(Os, 1);
    os->step = step;
    os->mounts = mounts_load("/proc/self/mountinfo");
    os->family = family_new(step->tasks, step->task_count, !step->under_slurm, os->mounts);
    os->cpu_time = cpu_time_new(step);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        os->columns[metric] = -1;
    os->has_schedstat = kernel_has(step, "/proc/self/schedstat", METRIC_RUNQUEUE_WAIT);
    os->has_migrations = kernel_has(step, "/proc/self/sched", METRIC_MIGRATIONS);
    os->has_numa = hwloc_get_nbobjs_by_type(step->topology, HWLOC_OBJ_NUMANODE) > 1;
    os->facts_due = 1;
    return os;
}

/* Delay accounting is mostly off, and blind to network file systems. But how long a thread slept
 * is known, and its state at the samples shows on what. */
static double blocked_seconds(const Thread *thread, double seconds)
{
    const bool starved = thread->state == 'R' && thread->run == 0;
    return thread->sleeps_on_io && !starved ? fdim(seconds, thread->run + thread->wait) : 0;
}

static Census take_census(const Family *family, double seconds)
{
    Census census = {0};
    for (guint p = 0; p < family->processes->len; p++) {
        const Process *process = family->processes->pdata[p];
        census.threads += process_thread_count(process);
        if (process->stat.state == 'T')
            census.stopped += process_thread_count(process);
        for (guint t = 0; t < process->threads.awake->len; t++) {
            const Thread *thread = process->threads.awake->pdata[t];
            census.active += thread->run + thread->wait >= ACTIVE_SHARE * seconds;
            census.running += thread->state == 'R' && thread->run > 0;
            census.blocked += blocked_seconds(thread, seconds);
            census.wait += thread->wait;
            census.migrations += thread->migrations;
        }
    }
    return census;
}

static void sample_threads(Os *os, double busy, double seconds)
{
    const Census census = take_census(os->family, seconds);
    const bool was_suspended = os->suspended;
    os->suspended = census.threads > 0 && census.running == 0 &&
                    (census.stopped == census.threads || cgroup_is_frozen(os->family->cgroup));
    /* A change came half way through the interval, on average. */
    put(os, METRIC_SUSPENDED, (was_suspended + os->suspended) / 2.0);
    if (census.threads == 0)
        return;
    put(os, METRIC_THREADS, census.threads);
    if (!os->has_schedstat)
        return;
    /* Threads that came and went between the samples show only in the CPU time. */
    put(os, METRIC_ACTIVE_THREADS, fmax(census.active, floor(busy + 1 - ACTIVE_SHARE)));
    put(os, METRIC_RUNQUEUE_WAIT, census.wait / seconds);
    /* Frozen threads are in uninterruptible sleep too. */
    put(os, METRIC_IO_WAIT, os->suspended || was_suspended ? 0 : census.blocked / seconds);
    if (os->has_migrations)
        put(os, METRIC_MIGRATIONS, census.migrations / seconds);
}

/* Returns the bytes read and written. */
static double sample_io(Os *os, double seconds)
{
    static const struct {
        Metric metric;
        const char *total;
    } directions[DIRECTION_COUNT] = {
        [DIRECTION_READ] = {METRIC_IO_READ, FACT_STEP_STORAGE_READ},
        [DIRECTION_WRITE] = {METRIC_IO_WRITE, FACT_STEP_STORAGE_WRITTEN},
    };
    FileIo io = {0};
    bool known = false;
    for (guint i = 0; i < os->family->processes->len; i++) {
        Process *process = os->family->processes->pdata[i];
        known |= process->io_known;
        file_io_add(&io, process, os->mounts);
    }
    for (Direction d = 0; d < DIRECTION_COUNT; d++) {
        /* A task that has been reaped is gone from /proc, so the launcher gives totals at the end.
         */
        const double reported = record_number(os->step->record, directions[d].total);
        io.bytes[d] = fmax(io.bytes[d], reported - os->file_bytes[d]);
        os->file_bytes[d] += io.bytes[d];
        if (known || !isnan(reported))
            put(os, directions[d].metric, io.bytes[d] / seconds);
    }
    if (known)
        put(os, METRIC_IO_OPERATIONS, io.calls / seconds);
    return io.bytes[DIRECTION_READ] + io.bytes[DIRECTION_WRITE];
}

static void sample_memory(Os *os, double file_bytes, double seconds)
{
    MemoryLevel level = memory_sample(&os->memory, os->family, file_bytes, seconds);
    if (!os->memory.from_cgroup) {
        const double reported = record_number(os->step->record, FACT_STEP_MOST_RESIDENT);
        level.used = fmax(level.used, memory_missed_peak(&os->memory, reported));
    }
    put(os, METRIC_MEMORY_USED, level.used);
    put(os, METRIC_MEMORY_CACHE, level.cache);
    if (os->has_numa)
        put(os, METRIC_MEMORY_REMOTE,
            placement_sample(os->family, os->step->topology, os->samples));
}

static void set_facts(const Os *os)
{
    Record *record = os->step->record;
    cpu_time_set_application(os->cpu_time);
    if (os->dropped > 0)
        record_set_number(record, FACT_DROPPED "os", os->dropped);
    if (!os->memory.from_cgroup)
        record_set_missing(record, METRIC_MEMORY_CACHE, MISSING_SHARED);
}

static void os_sample(void *state, double seconds)
{
    Os *os = state;
    family_update(os->family);
    const double busy = cpu_time_sample(os->cpu_time, os->family, seconds);
    os->dropped += isnan(busy) ? 1 : 0;
    sample_threads(os, busy, seconds);
    sample_memory(os, sample_io(os, seconds), seconds);
    if (++os->samples == os->facts_due) {
        os->facts_due *= FACT_BACKOFF;
        set_facts(os);
    }
}

static void os_close(void *state)
{
    Os *os = state;
    set_facts(os);
    cpu_time_set_seen(os->cpu_time);
    cpu_time_free(os->cpu_time);
    family_free(os->family);
    g_array_unref(os->mounts);
    g_free(os);
}

const Source os_source = {.name = "os", .open = os_open, .sample = os_sample, .close = os_close};
