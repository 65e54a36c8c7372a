/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static double take(double *from, double wanted)
{
    const double got = CLAMP(wanted, 0, *from);
    *from -= got;
    return got;
}

double take_lost(Case *c, double share)
{
    const double waiting = take(&c->waiting, share);
    return waiting + take(&c->idle, share - waiting);
}

double take_useful(Case *c, double share)
{
    return take(&c->useful, share * c->all_useful);
}

double roofline_headroom(const Case *c)
{
    const double memory = value(c, METRIC_MEMORY_ROOF_SHARE);
    const double flops = value(c, METRIC_FLOP_ROOF_SHARE);
    return memory >= 0 && flops > 0 ? fmax(1 / fmax(memory, flops), 1) : NAN;
}

bool memory_is_saturated(const Case *c)
{
    return is_counted(c, METRIC_MEMORY_BANDWIDTH) &&
           value(c, METRIC_MEMORY_BANDWIDTH) / c->measured->roofs.allocated_memory >=
               limit(c, "memory-bandwidth.sure_roof_share");
}

bool works_on_one_core(const Case *c)
{
    const Balance *balance = &c->measured->balance;
    const double cores = c->all_useful * c->cores;
    if (!(cores >= limit(c, "serial.least_cores") && cores <= limit(c, "serial.most_cores")))
        return false;
    if (balance->top_share >= limit(c, "serial.top_share"))
        return true;
    /* One thread that moves between cores, or one short program after another. */
    return (balance->kind >= WORK_CORES || balance->top_work < cores / 2) &&
           !(value(c, METRIC_RUNQUEUE_WAIT) > cores / 2) &&
           !(value(c, METRIC_ACTIVE_THREADS) > limit(c, "serial.most_cores"));
}
