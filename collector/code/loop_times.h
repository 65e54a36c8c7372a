/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Follows threads through their loops, and turns the time spent there into kinds and rates. */
#pragma once

#include "collector/code/tally.h"
#include "collector/source.h"

typedef struct loop_times LoopTimes;

/* A thread's part. Starts as zeros. */
typedef struct {
    Pace *pace;     /* of the last innermost loop that it was seen in */
    Visit visit;    /* there */
    bool is_inside; /* its last sample was that visit */
} Trail;

/* interrupt: as in TimerFacts. */
LoopTimes *loop_times_new(const Step *step, double interrupt);
void loop_times_free(LoopTimes *times);

/* For each sample of a thread. pace: of the loop around the sample's place, or NULL. */
void loop_times_count(LoopTimes *times, Trail *trail, const Event *sample, Pace *pace,
                      uint64_t place, LoopTime time);

void trail_clear(Trail *trail);

/* Takes amounts for a row of the record, which may be an earlier one. */
typedef void TallyHandler(const Tally *tally, size_t row, void *data);

/* Hands over the time since the last call for the given row, by what is known of each loop now.
 * It takes some samples to know a loop, so it also hands over corrections for earlier rows. */
void loop_times_settle(LoopTimes *times, size_t row, TallyHandler *handler, void *data);
