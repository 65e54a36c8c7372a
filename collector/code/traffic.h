/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The bytes that a loop's streams move through a cache that cannot hold their arrays. */
#pragma once

#include "collector/code/loop.h"

typedef struct {
    double touched; /* new data */
    double moved;   /* loads, write-allocates and write-backs */
} Traffic;

/* speeds: of the tracks, in iterations per unit of time, which is then the result's unit too. A
 * track of speed 0 is left out. */
Traffic traffic_of_streams(const Loop *loop, const Position *position, const double *speeds,
                           double cache_size);
