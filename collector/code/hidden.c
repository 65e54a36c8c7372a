/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/hidden.h"

#include <math.h>
#include <stdlib.h>

enum {
    TICK_TOLERANCE = 30000, /* nanoseconds by which a timer may be early or late */
    MOST_MISSED_BEATS = 12,
    MOST_VOTES = 128,
};

/* A system call lasts several times as long as the function around it. A thread with this share of
 * its samples in such functions has most of its time in the kernel from them. */
#define YIELDING_SHARE 0.03

/* The timer keeps its beat in the kernel. If it comes back
 * after an exact multiple of its period, the thread has spent the ticks in between there. */
static int count_missed_beats(Hidden *hidden, const Event *sample)
{
    const int64_t period = sample->snapshot.period;
    int timer = 0;
    while (timer < TIMER_COUNT - 1 && hidden->ticks[timer].period &&
           hidden->ticks[timer].period != period)
        timer++;
    const int64_t gap = sample->time - hidden->ticks[timer].time;
    const int64_t missed = (gap + period / 2) / MAX(period, 1) - 1;
    hidden->ticks[timer].period = period;
    hidden->ticks[timer].time = sample->time;
    const bool on_beat = llabs(gap - (missed + 1) * period) <= TICK_TOLERANCE;
    return on_beat && missed > 0 && missed <= MOST_MISSED_BEATS ? (int)missed : 0;
}

int hidden_count_ticks(Hidden *hidden, const Event *sample, double seconds, bool yields)
{
    const int missed = count_missed_beats(hidden, sample);
    poll_add(&hidden->yields, yields, MOST_VOTES);
    if (hidden->explained == 0)
        return missed;
    hidden->explained += seconds;
    return 0;
}

/* In seconds; 0 if the thread has ended. */
static double read_cpu_time(pid_t tid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/schedstat", tid), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, NULL) / 1e9 : 0;
}

/* A thread that yields loses the beat whenever another takes its CPU, and its next sample is mostly
 * one of the work after the wait. So the scheduler is asked for what the samples leave out. */
double hidden_take_waiting(Hidden *hidden, pid_t tid)
{
    const double all = poll_share(hidden->yields) >= YIELDING_SHARE ? read_cpu_time(tid) : 0;
    if (all == 0 || hidden->explained == 0) {
        hidden->explained = all;
        return 0;
    }
    const double waited = fmax(all - hidden->explained, 0);
    hidden->explained += waited;
    return waited;
}
