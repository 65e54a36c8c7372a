/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A pattern is one constant Pattern, one line in classify.c and one section of thresholds.conf. */
#pragma once

#include "common/units.h"
#include "report/analysis/figures.h"

/* The GPUs whose utilization is known. */
typedef struct {
    int idle, working;
    double busy; /* the mean utilization of the working ones; 0 without any */
} GpuActivity;

/* What a pattern looks at. Figures that are missing are NAN, and a comparison with NAN is false, so
 * a rule written as "evidence >= threshold" never fires without its evidence. */
typedef struct {
    const Analysis *analysis;
    const Course *course;
    const Measurement *measured;
    const Part *part;
    const Part *earlier; /* the busiest phase before this one; or NULL */
    bool last;           /* no phase follows */
    int cores;           /* that the job answers for: those allocated or, without Slurm, used */

    /* The shares of those cores' time that no pattern has explained yet. Patterns take from them
     * in the order of their table, so that nothing is blamed twice. */
    double idle, waiting, useful;
    double all_useful; /* useful, before any pattern took from it */

    GpuActivity gpus;
    bool gpus_explained; /* the time of those that are not idle */
} Case;

typedef enum {
    JUDGE_PHASE, /* each phase by itself */
    JUDGE_JOB,   /* once, on the whole job */
    JUDGE_NEVER, /* the classifier gives it when there is nothing else to say */
} Judge;

typedef struct {
    PatternInfo info;
    Judge judge;

    /* Fills in the finding's weight, confidence and text. The classifier drops a finding whose
     * weight is under the pattern's threshold "least", and then undoes what it took. */
    bool (*detect)(Case *c, Finding *finding);
} Pattern;

static inline double value(const Case *c, Metric metric)
{
    return part_value(c->part, metric);
}

static inline double limit(const Case *c, const char *name)
{
    return threshold(c->analysis->thresholds, name);
}

static inline double busy_cores(const Case *c)
{
    return value(c, METRIC_CPU_UTILIZATION) * c->course->cores;
}

static inline bool is_counted(const Case *c, Metric metric)
{
    return !isnan(value(c, metric)) && c->part->figures[metric].origin == ORIGIN_COUNTER;
}

/* A kind of sampled time as a share of the useful time. */
static inline double code_share(const Case *c, Metric metric)
{
    return MIN(1.0, value(c, metric) / value(c, METRIC_TIME_USEFUL));
}

static inline double vector_loop_share(const Case *c)
{
    return code_share(c, METRIC_TIME_VECTOR_128) + code_share(c, METRIC_TIME_VECTOR_256) +
           code_share(c, METRIC_TIME_VECTOR_512);
}

/* A figure with its unit, for a sentence. */
static inline Text shown(const Case *c, Metric metric)
{
    return quantity(value(c, metric), metric_info(metric)->unit);
}

#define say(c, ...) summary_printf((c)->analysis->summary, __VA_ARGS__)

/* Takes up to that share of the core-time, from waiting first and then from idle time. Returns what
 * it got. */
double take_lost(Case *c, double share);

/* Takes up to that share of the useful time. Returns what it got, as a share of the core-time. */
double take_useful(Case *c, double share);

/* The most that faster code could gain before it met the memory or flop roof; NAN if not known. */
double roofline_headroom(const Case *c);

/* Whether more cores, or better use of them, could not move data any faster. */
bool memory_is_saturated(const Case *c);

/* Whether the busy time is that of one thread at a time. */
bool works_on_one_core(const Case *c);

GpuActivity gpu_activity(const Case *c, Window window);

/* Whether the working GPUs have a kernel for most of the time. */
bool gpus_are_fed(const Case *c);

/* Takes the time of the GPUs that are not idle. Returns what it got, as a share of all GPUs'. */
double take_gpus(Case *c);

/* A share that the GPUs reach on average, for the time in which they have a kernel. */
double during_kernels(const Case *c, Metric share);

typedef struct {
    double share; /* during kernels; NAN if nothing is known */
    const char *name;
} GpuPipe;

GpuPipe busiest_gpu_pipe(const Case *c);

extern const Pattern bad_affinity_pattern, branch_misprediction_pattern, cache_bandwidth_pattern,
    compute_bound_pattern, core_bound_pattern, expensive_instructions_pattern, gpu_affinity_pattern,
    gpu_compute_pattern, gpu_idle_pattern, gpu_memory_bandwidth_pattern, gpu_underused_pattern,
    idle_pattern, instruction_overhead_pattern, io_bound_pattern, load_imbalance_pattern,
    memory_bandwidth_pattern, memory_growth_pattern, memory_latency_pattern,
    memory_overrequest_pattern, numa_placement_pattern, oversubscription_pattern,
    scalar_code_pattern, serial_pattern, stall_pattern, synchronization_pattern,
    time_overrequest_pattern, too_short_pattern, unclassified_pattern;
