/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Follows threads through their loops, and turns the time spent there into kinds and rates. */
#pragma once

#include "collector/code/tally.h"

#include <hwloc.h>

typedef struct loop_times LoopTimes;

/* A thread's part. Starts as zeros. */
typedef struct {
    Pace *pace;     /* of the last innermost loop that it was seen in */
    Visit visit;    /* there */
    bool is_inside; /* its last sample was that visit */
} Trail;

/* The caches are those of the given CPUs. interrupt: as in TimerFacts. */
LoopTimes *loop_times_new(hwloc_topology_t topology, hwloc_const_bitmap_t cpus, double interrupt);
void loop_times_free(LoopTimes *times);

/* For each sample of a thread. pace: of the loop around the sample's place, or NULL. */
void loop_times_count(LoopTimes *times, Trail *trail, const Event *sample, Pace *pace,
                      uint64_t place, LoopTime time);

void trail_clear(Trail *trail);

/* Adds the time since the last call to the tally, by what is known of each loop now. */
void loop_times_settle(LoopTimes *times, Tally *tally);
