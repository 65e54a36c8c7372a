/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Shares out CPUs among tasks. It looks at nothing but its arguments. */
#pragma once

#include <hwloc.h>

enum {
    PLACEMENT_MAX_CPUS = 4096
};

typedef struct {
    hwloc_const_cpuset_t cpus; /* the step's */
    int tasks;
    int threads; /* what each task is known to run; at least 1 */
} PlacementRequest;

/* Fills one mask a task, in the topology's order. The masks are disjoint and cover the CPUs.
 * These hold, in falling order of weight:
 *   1. Each task has a core for each of its threads, and half an even share, as far as there are
 *      enough for all.
 *   2. Cores stay whole, unless a task would then have fewer CPUs than threads and need not.
 *   3. Masks straddle as few sockets and NUMA domains as can be, then as few L3 caches.
 *   4. Their sizes are as even as can be.
 * Returns -1 if there are more tasks than CPUs, or more CPUs than PLACEMENT_MAX_CPUS. */
int placement_share(hwloc_topology_t topology, const PlacementRequest *request,
                    hwloc_cpuset_t masks[]);

/* How many cores have a CPU in the set. */
int placement_count_cores(hwloc_topology_t topology, hwloc_const_cpuset_t cpus);
