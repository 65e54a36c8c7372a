/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/tally.h"

#include <math.h>

/* A recent core, roughly: what it does in a cycle, and the cycles that things take. */
#define INSTRUCTIONS_PER_CYCLE 3.0
#define SLOWEST_CYCLE 0.6e-9
#define ARITHMETIC_LATENCY 4
#define INSTRUCTIONS_PER_MISS 100

static const Metric width_times[WIDTH_COUNT] = {METRIC_TIME_SCALAR, METRIC_TIME_VECTOR_128,
                                                METRIC_TIME_VECTOR_256, METRIC_TIME_VECTOR_512};
static const Metric width_flops[WIDTH_COUNT] = {METRIC_FLOP_RATE_SCALAR, METRIC_FLOP_RATE_128,
                                                METRIC_FLOP_RATE_256, METRIC_FLOP_RATE_512};

const Metric time_metrics[] = {
    METRIC_TIME_OWN,    METRIC_TIME_NUMERIC, METRIC_TIME_INTERPRETER,
    METRIC_TIME_MPI,    METRIC_TIME_OPENMP,  METRIC_TIME_GPU_DRIVER,
    METRIC_TIME_KERNEL, METRIC_TIME_SAMPLED, METRIC_TIME_WAITING,
    METRIC_TIME_USEFUL, METRIC_COUNT,
};
const Metric loop_metrics[] = {
    METRIC_TIME_SCALAR,   METRIC_TIME_VECTOR_128,   METRIC_TIME_VECTOR_256, METRIC_TIME_VECTOR_512,
    METRIC_TIME_DIVIDE,   METRIC_TIME_GATHER,       METRIC_TIME_CHASE,      METRIC_TIME_DENSE,
    METRIC_TIME_STREAM,   METRIC_TIME_CACHE_STREAM, METRIC_TIME_RATED,      METRIC_FLOP_RATE,
    METRIC_FLOP_RATE_SP,  METRIC_FLOP_RATE_SCALAR,  METRIC_FLOP_RATE_128,   METRIC_FLOP_RATE_256,
    METRIC_FLOP_RATE_512, METRIC_MEMORY_BANDWIDTH,  METRIC_TIME_NO_FLOPS,   METRIC_COUNT,
};

static bool is_floating_point(const Mix *mix)
{
    return sum_of_widths(mix->arithmetic) >= 0.1 * mix->instructions;
}

static Width usual_width(const Mix *mix)
{
    Width usual = WIDTH_SCALAR;
    for (Width width = WIDTH_128; width < WIDTH_COUNT; width++) {
        if (mix->arithmetic[width] >= mix->arithmetic[usual])
            usual = width;
    }
    return usual;
}

static bool is_held_by_divides(const Mix *mix, const Estimate *estimate)
{
    if (mix->calls || mix->divide_cycles < mix->instructions / INSTRUCTIONS_PER_CYCLE)
        return false;
    return estimate->home != HOME_MEMORY ||
           estimate->iterations * mix->divide_cycles * SLOWEST_CYCLE >= 1;
}

static bool is_held_by_latency(const Loop *loop, const Estimate *estimate)
{
    const double misses = estimate->chases_far ? loop->chased_loads
                          : estimate->scatters ? (int)loop->probes->len
                                               : estimate->far_strides;
    return !loop->mix.calls && misses * INSTRUCTIONS_PER_MISS >= loop->mix.instructions;
}

/* Mostly vector arithmetic, with multiplies, few accesses, and enough of it independent. */
static bool is_dense(const Mix *mix)
{
    const double packed = sum_of_widths(mix->arithmetic) - mix->arithmetic[WIDTH_SCALAR];
    return packed >= 0.4 * mix->instructions && mix->multiplies >= 0.4 * packed &&
           mix->loads + 2 * mix->stores < packed && mix->chain * ARITHMETIC_LATENCY <= packed &&
           !mix->calls;
}

static void add_kinds(double *amounts, const Loop *loop, const Estimate *estimate, double seconds)
{
    const Mix *mix = &loop->mix;
    const bool is_regular = !estimate->scatters && estimate->far_strides == 0;
    const bool streams = estimate->home == HOME_MEMORY && is_regular;
    const bool divides = is_held_by_divides(mix, estimate);
    const bool dense = is_dense(mix) && !streams && !divides;
    const bool is_cached = estimate->home == HOME_CACHE || estimate->home == HOME_BORDER;
    const bool streams_in_cache =
        is_cached && is_regular && !dense && !divides && loop->wide >= 0.2 * mix->instructions;
    amounts[width_times[usual_width(mix)]] += is_floating_point(mix) ? seconds : 0;
    amounts[METRIC_TIME_DIVIDE] += divides ? seconds : 0;
    amounts[METRIC_TIME_GATHER] += loop->gathers ? seconds : 0;
    amounts[METRIC_TIME_CHASE] += is_held_by_latency(loop, estimate) && !dense ? seconds : 0;
    amounts[METRIC_TIME_DENSE] += dense ? seconds : 0;
    amounts[METRIC_TIME_STREAM] += streams ? seconds : 0;
    amounts[METRIC_TIME_CACHE_STREAM] += streams_in_cache ? seconds : 0;
}

void tally_loop(Tally *tally, const Loop *loop, const Estimate *estimate, LoopTime time)
{
    double *amounts = tally->amounts;
    add_kinds(amounts, loop, estimate, time.user);
    if (estimate->iterations == 0) {
        const bool may_compute = loop->mix.calls || sum_of_widths(loop->mix.arithmetic) > 0;
        amounts[METRIC_TIME_NO_FLOPS] += may_compute ? 0 : time.user;
        return;
    }
    /* Page faults beyond those that the rate includes, as on first touch, bring no work. */
    const double included = estimate->in_kernel / fmax(1 - estimate->in_kernel, 0.1);
    const double seconds = time.user * (1 + fmin(time.kernel / time.user, included));
    const double iterations = seconds * estimate->iterations;
    amounts[METRIC_TIME_RATED] += time.user;
    amounts[METRIC_MEMORY_BANDWIDTH] += seconds * estimate->bandwidth;
    amounts[METRIC_FLOP_RATE] += iterations * sum_of_widths(loop->mix.flops);
    amounts[METRIC_FLOP_RATE_SP] += iterations * loop->mix.single_flops;
    for (Width width = 0; width < WIDTH_COUNT; width++)
        amounts[width_flops[width]] += iterations * loop->mix.flops[width];
}
