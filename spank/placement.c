/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CPUs are laid out in a row of units (cores, or single CPUs where cores must be split), and
 * the row is cut into one run a task. A cut earns more the less the units beside it share, a run
 * costs the square of its length, and dynamic programming finds the cheapest cuts. */
#include "spank/placement.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

/* Each outweighs all that the smaller ones can add up to with PLACEMENT_MAX_CPUS units. */
static const int64_t CUT_BETWEEN_CORES = 1LL << 25;
static const int64_t CUT_BETWEEN_CACHES = 1LL << 37;
static const int64_t CUT_BETWEEN_DOMAINS = 1LL << 49;

typedef struct {
    int count;
    hwloc_obj_t units[PLACEMENT_MAX_CPUS];
    int64_t reward[PLACEMENT_MAX_CPUS]; /* for a cut before the unit */
    int64_t cost[2][PLACEMENT_MAX_CPUS];
} Row;

static hwloc_obj_t next_unit(hwloc_topology_t topology, hwloc_const_cpuset_t cpus,
                             hwloc_obj_type_t type, hwloc_obj_t previous)
{
    const int depth = hwloc_get_type_or_below_depth(topology, type);
    return hwloc_get_next_obj_covering_cpuset_by_depth(topology, cpus, depth, previous);
}

int placement_count_cores(hwloc_topology_t topology, hwloc_const_cpuset_t cpus)
{
    int count = 0;
    for (hwloc_obj_t core = NULL; (core = next_unit(topology, cpus, HWLOC_OBJ_CORE, core));)
        count++;
    return count;
}

static bool are_apart(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_obj_t a,
                      hwloc_obj_t b)
{
    return hwloc_get_ancestor_obj_by_type(topology, type, a) !=
           hwloc_get_ancestor_obj_by_type(topology, type, b);
}

static int64_t cut_reward(hwloc_topology_t topology, hwloc_obj_t a, hwloc_obj_t b)
{
    return CUT_BETWEEN_DOMAINS * are_apart(topology, HWLOC_OBJ_PACKAGE, a, b) +
           CUT_BETWEEN_DOMAINS * !hwloc_bitmap_isequal(a->nodeset, b->nodeset) +
           CUT_BETWEEN_CACHES * are_apart(topology, HWLOC_OBJ_L3CACHE, a, b) +
           CUT_BETWEEN_CORES * are_apart(topology, HWLOC_OBJ_CORE, a, b);
}

static void lay_out(hwloc_topology_t topology, hwloc_const_cpuset_t cpus, hwloc_obj_type_t type,
                    Row *row)
{
    for (hwloc_obj_t unit = NULL; (unit = next_unit(topology, cpus, type, unit)); row->count++) {
        row->units[row->count] = unit;
        if (row->count > 0)
            row->reward[row->count] = cut_reward(topology, row->units[row->count - 1], unit);
    }
}

static hwloc_obj_type_t choose_unit(hwloc_topology_t topology, const PlacementRequest *request)
{
    const int cpus = hwloc_bitmap_weight(request->cpus);
    const int cores = placement_count_cores(topology, request->cpus);
    const int cpus_in_whole_cores = cores / request->tasks * (cpus / MAX(cores, 1));
    const int wanted = MIN(request->threads, cpus / request->tasks);
    return cpus_in_whole_cores >= wanted ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
}

/* Every run has "least" units, and "spare" more are to be handed out. Sets
 * before[task * (spare + 1) + used] to how many of those the earlier tasks best take, if they and
 * this task take "used" together. */
static void find_cuts(Row *row, int tasks, int least, int spare, uint16_t *before)
{
    for (int used = 0; used <= spare; used++)
        row->cost[0][used] = (int64_t)(least + used) * (least + used);
    for (int task = 1; task < tasks; task++) {
        const int64_t *earlier = row->cost[(task - 1) % 2];
        int64_t *cost = row->cost[task % 2];
        /* The cost of a run is convex, so the best cut never moves left as the row grows. */
        for (int used = 0, best = 0; used <= spare; used++) {
            cost[used] = INT64_MAX;
            for (int taken = best; taken <= used; taken++) {
                const int64_t length = least + used - taken;
                const int64_t total =
                    earlier[taken] - row->reward[task * least + taken] + length * length;
                if (total <= cost[used]) {
                    cost[used] = total;
                    best = taken;
                }
            }
            before[task * (spare + 1) + used] = best;
        }
    }
}

static int share_row(Row *row, const PlacementRequest *request, hwloc_cpuset_t masks[])
{
    const int even = row->count / request->tasks;
    const int least = MIN(even, MAX(request->threads, (even + 1) / 2));
    const int spare = row->count - request->tasks * least;
    uint16_t *before = calloc((size_t)request->tasks * (spare + 1), sizeof *before);
    if (!before)
        return -1;
    find_cuts(row, request->tasks, least, spare, before);
    for (int task = request->tasks - 1, used = spare; task >= 0; task--) {
        const int end = (task + 1) * least + used;
        used = before[task * (spare + 1) + used];
        hwloc_bitmap_zero(masks[task]);
        for (int unit = task * least + used; unit < end; unit++)
            hwloc_bitmap_or(masks[task], masks[task], row->units[unit]->cpuset);
        hwloc_bitmap_and(masks[task], masks[task], request->cpus);
    }
    free(before);
    return 0;
}

int placement_share(hwloc_topology_t topology, const PlacementRequest *request,
                    hwloc_cpuset_t masks[])
{
    const int cpus = hwloc_bitmap_weight(request->cpus);
    if (request->tasks < 1 || request->tasks > cpus || cpus > PLACEMENT_MAX_CPUS ||
        !hwloc_bitmap_isincluded(request->cpus, hwloc_topology_get_topology_cpuset(topology)))
        return -1;
    Row *row = calloc(1, sizeof *row);
    if (!row)
        return -1;
    lay_out(topology, request->cpus, choose_unit(topology, request), row);
    const int result = share_row(row, request, masks);
    free(row);
    return result;
}
