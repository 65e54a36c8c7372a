/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/sample.h"

#include "report/analysis/figures.h"

static const Metric METRICS[TRAIT_COUNT] = {
    [TRAIT_FLOP_RATE] = METRIC_FLOP_RATE,
    [TRAIT_BANDWIDTH] = METRIC_MEMORY_BANDWIDTH,
    [TRAIT_INSTRUCTIONS] = METRIC_INSTRUCTIONS,
    [TRAIT_ENERGY] = METRIC_ENERGY,
    [TRAIT_UTILIZATION] = METRIC_CPU_UTILIZATION,
    [TRAIT_WAIT_SHARE] = METRIC_WAIT_SHARE,
    [TRAIT_THREADS] = METRIC_ACTIVE_THREADS,
    [TRAIT_RETIRING] = METRIC_TOPDOWN_RETIRING,
    [TRAIT_FRONTEND] = METRIC_TOPDOWN_FRONTEND,
    [TRAIT_SPECULATION] = METRIC_TOPDOWN_SPECULATION,
    [TRAIT_BACKEND] = METRIC_TOPDOWN_BACKEND,
    [TRAIT_CORE] = METRIC_TOPDOWN_CORE,
    [TRAIT_MEMORY] = METRIC_TOPDOWN_MEMORY,
    [TRAIT_OCCUPANCY] = METRIC_GPU_OCCUPANCY,
    [TRAIT_WARP_EFFICIENCY] = METRIC_GPU_WARP_EFFICIENCY,
    [TRAIT_GPU_PEAK_SHARE] = METRIC_GPU_MEMORY_PEAK_SHARE,
    [TRAIT_GPU_ROOF_SHARE] = METRIC_GPU_MEMORY_ROOF_SHARE,
};

static const double GPU_IN_USE = 0.1; /* of the time */

bool part_runs_on_gpus(const Part *part)
{
    return part->kernels_only || part_value(part, METRIC_GPU_UTILIZATION) >= GPU_IN_USE;
}

/* A running job's GPU flops are estimated from the activity of the pipes. */
static void take_gpu_figures(Sample *sample, const Part *part)
{
    double *values = sample->values;
    values[TRAIT_FLOP_RATE] = part_value(part, METRIC_GPU_FLOP_RATE);
    values[TRAIT_BANDWIDTH] = part_value(part, METRIC_GPU_BANDWIDTH);
    values[TRAIT_FLOP_PEAK] =
        values[TRAIT_FLOP_RATE] / part_value(part, METRIC_GPU_FLOP_ROOF_SHARE);
    values[TRAIT_MEMORY_ROOF] = part->gpu_ceilings[CEILING_MEMORY];
    values[TRAIT_WAIT_SHARE] = 1 - part_value(part, METRIC_GPU_UTILIZATION);
    values[TRAIT_UTILIZATION] = values[TRAIT_INSTRUCTIONS] = NAN;
    sample->origin = ORIGIN_SAMPLED;
}

Sample sample_of(const Part *part, const char *name)
{
    const bool has_flops = part_value(part, METRIC_FLOP_RATE) > 0;
    Sample sample = {
        .name = name,
        .verdict = part_verdict(part)->pattern,
        .origin = part->figures[has_flops ? METRIC_FLOP_RATE : METRIC_MEMORY_BANDWIDTH].origin,
        .values = {[TRAIT_SECONDS] = part->elapsed,
                   [TRAIT_FLOP_PEAK] = part_flop_peak(part),
                   [TRAIT_MEMORY_ROOF] = part->ceilings[CEILING_MEMORY]},
    };
    for (Trait trait = TRAIT_FLOP_RATE; trait < TRAIT_COUNT; trait++)
        sample.values[trait] = part_value(part, METRICS[trait]);
    if (part_runs_on_gpus(part) && !part->kernels_only)
        take_gpu_figures(&sample, part);
    return sample;
}

Sample sample_combine(const GPtrArray *repeats, Average *average)
{
    Sample combined = *(const Sample *)repeats->pdata[0];
    g_autofree double *values = g_new(double, repeats->len);
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++) {
        size_t count = 0;
        for (guint i = 0; i < repeats->len; i++) {
            const Sample *repeat = repeats->pdata[i];
            if (isfinite(repeat->values[trait]))
                values[count++] = repeat->values[trait];
        }
        combined.values[trait] = average(values, count);
    }
    return combined;
}

double sample_total(const Sample *sample, Trait rate)
{
    return sample->values[rate] > 0 ? sample->values[rate] * sample->values[TRAIT_SECONDS] : NAN;
}

bool sample_is_declared(const Sample *sample)
{
    return sample->origin == ORIGIN_DECLARED &&
           (sample->values[TRAIT_FLOP_RATE] > 0 || sample->values[TRAIT_BANDWIDTH] > 0);
}

double sample_intensity(const Sample *sample)
{
    return sample_total(sample, TRAIT_FLOP_RATE) / sample_total(sample, TRAIT_BANDWIDTH);
}

double sample_roof_share(const Sample *sample)
{
    const double *values = sample->values;
    return fmax(values[TRAIT_FLOP_RATE] / values[TRAIT_FLOP_PEAK],
                values[TRAIT_BANDWIDTH] / values[TRAIT_MEMORY_ROOF]);
}
