/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/targets.h"

#include <fcntl.h>
#include <string.h>

/* The plugin binds a task only after the collector has started, so its plan comes first. */
static void find_binding(const Step *step, int task, const char *planned, hwloc_bitmap_t cpus)
{
    if ((!planned || hwloc_bitmap_list_sscanf(cpus, planned) < 0) &&
        hwloc_get_proc_cpubind(step->topology, step->tasks[task], cpus, HWLOC_CPUBIND_THREAD) < 0)
        hwloc_bitmap_fill(cpus);
    hwloc_bitmap_and(cpus, cpus, step->cpus);
}

static void add_targets(GArray *targets, pid_t pid, hwloc_const_bitmap_t cpus)
{
    for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu))
        g_array_append_vals(targets, &(Target){pid, cpu}, 1);
}

GArray *targets_of_tasks(const Step *step, bool *partial)
{
    GArray *targets = g_array_new(FALSE, FALSE, sizeof(Target));
    const int cpu_count = hwloc_bitmap_weight(step->cpus);
    const int share = MAX(TARGETS_MAX_PAIRS, 2 * cpu_count) / MAX(step->task_count, 1);
    const char *fact = record_fact(step->record, FACT_BIND_PLAN);
    g_auto(GStrv) plan = g_strsplit(fact ? fact : "", ";", -1);
    const bool planned = (int)g_strv_length(plan) == step->task_count;
    hwloc_bitmap_t cpus = hwloc_bitmap_dup(step->cpus);
    *partial = false;
    for (int task = 0; task < step->task_count; task++) {
        if (cpu_count > share)
            find_binding(step, task, planned ? plan[task] : NULL, cpus);
        if (!hwloc_bitmap_iszero(cpus) && hwloc_bitmap_weight(cpus) <= share) {
            add_targets(targets, step->tasks[task], cpus);
        } else {
            g_array_append_vals(targets, &(Target){step->tasks[task], -1}, 1);
            *partial = true;
        }
    }
    hwloc_bitmap_free(cpus);
    return targets;
}

char *targets_step_cgroup(const char *membership)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^0::(/.*?/step_[^/\n]+/user)(/|$)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, membership, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

int targets_open_cgroup(const Step *step)
{
    if (!step->under_slurm || step->task_count == 0)
        return -1;
    g_autofree char *file = g_strdup_printf("/proc/%d/cgroup", step->tasks[0]);
    g_autofree char *membership = NULL;
    if (!g_file_get_contents(file, &membership, NULL, NULL))
        return -1;
    g_autofree char *cgroup = targets_step_cgroup(membership);
    if (!cgroup)
        return -1;
    g_autofree char *folder = g_strconcat("/sys/fs/cgroup", cgroup, NULL);
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}
