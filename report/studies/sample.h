/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The few figures of a job or a kernel that studies use. A summary is too large to keep a thousand
 * of. */
#pragma once

#include "report/analysis/summary.h"

typedef enum {
    TRAIT_SECONDS,
    TRAIT_FLOP_PEAK,
    TRAIT_MEMORY_ROOF,
    /* The rest are metrics. */
    TRAIT_FLOP_RATE,
    TRAIT_BANDWIDTH,
    TRAIT_INSTRUCTIONS,
    TRAIT_ENERGY,
    TRAIT_UTILIZATION,
    TRAIT_WAIT_SHARE,
    TRAIT_THREADS,
    TRAIT_RETIRING,
    TRAIT_FRONTEND,
    TRAIT_SPECULATION,
    TRAIT_BACKEND,
    TRAIT_CORE,
    TRAIT_MEMORY,
    TRAIT_OCCUPANCY,
    TRAIT_WARP_EFFICIENCY,
    TRAIT_GPU_PEAK_SHARE, /* of the theoretical bandwidth */
    TRAIT_GPU_ROOF_SHARE, /* of the measured one */
    TRAIT_COUNT
} Trait;

typedef struct {
    const char *name;
    const PatternInfo *verdict;
    Origin origin;              /* of its flop rate or, without one, of its bandwidth */
    double values[TRAIT_COUNT]; /* NAN where not known */
} Sample;

/* Whether its GPUs do the work, and its cores only drive them. */
bool part_runs_on_gpus(const Part *part);

/* The name is borrowed. Where GPUs do the work, the rates, ceilings and waiting are theirs. */
Sample sample_of(const Part *part, const char *name);

/* Makes one of several values, which it may reorder. NAN if there are none. */
typedef double Average(double *values, size_t count);

/* One sample for repeats (const Sample *), of which there is at least one. Each trait is the
 * average of those that have it. */
Sample sample_combine(const GPtrArray *repeats, Average *average);

/* The total of a rate over the sample's time; NAN unless it is positive. */
double sample_total(const Sample *sample, Trait rate);

/* Whether it has flops or bytes that the program states, and that no cache changes. */
bool sample_is_declared(const Sample *sample);

double sample_intensity(const Sample *sample);

/* Its speed as a share of what the roofline allows at its intensity. */
double sample_roof_share(const Sample *sample);
