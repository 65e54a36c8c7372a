/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/spread.h"

#include <math.h>

/* A running thread's time is brought up to date at the kernel's ticks, so an interval can show up
 * to a tick more than it held. */
static const double LONGEST_TICK = 0.01;

/* Returns the seconds that found no room. */
static double fill(double *placed, hwloc_const_bitmap_t cpus, double seconds, double interval)
{
    double room = 0;
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        room += fdim(interval, placed[cpu]);
    if (room == 0)
        return seconds;
    const double share = fmin(seconds / room, 1);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        placed[cpu] += share * fdim(interval, placed[cpu]);
    return fdim(seconds, room);
}

void spread_cpu_time(double *placed, int count, double total, double interval,
                     hwloc_const_bitmap_t likely, hwloc_const_bitmap_t allowed)
{
    double lacking = total;
    for (int cpu = 0; cpu < count; cpu++) {
        placed[cpu] = fmin(placed[cpu], interval + LONGEST_TICK);
        lacking -= placed[cpu];
    }
    if (lacking > 0)
        lacking = fill(placed, likely, lacking, interval);
    if (lacking > LONGEST_TICK)
        fill(placed, allowed, lacking, interval);
}
