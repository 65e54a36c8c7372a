/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/pace.h"

#include "collector/code/pairs.h"
#include "collector/code/recent.h"
#include "collector/code/traffic.h"

#include <math.h>

enum {
    MOST_VOTES = 64,
    /* Nanoseconds: long against most rows, and short against a sweep through memory. */
    SHORTEST_FOLLOW = 50000,
    LONGEST_FOLLOW = 500000,
    MOST_FOLLOWS = 512,
    FEWEST_FOLLOWS = 40,   /* to divide by their result */
    FAR_STRIDE = 2048,     /* bytes; prefetchers follow only shorter ones */
    LONGEST_REMAINDER = 8, /* iterations of a loop that finishes what an unrolled one has left */
};

/* Within this factor of the cache's size, part of a sweep is found there again, and part is not. */
#define CACHE_MARGIN 1.25

/* Per nanosecond and thread. Below both lower limits, a loop that changes rows is more likely to
 * go over each row many times than to be that slow. */
#define MOST_INSTRUCTIONS 30.0
#define MOST_MEMORY_BYTES 150.0
#define FEWEST_INSTRUCTIONS 0.5
#define FEWEST_BYTES 0.8

/* Floating-point instructions a nanosecond that leave a core no time for another loop. */
#define SATURATING_ARITHMETIC 3.0

struct pace {
    Loop *loop;
    Pairs pairs;
    Motion motion;
    double footprint;
    Visit latest, rival; /* the rival is the latest of any other thread */
    Recent remaining, runs;
    Recent row_ends;             /* addresses, of the first stream */
    Poll leaps[LOOP_MAX_TRACKS]; /* the track moved further than the cache reaches */
    Poll probe_leaps, scatters;
    Poll shared;        /* two threads were on their way to the same end */
    Poll stays, proper; /* of the samples in the loop or absorbed, proper are those in the loop */
};

Pace *pace_new(Loop *loop)
{
    Pace *pace = g_rc_box_new0(Pace);
    pace->loop = loop;
    pace->motion.lead = -1;
    return pace;
}

Pace *pace_ref(Pace *pace)
{
    return g_rc_box_acquire(pace);
}

static void pace_clear(void *data)
{
    Pace *pace = data;
    pairs_clear(&pace->pairs);
    loop_free(pace->loop);
}

void pace_unref(Pace *pace)
{
    if (pace)
        g_rc_box_release_full(pace, pace_clear);
}

const Loop *pace_loop(const Pace *pace)
{
    return pace->loop;
}

static double distance(uint64_t from, uint64_t to)
{
    return (double)(int64_t)(to - from);
}

/* In iterations. */
static double advance(const Position *from, const Position *to, size_t track)
{
    const int64_t step = to->steps[track];
    return step ? distance(from->values[track], to->values[track]) / (double)step : 0;
}

/* Threads that take rows from a common queue each see the progress of all. */
static uint64_t find_contested(const Pace *pace, const Visit *visit, const Pair *pair)
{
    uint64_t contested = 0;
    const Visit *rival = &pace->rival;
    for (size_t i = pace->loop->has_counter; i < pace->loop->tracks->len; i++) {
        const double expected =
            pair->advances[i] / pair->nanoseconds * (double)(visit->time - rival->time);
        const double found = advance(&rival->position, &visit->position, i);
        if (rival->pid == visit->pid && speed_agrees(found, expected))
            contested |= variable_bit((int)i);
    }
    return contested;
}

static void compare_tracks(Pace *pace, const Visit *previous, const Visit *visit, const Host *host)
{
    const Position *from = &previous->position, *to = &visit->position;
    Pair pair = {.time = previous->time,
                 .in_kernel = (previous->in_kernel + visit->in_kernel) / 2.0,
                 .nanoseconds = (double)(visit->time - previous->time) - host->interrupt,
                 .remaining = to->remaining - from->remaining};
    /* Shorter runs are too uncertain, since the interrupt's length is not exact. */
    if (pair.nanoseconds <= 3 * host->interrupt)
        return;
    for (size_t i = 0; i < pace->loop->tracks->len; i++) {
        pair.advances[i] = advance(from, to, i);
        if (pair.nanoseconds > PAIR_LONGEST)
            poll_add(&pace->leaps[i],
                     fabs(distance(from->values[i], to->values[i])) > host->cache_share,
                     MOST_VOTES);
    }
    pair.contested = find_contested(pace, visit, &pair);
    pairs_add(&pace->pairs, &pair);
}

/* A run goes on as long as the lead moves forward, and no further than its speed explains. */
static void extend_run(Pace *pace, const Visit *previous, Visit *visit)
{
    const int lead = pace->motion.lead;
    const double moved = advance(&previous->position, &visit->position, lead);
    const double expected = pace->motion.speeds[lead] * (double)(visit->time - previous->time);
    if (moved >= 0 && (moved <= expected || speed_agrees(moved, expected)))
        visit->run = previous->run + moved;
    recent_add(&pace->runs, visit->run);
}

static void compare_probes(Pace *pace, const Visit *previous, const Visit *visit, const Host *host)
{
    const Position *from = &previous->position, *to = &visit->position;
    const double leap = fabs(distance(from->probe, to->probe));
    const double nanoseconds = (double)(visit->time - previous->time);
    poll_add(&pace->probe_leaps, leap > host->private_cache, MOST_VOTES);
    if (nanoseconds <= PAIR_LONGEST) {
        /* The band of a sparse matrix also moves, but no faster than a stream. */
        const double streamed = nanoseconds * MOST_MEMORY_BYTES / 10;
        poll_add(&pace->scatters, leap > fmax(streamed, host->cache_share / 3), MOST_VOTES);
    }
}

static void compare_with_rival(Pace *pace, const Visit *visit)
{
    const Position *from = &pace->rival.position, *to = &visit->position;
    bool same = true;
    for (size_t i = pace->loop->has_counter; i < pace->loop->tracks->len; i++) {
        if (pace->motion.speeds[i] > 0)
            same &= fabs(advance(from, to, i) + to->remaining - from->remaining) < 1;
    }
    if (pace->motion.lead >= 0)
        poll_add(&pace->shared, same && pace->rival.pid == visit->pid, MOST_VOTES);
}

void pace_visit(Pace *pace, const Visit *previous, Visit *visit, const Host *host)
{
    const Position *position = &visit->position;
    visit->run = 0;
    poll_add(&pace->proper, true, MOST_FOLLOWS);
    if (previous && position->probe_variables &&
        position->probe_variables == previous->position.probe_variables)
        compare_probes(pace, previous, visit, host);
    if (!position->known)
        return;
    if (visit->tid != pace->latest.tid)
        pace->rival = pace->latest;
    if (previous && previous->position.known)
        compare_tracks(pace, previous, visit, host);
    if (previous && previous->position.known && pace->motion.lead >= 0)
        extend_run(pace, previous, visit);
    if (!isnan(position->remaining))
        recent_add(&pace->remaining, position->remaining);
    if (!isnan(position->remaining) && pace->loop->strided > 0)
        recent_add(&pace->row_ends, round((double)position->values[1] +
                                          position->remaining * (double)position->steps[1]));
    compare_with_rival(pace, visit);
    pace->latest = *visit;
}

static bool is_remainder(const Pace *pace)
{
    return pace->loop->has_longer_sibling && pace->remaining.count > 0 &&
           recent_most(&pace->remaining) < LONGEST_REMAINDER;
}

/* False where the code around the loop does so much that it must have work of its own. */
static bool fills_its_nest(const Pace *pace)
{
    return poll_share(pace->proper) >= 0.6;
}

bool pace_absorb(Pace *pace, const Pace *other)
{
    const Span parent = pace->loop->parent, body = other->loop->body;
    const bool finishes =
        is_remainder(other) && other->loop->mix.instructions < pace->loop->mix.instructions;
    const bool steps = other->loop->is_nest || body.start == parent.start;
    if (!span_holds(parent, body.start) || !(finishes || steps))
        return false;
    poll_add(&pace->proper, false, MOST_FOLLOWS);
    return fills_its_nest(pace);
}

void pace_follow(Pace *pace, int64_t nanoseconds, bool stayed)
{
    if (nanoseconds >= SHORTEST_FOLLOW && nanoseconds <= LONGEST_FOLLOW)
        poll_add(&pace->stays, stayed, MOST_FOLLOWS);
}

/* Samples fall evenly along a row, so the most that remains is nearly its length. */
static double row_length(const Pace *pace)
{
    return (recent_most(&pace->remaining) + 1) * (1 + 1.0 / MIN(pace->remaining.count, RECENT));
}

/* Iterations a nanosecond, without the parts of the rows that the loop leaps over. */
static double true_speed(const Pace *pace)
{
    const Motion *motion = &pace->motion;
    const double length = row_length(pace);
    /* Less than one iteration is done by the code that finishes the row. */
    const double skipped = motion->pitch > length + 1 ? 1 - length / motion->pitch : 0;
    return motion->speeds[motion->lead] - skipped * motion->row_speed;
}

/* Per nanosecond. */
static Traffic find_traffic(const Pace *pace, const Host *host)
{
    double speeds[LOOP_MAX_TRACKS];
    const double speed = true_speed(pace);
    for (size_t i = 0; i < pace->loop->tracks->len; i++)
        speeds[i] = fmin(pace->motion.speeds[i], speed);
    return traffic_of_streams(pace->loop, &pace->latest.position, speeds, host->cache_share);
}

/* A tiled loop sweeps strips side by side. Their rows end at different places within the pitch. */
static int count_strips(const Pace *pace)
{
    const Motion *motion = &pace->motion;
    if (motion->pitch < 2 * row_length(pace) ||
        !speed_agrees(motion->speeds[1], motion->speeds[motion->lead]))
        return 1;
    const double pitch = round(motion->pitch * fabs((double)pace->latest.position.steps[1]));
    const double *ends = pace->row_ends.values;
    int strips = 0;
    for (size_t i = 0; i < MIN(pace->row_ends.count, RECENT); i++) {
        size_t same = 0;
        while (same < i && fmod(ends[i] - ends[same], pitch) != 0)
            same++;
        strips += same == i;
    }
    return MAX(strips / 2, 1); /* two arrays may take turns */
}

double pace_update(Pace *pace, const Host *host)
{
    const Motion *motion = &pace->motion;
    pace->motion = pairs_motion(&pace->pairs, pace->latest.position.steps, pace->loop->tracks->len);
    pace->footprint = 0;
    if (motion->lead >= 0) {
        const double sweep = fmax(recent_most(&pace->runs), recent_most(&pace->remaining));
        const double nanoseconds = count_strips(pace) * sweep / motion->speeds[motion->lead];
        pace->footprint = nanoseconds * find_traffic(pace, host).touched;
    }
    return pace->footprint;
}

/* True if the streams stay within the reach of the cache: all, or only those that are not steady.
 */
static bool is_confined(const Pace *pace, bool all)
{
    for (size_t i = pace->loop->has_counter; i < pace->loop->tracks->len; i++) {
        if ((all || pace->motion.speeds[i] == 0) && !(poll_share(pace->leaps[i]) < 0.2))
            return false;
    }
    return true;
}

/* The lead then moves with an outer loop, and says nothing of the iterations of this one. */
static bool lead_is_reswept(const Pace *pace)
{
    return pace->motion.changes_rows && loop_track(pace->loop, pace->motion.lead)->reswept;
}

/* The share of the time between the samples of a pair that was spent in the loop; NAN if that is
 * not known well enough. Between its rows, a thread may run other loops. */
static double find_presence(const Pace *pace, double nest_share)
{
    const double share = poll_share(pace->stays), votes = pace->stays.all;
    if (pace->motion.lead < 0)
        return NAN;
    if (!pace->motion.changes_rows)
        return share > 0.7 ? 1 : NAN;
    /* The nest's share is far more exact than the poll, if the loops do take turns row by row. */
    const double deviation = sqrt(nest_share * (1 - nest_share) / votes);
    if (nest_share < 0.85 && fabs(share - nest_share) < 3 * deviation)
        return votes >= FEWEST_FOLLOWS / 4.0 ? nest_share : NAN;
    const double arithmetic = true_speed(pace) * sum_of_widths(pace->loop->mix.arithmetic);
    if (share > 0.85 || arithmetic > SATURATING_ARITHMETIC)
        return 1;
    return votes >= FEWEST_FOLLOWS && share > 0.2 && !pace->motion.repeats ? share : NAN;
}

static Home find_home(const Pace *pace, const Host *host, double footprint, double working_set)
{
    if (pace->loop->strided == 0)
        return HOME_NONE;
    const double cache = poll_share(pace->shared) > 0.5 ? host->whole_cache : host->cache_share;
    const bool steady = pace->motion.lead >= 0;
    if (steady && footprint > CACHE_MARGIN * cache)
        return lead_is_reswept(pace) ? HOME_UNKNOWN : HOME_MEMORY;
    /* A sweep that fits the cache finds its data there only if other loops have left it there. */
    const bool measured = steady && pace->runs.count >= RECENT / 2;
    const bool fits = CACHE_MARGIN * working_set <= host->cache_kept * cache;
    if (pace->motion.repeats || (measured && fits))
        return is_confined(pace, true) ? HOME_CACHE : HOME_UNKNOWN;
    return measured && working_set <= CACHE_MARGIN * cache ? HOME_BORDER : HOME_UNKNOWN;
}

static bool rows_are_understood(const Pace *pace)
{
    const Motion *motion = &pace->motion;
    if (!motion->changes_rows)
        return true;
    const double length = row_length(pace);
    const bool apart = motion->pitch > 0.9 * length;
    const bool even = 2 * (recent_mean(&pace->remaining) + 1) > 0.75 * length;
    const bool interleaved = motion->contested && !(motion->pitch > 1.5 * length);
    return (even || !apart) && !interleaved && !lead_is_reswept(pace) && !is_remainder(pace) &&
           fills_its_nest(pace);
}

static bool is_plausible(const Pace *pace, Home home, double speed, double bytes)
{
    const double instructions = speed * pace->loop->mix.instructions;
    if (!(speed > 0 && instructions <= MOST_INSTRUCTIONS))
        return false;
    if (home == HOME_MEMORY && bytes > MOST_MEMORY_BYTES)
        return false;
    if (!pace->motion.changes_rows && !pace->loop->gathers)
        return true;
    return instructions >= FEWEST_INSTRUCTIONS || (home == HOME_MEMORY && bytes >= FEWEST_BYTES);
}

/* As when a matrix is walked across its rows. An unrolled loop's step is as long, but it leaves
 * out few lines. */
static int count_far_strides(const Pace *pace, const Host *host)
{
    int count = 0;
    for (size_t i = 1; pace->remaining.count > 0 && i < pace->loop->tracks->len; i++) {
        const double step = fabs((double)pace->latest.position.steps[i]);
        const int lines = __builtin_popcountll(loop_track(pace->loop, i)->cached_lines);
        count += lines > 0 && step >= FAR_STRIDE && step >= 8 * lines * CACHE_LINE &&
                 step * row_length(pace) > host->private_cache;
    }
    return count;
}

Estimate pace_estimate(const Pace *pace, const Host *host, Company company)
{
    const double presence = find_presence(pace, company.nest_share);
    /* The loops that take turns with this one sweep as far. */
    const double footprint =
        presence < 1 ? fmin(pace->footprint / presence, company.working_set) : pace->footprint;
    Estimate estimate = {
        .since = pace->motion.since,
        .in_kernel = pace->motion.in_kernel,
        .home = find_home(pace, host, footprint, company.working_set),
        .scatters = poll_share(pace->scatters) > 0.4,
        .far_strides = count_far_strides(pace, host),
        .chases_far = pace->loop->chased_loads > 0 && poll_share(pace->probe_leaps) > 0.5,
    };
    if (!pace->loop->countable || pace->motion.lead < 0 || !home_is_sure(estimate.home) ||
        estimate.scatters || !is_confined(pace, false) || !rows_are_understood(pace))
        return estimate;
    const double speed = true_speed(pace) / presence;
    const double bytes = find_traffic(pace, host).moved / presence;
    if (is_plausible(pace, estimate.home, speed, bytes)) {
        estimate.iterations = speed * 1e9;
        estimate.bandwidth = estimate.home == HOME_MEMORY ? bytes * 1e9 : 0;
    }
    return estimate;
}
