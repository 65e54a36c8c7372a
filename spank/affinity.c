/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/affinity.h"

#include "common/control.h"
#include "common/facts.h"
#include "spank/nearness.h"
#include "spank/placement.h"

#include <stdio.h>
#include <stdlib.h>

void affinity_prepare(Affinity *affinity, const Binding *binding)
{
    *affinity = (Affinity){.binding = *binding};
    if (binding->tasks_left_alone && binding->threads != THREADS_BOUND_IF_THEY_FIT)
        return;
    if (hwloc_topology_init(&affinity->topology) < 0) {
        affinity->topology = NULL;
        return;
    }
    /* That back end would visit every CPU of the node, other jobs' too. */
    hwloc_topology_set_components(affinity->topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                  "x86");
    hwloc_topology_set_flags(affinity->topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_cache_types_filter(affinity->topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(affinity->topology, HWLOC_OBJ_L3CACHE,
                                   HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(affinity->topology) < 0)
        affinity_release(affinity);
}

void affinity_release(Affinity *affinity)
{
    if (affinity->topology)
        hwloc_topology_destroy(affinity->topology);
    affinity->topology = NULL;
}

static void free_masks(hwloc_cpuset_t *masks, int tasks)
{
    for (int task = 0; masks && task < tasks; task++)
        hwloc_bitmap_free(masks[task]);
    free(masks);
}

/* The CPUs that each task may use now; NULL on failure. */
static hwloc_cpuset_t *read_masks(hwloc_topology_t topology, const pid_t *pids, int tasks)
{
    hwloc_cpuset_t *masks = calloc(tasks, sizeof *masks);
    for (int task = 0; masks && task < tasks; task++) {
        masks[task] = hwloc_bitmap_alloc();
        if (!masks[task] ||
            hwloc_get_proc_cpubind(topology, pids[task], masks[task], HWLOC_CPUBIND_THREAD) < 0) {
            free_masks(masks, tasks);
            return NULL;
        }
    }
    return masks;
}

/* Replaces the tasks' present masks by the planned ones. */
static int plan(const Affinity *affinity, const char *step_cpus, hwloc_cpuset_t *masks, int tasks)
{
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    hwloc_cpuset_t granted = hwloc_bitmap_alloc();
    int result = -1;
    if (cpus && granted && hwloc_bitmap_list_sscanf(cpus, step_cpus) == 0) {
        for (int task = 0; task < tasks; task++)
            hwloc_bitmap_or(granted, granted, masks[task]);
        hwloc_bitmap_and(cpus, cpus, granted);
        const PlacementRequest request = {cpus, tasks, affinity->binding.task_threads};
        result = placement_share(affinity->topology, &request, masks);
        if (result == 0 && affinity->binding.one_gpu_each)
            nearness_arrange("", affinity->binding.gpus, masks, tasks);
    }
    hwloc_bitmap_free(granted);
    hwloc_bitmap_free(cpus);
    return result;
}

static void send_plan(Collector *collector, const hwloc_cpuset_t *masks, int tasks)
{
    char text[CONTROL_MAX_PACKET - 64];
    size_t length = 0;
    for (int task = 0; task < tasks; task++) {
        length += hwloc_bitmap_list_snprintf(text + length, sizeof text - length, masks[task]);
        if (length + 1 >= sizeof text)
            return;
        text[length++] = task + 1 < tasks ? ';' : '\0';
    }
    collector_send_fact(collector, FACT_BIND_PLAN, "%s", text);
}

/* Returns why the tasks are not bound, or NULL. */
static const char *bind_tasks(const Affinity *affinity, const char *step_cpus, const pid_t *pids,
                              int tasks, Collector *collector)
{
    if (affinity->binding.tasks_left_alone)
        return affinity->binding.tasks_left_alone;
    hwloc_cpuset_t *masks = affinity->topology ? read_masks(affinity->topology, pids, tasks) : NULL;
    if (!masks)
        return "the node's topology is unknown";
    const char *failure = NULL;
    if (plan(affinity, step_cpus, masks, tasks) < 0)
        failure = "more tasks than CPUs";
    for (int task = 0; !failure && task < tasks; task++) {
        if (hwloc_set_proc_cpubind(affinity->topology, pids[task], masks[task],
                                   HWLOC_CPUBIND_THREAD) < 0)
            failure = "the kernel refused";
    }
    if (!failure)
        send_plan(collector, masks, tasks);
    free_masks(masks, tasks);
    return failure;
}

void affinity_bind_tasks(const Affinity *affinity, const char *step_cpus, const pid_t *pids,
                         int tasks, Collector *collector)
{
    const char *unbound = bind_tasks(affinity, step_cpus, pids, tasks, collector);
    int pinned = 0;
    for (int task = 0; task < tasks; task++)
        pinned += affinity_pins_threads(affinity, pids[task]);
    const char *threads = pinned == tasks ? "; OpenMP threads bound to cores"
                          : pinned > 0    ? "; OpenMP threads of some tasks bound to cores"
                                          : "";
    if (unbound)
        collector_send_fact(collector, FACT_BIND_DECISION, "tasks left alone (%s)%s", unbound,
                            threads);
    else
        collector_send_fact(collector, FACT_BIND_DECISION, "tasks bound%s", threads);
}

bool affinity_pins_threads(const Affinity *affinity, pid_t pid)
{
    int cores = 0;
    int cpus = 0;
    hwloc_cpuset_t *mask = affinity->topology ? read_masks(affinity->topology, &pid, 1) : NULL;
    if (mask) {
        cores = placement_count_cores(affinity->topology, *mask);
        cpus = hwloc_bitmap_weight(*mask);
    }
    free_masks(mask, 1);
    return binding_pins_threads(&affinity->binding, cores, cpus);
}
