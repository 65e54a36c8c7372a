/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/cpu_time.h"

#include "collector/os/spread.h"
#include "common/node_state.h"

#include <hwloc/linux.h>
#include <string.h>

/* Less than this, of an interval or of the time on a task's busiest CPU, is a helper thread or the
 * start-up, and says nothing about the binding. */
static const double NOTABLE_SHARE = 0.05;

/* The totals of children come in two counts of 10 ms. */
static const double ROUNDING_SECONDS = 0.02;

typedef struct {
    int column;
    double seconds;
    double *seconds_by_cpu; /* since the start */
} Task;

struct cpu_time {
    const Step *step;
    int busy_column, system_column;
    Task *tasks;
    int cpu_count;    /* the node's highest number and one */
    int *cpu_columns; /* -1 for a CPU outside the step, until a thread is found there */
    double *placed;
    hwloc_bitmap_t likely; /* for the time that no live thread accounts for */
    GHashTable *programs;  /* name to seconds (double *) */
    double cgroup_seconds;
};

static int add_column(const Step *step, Metric metric, Scope scope, int index)
{
    return record_add_column(step->record, (Column){metric, ORIGIN_OS, scope, index, NULL});
}

CpuTime *cpu_time_new(const Step *step)
{
    CpuTime *cpu_time = g_new0(CpuTime, 1);
    cpu_time->step = step;
    cpu_time->busy_column = add_column(step, METRIC_CPU_BUSY, SCOPE_STEP, 0);
    cpu_time->system_column = add_column(step, METRIC_CPU_SYSTEM, SCOPE_STEP, 0);
    cpu_time->cpu_count = hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(step->topology)) + 1;
    cpu_time->tasks = g_new(Task, step->task_count);
    for (int task = 0; task < step->task_count; task++)
        cpu_time->tasks[task] = (Task){
            .column = add_column(step, METRIC_CPU_BUSY, SCOPE_TASK, task),
            .seconds_by_cpu = g_new0(double, cpu_time->cpu_count),
        };
    cpu_time->cpu_columns = g_new(int, cpu_time->cpu_count);
    for (int cpu = 0; cpu < cpu_time->cpu_count; cpu++)
        cpu_time->cpu_columns[cpu] = hwloc_bitmap_isset(step->cpus, cpu)
                                         ? add_column(step, METRIC_CPU_BUSY, SCOPE_CPU, cpu)
                                         : -1;
    cpu_time->placed = g_new(double, cpu_time->cpu_count);
    cpu_time->likely = hwloc_bitmap_alloc();
    cpu_time->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return cpu_time;
}

void cpu_time_free(CpuTime *cpu_time)
{
    for (int task = 0; task < cpu_time->step->task_count; task++)
        g_free(cpu_time->tasks[task].seconds_by_cpu);
    hwloc_bitmap_free(cpu_time->likely);
    g_hash_table_unref(cpu_time->programs);
    g_free(cpu_time->tasks);
    g_free(cpu_time->cpu_columns);
    g_free(cpu_time->placed);
    g_free(cpu_time);
}

static bool is_cpu(const CpuTime *cpu_time, int cpu)
{
    return cpu >= 0 && cpu < cpu_time->cpu_count;
}

static void credit_program(CpuTime *cpu_time, const char *name, double seconds)
{
    double *total = g_hash_table_lookup(cpu_time->programs, name);
    if (!total) {
        total = g_new0(double, 1);
        g_hash_table_insert(cpu_time->programs, g_strdup(name), total);
    }
    *total += seconds;
}

/* Children and threads that have ended ran where the process may. */
static void add_likely_cpus(CpuTime *cpu_time, pid_t pid)
{
    g_autoptr(Bitmap) allowed = hwloc_bitmap_alloc();
    if (hwloc_linux_get_tid_cpubind(cpu_time->step->topology, pid, allowed) == 0)
        hwloc_bitmap_or(cpu_time->likely, cpu_time->likely, allowed);
    hwloc_bitmap_and(cpu_time->likely, cpu_time->likely,
                     hwloc_topology_get_topology_cpuset(cpu_time->step->topology));
}

/* Returns its CPU time. */
static double count_process(CpuTime *cpu_time, const Process *process, double seconds)
{
    const double used = process->change[TALLY_CPU] + process->change[TALLY_CHILD_CPU];
    Task *task = process->task == NO_TASK ? NULL : &cpu_time->tasks[process->task];
    double unplaced = used;
    for (guint i = 0; i < process->threads.awake->len; i++) {
        const Thread *thread = process->threads.awake->pdata[i];
        if (!is_cpu(cpu_time, thread->cpu))
            continue;
        cpu_time->placed[thread->cpu] += thread->run;
        unplaced -= thread->run;
        if (task && thread->run > NOTABLE_SHARE * seconds)
            task->seconds_by_cpu[thread->cpu] += thread->run;
    }
    if (unplaced > NOTABLE_SHARE * seconds)
        add_likely_cpus(cpu_time, process->pid);
    if (task)
        task->seconds += used;
    credit_program(cpu_time, process->stat.name, process->change[TALLY_CPU]);
    return used;
}

static void note_departed_cpus(CpuTime *cpu_time, const Process *process, double seconds)
{
    for (guint i = 0; i < process->threads.awake->len; i++) {
        const Thread *thread = process->threads.awake->pdata[i];
        if (is_cpu(cpu_time, thread->cpu) && thread->run > NOTABLE_SHARE * seconds)
            hwloc_bitmap_set(cpu_time->likely, thread->cpu);
    }
}

/* The launcher has one sum for all tasks that have ended in the interval. */
static void share_last_moments(CpuTime *cpu_time, const Family *family, double sum)
{
    g_autoptr(GPtrArray) ended = g_ptr_array_new();
    for (guint i = 0; i < family->departed->len; i++) {
        const Process *process = family->departed->pdata[i];
        if (process->task != NO_TASK && process->pid == cpu_time->step->tasks[process->task])
            g_ptr_array_add(ended, &cpu_time->tasks[process->task]);
    }
    if (ended->len == 0 && cpu_time->step->task_count == 1)
        g_ptr_array_add(ended, &cpu_time->tasks[0]);
    for (guint i = 0; i < ended->len; i++)
        ((Task *)ended->pdata[i])->seconds += sum / ended->len;
}

/* The cgroup also counts what nobody in the step has waited for. */
static double prefer_cgroup(CpuTime *cpu_time, Cgroup *cgroup, double counted)
{
    const double before = cpu_time->cgroup_seconds;
    cpu_time->cgroup_seconds = cgroup_cpu_seconds(cgroup);
    return cpu_time->cgroup_seconds >= before ? cpu_time->cgroup_seconds - before : counted;
}

static void put_values(CpuTime *cpu_time, double used, double system, double seconds)
{
    Record *record = cpu_time->step->record;
    record_put(record, cpu_time->busy_column, used / seconds);
    record_put(record, cpu_time->system_column, MIN(system, used) / seconds);
    for (int task = 0; task < cpu_time->step->task_count; task++)
        record_put(record, cpu_time->tasks[task].column, cpu_time->tasks[task].seconds / seconds);
    spread_cpu_time(cpu_time->placed, cpu_time->cpu_count, used, seconds, cpu_time->likely,
                    cpu_time->step->cpus);
    for (int cpu = 0; cpu < cpu_time->cpu_count; cpu++) {
        if (cpu_time->cpu_columns[cpu] < 0 && cpu_time->placed[cpu] > NOTABLE_SHARE * seconds)
            cpu_time->cpu_columns[cpu] =
                add_column(cpu_time->step, METRIC_CPU_BUSY, SCOPE_CPU, cpu);
        record_put(record, cpu_time->cpu_columns[cpu], cpu_time->placed[cpu] / seconds);
    }
}

double cpu_time_sample(CpuTime *cpu_time, const Family *family, double seconds)
{
    memset(cpu_time->placed, 0, sizeof(double) * (size_t)cpu_time->cpu_count);
    hwloc_bitmap_zero(cpu_time->likely);
    for (int task = 0; task < cpu_time->step->task_count; task++)
        cpu_time->tasks[task].seconds = 0;

    double used = family->launcher ? family->launcher->change[TALLY_CHILD_CPU] : 0;
    double system = family->launcher ? family->launcher->change[TALLY_CHILD_SYSTEM] : 0;
    if (used > 0)
        share_last_moments(cpu_time, family, used);
    for (guint i = 0; i < family->departed->len; i++)
        note_departed_cpus(cpu_time, family->departed->pdata[i], seconds);
    for (guint i = 0; i < family->processes->len; i++) {
        const Process *process = family->processes->pdata[i];
        if (process->ran)
            used += count_process(cpu_time, process, seconds);
        system += process->change[TALLY_SYSTEM] + process->change[TALLY_CHILD_SYSTEM];
    }
    used = prefer_cgroup(cpu_time, family->cgroup, used);

    /* A parent that waits late brings in its children's time late, hence the wide margin. */
    if (used > 2 * cpu_time->cpu_count * (seconds + ROUNDING_SECONDS))
        return NAN;
    put_values(cpu_time, used, system, seconds);
    return used / seconds;
}

void cpu_time_set_application(const CpuTime *cpu_time)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, cpu_time->programs);
    const char *busiest = NULL;
    double most = 0;
    for (void *name, *seconds; g_hash_table_iter_next(&iterator, &name, &seconds);) {
        if (*(double *)seconds > most) {
            most = *(double *)seconds;
            busiest = name;
        }
    }
    if (busiest)
        record_set_fact(cpu_time->step->record, FACT_STEP_APPLICATION, busiest);
}

static char *list_seen_cpus(const Task *task, int cpu_count)
{
    double most = 0;
    for (int cpu = 0; cpu < cpu_count; cpu++)
        most = MAX(most, task->seconds_by_cpu[cpu]);
    g_autoptr(Bitmap) seen = hwloc_bitmap_alloc();
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        if (task->seconds_by_cpu[cpu] > NOTABLE_SHARE * most)
            hwloc_bitmap_set(seen, cpu);
    }
    char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, seen);
    return list;
}

void cpu_time_set_seen(const CpuTime *cpu_time)
{
    g_autoptr(GString) seen = g_string_new(NULL);
    for (int task = 0; task < cpu_time->step->task_count; task++) {
        g_autofree char *list = list_seen_cpus(&cpu_time->tasks[task], cpu_time->cpu_count);
        g_string_append_printf(seen, "%s%s", task > 0 ? ";" : "", list ? list : "");
    }
    record_set_fact(cpu_time->step->record, FACT_BIND_SEEN, seen->str);
}
