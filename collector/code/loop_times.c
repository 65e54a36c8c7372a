/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/loop_times.h"

#include <math.h>

/* Where the caches are unknown, no real one should be larger. */
#define UNKNOWN_PRIVATE_CACHE (2.0 * 1024 * 1024)
#define UNKNOWN_SHARED_CACHE (128.0 * 1024 * 1024)

struct loop_times {
    GHashTable *unsettled; /* Pace to LoopTime */
    Host host;
    double shared_caches; /* the bytes of all last-level caches of the step's CPUs */
    double seconds;       /* sampled since the last settlement */
    int64_t first, last;  /* the times of those samples */
};

static void find_caches(LoopTimes *times, hwloc_topology_t topology, hwloc_const_bitmap_t cpus)
{
    hwloc_obj_t cache =
        hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, HWLOC_OBJ_L2CACHE, NULL);
    const double own = cache ? (double)cache->attr->cache.size : 0;
    double largest = 0;
    cache = NULL;
    while ((cache = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, HWLOC_OBJ_L3CACHE,
                                                               cache))) {
        largest = fmax(largest, (double)cache->attr->cache.size);
        times->shared_caches += (double)cache->attr->cache.size;
    }
    if (own == 0 && largest == 0)
        largest = times->shared_caches = UNKNOWN_SHARED_CACHE;
    times->host.private_cache = own > 0 ? own : UNKNOWN_PRIVATE_CACHE;
    times->host.whole_cache = times->host.cache_share = times->host.private_cache + largest;
}

LoopTimes *loop_times_new(hwloc_topology_t topology, hwloc_const_bitmap_t cpus, double interrupt)
{
    LoopTimes *times = g_new0(LoopTimes, 1);
    times->unsettled = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pace_unref, g_free);
    times->host.interrupt = interrupt;
    find_caches(times, topology, cpus);
    return times;
}

void loop_times_free(LoopTimes *times)
{
    g_hash_table_unref(times->unsettled);
    g_free(times);
}

void trail_clear(Trail *trail)
{
    pace_unref(trail->pace);
}

static void add_time(LoopTimes *times, Pace *pace, LoopTime added)
{
    LoopTime *time = g_hash_table_lookup(times->unsettled, pace);
    if (!time) {
        time = g_new0(LoopTime, 1);
        g_hash_table_insert(times->unsettled, pace_ref(pace), time);
    }
    time->user += added.user;
    time->kernel += added.kernel;
}

static void visit_loop(const LoopTimes *times, Trail *trail, const Event *sample, Pace *pace,
                       uint64_t place)
{
    Visit visit = {.time = sample->time, .pid = sample->pid, .tid = sample->tid};
    loop_position(pace_loop(pace), place, &sample->snapshot, &visit.position);
    pace_visit(pace, pace == trail->pace ? &trail->visit : NULL, &visit, &times->host);
    pace_ref(pace);
    pace_unref(trail->pace);
    *trail = (Trail){pace, visit, true};
}

void loop_times_count(LoopTimes *times, Trail *trail, const Event *sample, Pace *pace,
                      uint64_t place, LoopTime time)
{
    times->first = times->seconds > 0 ? times->first : sample->time;
    times->last = sample->time;
    times->seconds += time.user + time.kernel;

    const bool absorbed =
        pace && trail->pace && pace != trail->pace && pace_absorb(trail->pace, pace);
    if (trail->is_inside)
        pace_follow(trail->pace, sample->time - trail->visit.time, absorbed || pace == trail->pace);
    trail->is_inside = false;
    if (!pace)
        return;
    add_time(times, absorbed ? trail->pace : pace, time);
    if (!absorbed && !pace_loop(pace)->is_nest)
        visit_loop(times, trail, sample, pace, place);
}

static void share_caches(LoopTimes *times)
{
    const double threads = times->seconds / ((double)(times->last - times->first) / 1e9);
    Host *host = &times->host;
    host->cache_share =
        fmin(host->whole_cache, host->private_cache + times->shared_caches / round(threads));
}

void loop_times_settle(LoopTimes *times, Tally *tally)
{
    enum {
        SHORTEST_CENSUS = 100000000
    }; /* nanoseconds */
    if (times->last - times->first > SHORTEST_CENSUS) {
        share_caches(times);
        times->seconds = 0;
        times->first = times->last;
    }
    GHashTableIter iterator;
    void *pace, *time;
    double working_set = 0;
    g_hash_table_iter_init(&iterator, times->unsettled);
    while (g_hash_table_iter_next(&iterator, &pace, NULL))
        working_set += pace_update(pace, &times->host);
    g_hash_table_iter_init(&iterator, times->unsettled);
    while (g_hash_table_iter_next(&iterator, &pace, &time)) {
        const Estimate estimate = pace_estimate(pace, &times->host, working_set);
        tally_loop(tally, pace_loop(pace), &estimate, *(const LoopTime *)time);
        g_hash_table_iter_remove(&iterator);
    }
}
