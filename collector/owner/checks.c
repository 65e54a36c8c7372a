/* SPDX-License-Identifier: GPL-3.0-or-later */
/* LIKWID reports success whatever the registers hold, so every count is held against physics. */
#include "collector/owner/slice.h"

static const double MAX_CLOCK = 7e9;
static const double MAX_INSTRUCTIONS_PER_CYCLE = 16;
static const double MAX_EVENTS_PER_CYCLE = 128;
static const double MAX_SOCKET_POWER = 2000;
/* The counters of a CPU do not start and stop at one instant, nor is a slice's length exact. */
static const double TOLERANCE = 1.25;
static const double SKEW_CYCLES = 1e7;
/* Energy is counted in steps of a millisecond. */
static const double MIN_SECONDS = 0.03;
static const double MAX_BLUR = 0.15;

double sums_amount(const GPtrArray *sums, Metric metric, const Events *events, const double *counts)
{
    double amount = 0;
    bool found = false;
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = sums->pdata[i];
        if (sum->metric == metric) {
            amount += sum_evaluate(sum, events->events, counts, events->count);
            found = true;
        }
    }
    return found ? amount : NAN;
}

/* Comparisons with NAN are false, so what was not counted passes. */
static bool cpu_is_plausible(const Slice *slice, const EventSet *set, const GPtrArray *sums,
                             const Events *events, const double *counts)
{
    const double cycles = sums_amount(sums, METRIC_CYCLES, events, counts);
    if (cycles > MAX_CLOCK * slice->seconds)
        return false;
    const double limit = (isnan(cycles) ? MAX_CLOCK * slice->seconds : cycles) + SKEW_CYCLES;
    for (size_t i = 0; i < events->count; i++)
        if (events->events[i] && (counts[i] < 0 || counts[i] > MAX_EVENTS_PER_CYCLE * limit))
            return false;
    return !(sums_amount(sums, METRIC_INSTRUCTIONS, events, counts) >
                 MAX_INSTRUCTIONS_PER_CYCLE * limit ||
             sums_amount(sums, METRIC_FLOP_RATE, events, counts) >
                 TOLERANCE * set->flops_per_cycle * limit);
}

bool slice_check(Slice *slice, const EventSet *set, cpu_set_t busy)
{
    const Events events = group_events(&slice->group, false);
    g_autoptr(GPtrArray) sums = eventset_sums(set, events.events, events.count);
    bool counting = true;
    slice->is_vague = slice->seconds < MIN_SECONDS || slice->blur > MAX_BLUR * slice->seconds;
    CPU_ZERO(&slice->implausible);
    FOR_EACH_CPU(cpu, &slice->cpus)
    {
        const double *counts = slice->counts[cpu];
        if (!cpu_is_plausible(slice, set, sums, &events, counts))
            CPU_SET(cpu, &slice->implausible);
        if (CPU_ISSET(cpu, &busy) && sums_amount(sums, METRIC_CYCLES, &events, counts) == 0)
            counting = false;
    }
    return counting;
}

bool socket_rate_is_plausible(const EventSet *set, Metric metric, double rate, double share)
{
    const bool is_power = metric_info(metric)->owner == OWNER_DEVICE;
    return rate >= 0 &&
           rate <= (is_power ? MAX_SOCKET_POWER : TOLERANCE * share * set->socket_bandwidth);
}
