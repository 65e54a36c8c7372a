/* SPDX-License-Identifier: GPL-3.0-or-later */
/* CPU time by CPU. The kernel tells only where a live thread ran last, so this is exact for bound
 * threads and an estimate for the rest. */
#pragma once

#include <hwloc.h>

/* placed has the seconds of each of count CPUs by that rule. This cuts them to what the interval
 * holds, and shares out what is then lacking of the total: over the likely CPUs first and then the
 * allowed ones, in proportion to the room on each. Both sets must lie below count. */
void spread_cpu_time(double *placed, int count, double total, double interval,
                     hwloc_const_bitmap_t likely, hwloc_const_bitmap_t allowed);
