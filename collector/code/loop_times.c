/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/loop_times.h"

#include <math.h>

/* Where the caches are unknown, no real one should be larger. */
#define UNKNOWN_PRIVATE_CACHE (2.0 * 1024 * 1024)
#define UNKNOWN_SHARED_CACHE (128.0 * 1024 * 1024)

/* Processors have less for each CPU. A guest that sees more is shown the cache of its whole host.
 */
#define MOST_CACHE_OF_A_CPU (16.0 * 1024 * 1024)

enum {
    SHORTEST_CENSUS = 100000000, /* nanoseconds over which busy threads are counted */
    OPEN_SECONDS = 30,           /* for so long, time without a rate may still get one */
};

/* Time that was handed over without a rate. */
typedef struct {
    size_t row;
    int64_t end;
    LoopTime time;
    Estimate estimate;
} Entry;

typedef struct {
    LoopTime unsettled;
    GArray *entries; /* Entry, oldest first */
} Account;

struct loop_times {
    GHashTable *accounts; /* by Pace */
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
    times->host.cache_kept = 1;
    cache = NULL;
    while ((cache = hwloc_get_next_obj_covering_cpuset_by_type(topology, cpus, HWLOC_OBJ_L3CACHE,
                                                               cache))) {
        const double size = (double)cache->attr->cache.size;
        largest = fmax(largest, size);
        times->shared_caches += size;
        times->host.cache_kept =
            fmin(1, MOST_CACHE_OF_A_CPU * hwloc_bitmap_weight(cache->complete_cpuset) / size);
    }
    if (own == 0 && largest == 0)
        largest = times->shared_caches = UNKNOWN_SHARED_CACHE;
    times->host.private_cache = own > 0 ? own : UNKNOWN_PRIVATE_CACHE;
    times->host.whole_cache = times->host.cache_share = times->host.private_cache + largest;
}

static void account_free(void *account)
{
    g_array_unref(((Account *)account)->entries);
    g_free(account);
}

LoopTimes *loop_times_new(const Step *step, double interrupt)
{
    LoopTimes *times = g_new0(LoopTimes, 1);
    times->accounts = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pace_unref, account_free);
    times->host.interrupt = interrupt;
    find_caches(times, step->topology, step->cpus);
    return times;
}

void loop_times_free(LoopTimes *times)
{
    g_hash_table_unref(times->accounts);
    g_free(times);
}

void trail_clear(Trail *trail)
{
    pace_unref(trail->pace);
}

static void add_time(LoopTimes *times, Pace *pace, LoopTime added)
{
    Account *account = g_hash_table_lookup(times->accounts, pace);
    if (!account) {
        account = g_new0(Account, 1);
        account->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
        g_hash_table_insert(times->accounts, pace_ref(pace), account);
    }
    account->unsettled.user += added.user;
    account->unsettled.kernel += added.kernel;
}

static void visit_loop(const LoopTimes *times, Trail *trail, const Event *sample, Pace *pace,
                       uint64_t place, bool in_kernel)
{
    Visit visit = {
        .time = sample->time, .pid = sample->pid, .tid = sample->tid, .in_kernel = in_kernel};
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
        visit_loop(times, trail, sample, pace, place, time.kernel > 0);
}

static void share_caches(LoopTimes *times)
{
    if (times->last - times->first < SHORTEST_CENSUS)
        return;
    const double threads = times->seconds / ((double)(times->last - times->first) / 1e9);
    Host *host = &times->host;
    host->cache_share =
        fmin(host->whole_cache, host->private_cache + times->shared_caches / round(threads));
    times->seconds = 0;
    times->first = times->last;
}

static bool adds_knowledge(const Estimate *estimate, const Entry *entry)
{
    if (!estimate->since || entry->end < estimate->since)
        return false;
    if (!home_is_sure(entry->estimate.home))
        return estimate->home != HOME_UNKNOWN && estimate->home != entry->estimate.home;
    return estimate->home == entry->estimate.home && estimate->iterations > 0;
}

typedef struct {
    size_t row;
    int64_t now;
    TallyHandler *handler;
    void *data;
} Settlement;

static void correct_entries(GArray *entries, const Loop *loop, const Estimate *estimate,
                            const Settlement *settlement)
{
    for (size_t i = entries->len; i-- > 0;) {
        Entry *entry = &g_array_index(entries, Entry, i);
        if (!adds_knowledge(estimate, entry))
            continue;
        Tally tally = {0};
        tally_loop(&tally, loop, &entry->estimate,
                   (LoopTime){-entry->time.user, -entry->time.kernel});
        tally_loop(&tally, loop, estimate, entry->time);
        settlement->handler(&tally, entry->row, settlement->data);
        entry->estimate = *estimate;
        if (estimate->iterations > 0)
            g_array_remove_index(entries, i);
    }
}

static void settle(Account *account, const Loop *loop, const Estimate *estimate,
                   const Settlement *settlement)
{
    correct_entries(account->entries, loop, estimate, settlement);
    const Entry entry = {settlement->row, settlement->now, account->unsettled, *estimate};
    Tally tally = {0};
    tally_loop(&tally, loop, estimate, entry.time);
    settlement->handler(&tally, entry.row, settlement->data);
    if (estimate->iterations == 0 && loop->tracks->len > 0)
        g_array_append_val(account->entries, entry);
    account->unsettled = (LoopTime){0};
}

/* True if none is left. */
static bool expire_entries(GArray *entries, int64_t now)
{
    while (entries->len > 0 &&
           (double)(now - g_array_index(entries, Entry, 0).end) / 1e9 > OPEN_SECONDS)
        g_array_remove_index(entries, 0);
    return entries->len == 0;
}

static double account_seconds(const Account *account)
{
    return account->unsettled.user + account->unsettled.kernel;
}

/* Updates the loops that have run, and adds up their time by the end of their parent. */
static double update_paces(const LoopTimes *times, GHashTable *nests)
{
    GHashTableIter iterator;
    Pace *pace;
    Account *account;
    double working_set = 0;
    g_hash_table_iter_init(&iterator, times->accounts);
    while (g_hash_table_iter_next(&iterator, (void **)&pace, (void **)&account)) {
        if (account_seconds(account) == 0)
            continue;
        working_set += pace_update(pace, &times->host);
        double *nest = g_hash_table_lookup(nests, &pace_loop(pace)->parent.end);
        if (!nest)
            g_hash_table_insert(nests, g_memdup2(&pace_loop(pace)->parent.end, sizeof(uint64_t)),
                                nest = g_new0(double, 1));
        *nest += account_seconds(account);
    }
    return working_set;
}

void loop_times_settle(LoopTimes *times, size_t row, TallyHandler *handler, void *data)
{
    const Settlement settlement = {row, times->last, handler, data};
    share_caches(times);
    g_autoptr(GHashTable) nests =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    const double working_set = update_paces(times, nests);
    GHashTableIter iterator;
    Pace *pace;
    Account *account;
    g_hash_table_iter_init(&iterator, times->accounts);
    while (g_hash_table_iter_next(&iterator, (void **)&pace, (void **)&account)) {
        const Loop *loop = pace_loop(pace);
        if (account_seconds(account) > 0) {
            const double *nest = g_hash_table_lookup(nests, &loop->parent.end);
            const Company company = {working_set,
                                     loop->parent.end ? account_seconds(account) / *nest : 1};
            const Estimate estimate = pace_estimate(pace, &times->host, company);
            settle(account, loop, &estimate, &settlement);
        }
        if (expire_entries(account->entries, settlement.now))
            g_hash_table_iter_remove(&iterator);
    }
}
