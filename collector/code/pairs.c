/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/pairs.h"

#include "common/median.h"

#include <math.h>

enum {
    WINDOW = 48,
    FEWEST_PAIRS = 12,
    FEWEST_CLOSE_PAIRS = 6,
};

/* Noise reaches one of these shares a few times in a thousand tries at most. */
#define STEADY_SHARE 0.75
#define CLOSE_SHARE 0.4
#define FORWARD_SHARE 0.92

/* Factors around the typical speed. */
#define SCATTER 1.6
#define CLOSE_SCATTER 1.2
#define BURST 10

static const double longest_gaps[PAIR_SCALES] = {PAIR_LONGEST, 200000, 70000, 30000};

bool speed_agrees(double measured, double expected)
{
    return measured > expected / SCATTER && measured < expected * SCATTER;
}

void pairs_add(Pairs *pairs, const Pair *pair)
{
    for (int scale = 0; scale < PAIR_SCALES && pair->nanoseconds <= longest_gaps[scale]; scale++) {
        if (!pairs->windows[scale])
            pairs->windows[scale] = g_array_new(FALSE, FALSE, sizeof(Pair));
        GArray *window = pairs->windows[scale];
        g_array_set_size(window, MIN(window->len + 1, WINDOW));
        g_array_index(window, Pair, pairs->added[scale]++ % WINDOW) = *pair;
    }
}

static void clear_from(Pairs *pairs, int first_scale)
{
    for (int scale = first_scale; scale < PAIR_SCALES; scale++) {
        g_clear_pointer(&pairs->windows[scale], g_array_unref);
        pairs->added[scale] = 0;
    }
}

void pairs_clear(Pairs *pairs)
{
    clear_from(pairs, 0);
}

static double speed_in(const Pair *pair, int track)
{
    return pair->advances[track] / pair->nanoseconds;
}

static size_t list_between(const GArray *window, int track, double low, double high,
                           const Pair *listed[WINDOW])
{
    size_t count = 0;
    for (size_t i = 0; i < window->len; i++) {
        const Pair *pair = &g_array_index(window, Pair, i);
        if (speed_in(pair, track) >= low && speed_in(pair, track) <= high)
            listed[count++] = pair;
    }
    return count;
}

/* Lists the pairs that give the track's speed, and returns their number: 0 if it is not steady. */
static size_t find_agreeing(const GArray *window, int track, const Pair *agreeing[WINDOW])
{
    double speeds[WINDOW];
    size_t forward = 0;
    for (size_t i = 0; i < window->len; i++) {
        speeds[forward] = speed_in(&g_array_index(window, Pair, i), track);
        forward += speeds[forward] > 0;
    }
    const double typical = median_of(speeds, forward);
    const bool few = window->len < FEWEST_PAIRS;
    size_t count = list_between(window, track, typical / SCATTER, typical * SCATTER, agreeing);
    if (!few && count >= STEADY_SHARE * window->len)
        return count;
    /* Fewer will do if they agree closely, as those within one sweep do. */
    count = list_between(window, track, typical / CLOSE_SCATTER, typical * CLOSE_SCATTER, agreeing);
    if (few)
        return count >= FEWEST_CLOSE_PAIRS && count >= STEADY_SHARE * window->len ? count : 0;
    if (count >= fmax(STEADY_SHARE * FEWEST_PAIRS, CLOSE_SHARE * window->len) &&
        forward < FORWARD_SHARE * window->len)
        return count;
    /* Page faults make a loop go in bursts. It is no noise as long as it does not go back. */
    count = list_between(window, track, 0, typical * BURST, agreeing);
    return count >= FORWARD_SHARE * window->len && 2 * forward > window->len ? count : 0;
}

static double steady_speed(const GArray *window, int track)
{
    const Pair *agreeing[WINDOW];
    const size_t count = find_agreeing(window, track, agreeing);
    double advance = 0, nanoseconds = 0;
    for (size_t i = 0; i < count; i++) {
        advance += agreeing[i]->advances[track];
        nanoseconds += agreeing[i]->nanoseconds;
    }
    return count > 0 ? advance / nanoseconds : 0;
}

static double greatest_common_divisor(double a, double b)
{
    while (b > 0) {
        const double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

/* The end of a row is the track plus what remains, and it moves by whole multiples of the pitch. */
static void describe_rows(const GArray *window, double step, Motion *motion)
{
    const Pair *agreeing[WINDOW];
    const size_t count = find_agreeing(window, motion->lead, agreeing);
    double advance = 0, nanoseconds = 0, pitch = 0;
    size_t changes = 0, contested = 0;
    for (size_t i = 0; i < count; i++) {
        const Pair *pair = agreeing[i];
        const double shift = round((pair->advances[motion->lead] + pair->remaining) * step);
        changes += shift != 0;
        contested += (pair->contested >> motion->lead) & 1;
        nanoseconds += pair->nanoseconds;
        motion->in_kernel += pair->in_kernel / (double)count;
        if (!isnan(shift)) {
            pitch = greatest_common_divisor(pitch, fabs(shift));
            advance += shift / step;
        }
    }
    motion->row_speed = advance / nanoseconds;
    motion->pitch = pitch / step;
    motion->changes_rows = 2 * changes > count;
    motion->contested = 2 * contested > count;
}

static int64_t oldest_time(const GArray *window)
{
    int64_t oldest = INT64_MAX;
    for (size_t i = 0; i < window->len; i++)
        oldest = MIN(oldest, g_array_index(window, Pair, i).time);
    return oldest;
}

static bool is_full_enough(const GArray *window)
{
    return window && window->len >= FEWEST_PAIRS;
}

/* Of the lead or, without one, of any track. */
static bool goes_back(const GArray *window, int track_count, int lead)
{
    const Pair *listed[WINDOW];
    for (int track = 0; is_full_enough(window) && track < track_count; track++) {
        if ((lead < 0 || track == lead) &&
            list_between(window, track, 0, INFINITY, listed) < STEADY_SHARE * window->len)
            return true;
    }
    return false;
}

static bool find_lead(const GArray *window, const int64_t *steps, int track_count, Motion *motion)
{
    if (!window)
        return false;
    for (int track = 0; track < track_count; track++) {
        motion->speeds[track] = steps[track] ? steady_speed(window, track) : 0;
        if (motion->speeds[track] > (motion->lead < 0 ? 0 : motion->speeds[motion->lead]))
            motion->lead = track;
    }
    if (motion->lead >= 0 || (!motion->since && is_full_enough(window)))
        motion->since = oldest_time(window);
    if (motion->lead >= 0)
        describe_rows(window, fabs((double)steps[motion->lead]), motion);
    return motion->lead >= 0;
}

Motion pairs_motion(Pairs *pairs, const int64_t *steps, int track_count)
{
    Motion motion = {.lead = -1};
    const bool steady = find_lead(pairs->windows[0], steps, track_count, &motion);
    /* The loop has gone on to other data, and the rare short pairs still tell of the old. */
    if (pairs->was_steady && !steady)
        clear_from(pairs, 1);
    pairs->was_steady = steady;
    motion.repeats = goes_back(pairs->windows[0], track_count, motion.lead);
    for (int scale = 1; scale < PAIR_SCALES && motion.lead < 0; scale++)
        find_lead(pairs->windows[scale], steps, track_count, &motion);
    return motion;
}
