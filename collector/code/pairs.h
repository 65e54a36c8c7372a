/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How fast a loop's tracks move, from pairs of samples of one thread a short time apart.
 *
 * A track that starts over between the two samples gives a difference that is noise, and negative
 * half of the time. So a speed counts only if most pairs, whose gaps differ widely, agree on it. */
#pragma once

#include "collector/code/loop.h"

enum {
    PAIR_LONGEST = 1000000, /* nanoseconds; over longer gaps the thread may have been off its CPU */
    PAIR_SCALES = 4,
};

/* What happened between two samples, in iterations. */
typedef struct {
    int64_t time;       /* of the first */
    double nanoseconds; /* that the thread ran */
    double remaining;   /* the change in what remains; NAN without a counter */
    double in_kernel;   /* the share of the two samples */
    uint64_t contested; /* a bit for each track on which another thread was at the same place */
    double advances[LOOP_MAX_TRACKS];
} Pair;

/* The latest pairs: of all gaps, and of ever shorter ones. Starts as zeros. */
typedef struct {
    GArray *windows[PAIR_SCALES]; /* Pair */
    size_t added[PAIR_SCALES];
    bool was_steady;
} Pairs;

typedef struct {
    int lead;                       /* the fastest steady track; -1 if none is steady */
    double speeds[LOOP_MAX_TRACKS]; /* iterations a nanosecond; 0 for a track that is not steady */
    int64_t since; /* the time of the oldest pair that was judged; 0 if there are too few */
    bool repeats;  /* it often starts over within the longest gaps */

    /* Of the lead. An inner loop starts again for each row of its data. */
    double in_kernel;  /* the share of the time behind its speed */
    double row_speed;  /* the part of its speed that comes from moving to other rows */
    double pitch;      /* the distance of the rows, in iterations; 0 if unknown */
    bool changes_rows; /* in most pairs, or it has no counter to tell */
    bool contested;    /* in most pairs */
} Motion;

void pairs_add(Pairs *pairs, const Pair *pair);
void pairs_clear(Pairs *pairs);

/* Judges by the longest gaps that give a steady track. steps: of the tracks, in their units. */
Motion pairs_motion(Pairs *pairs, const int64_t *steps, int track_count);

/* True if a measured speed is the expected one, but for the usual scatter. */
bool speed_agrees(double measured, double expected);
