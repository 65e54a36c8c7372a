/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A roofline scaling trajectory (Ibrahim, Williams and Oliker, 2018): one workload or kernel in
 * order of concurrency, with what each step gained and why. */
#pragma once

#include "report/analysis/thresholds.h"
#include "report/studies/trials.h"

typedef enum {
    SHAPE_IDEAL,
    SHAPE_GAINING_CACHE,
    SHAPE_SATURATING,
    SHAPE_LOSING_LOCALITY,
    SHAPE_LOSING_OCCUPANCY,
    SHAPE_DIVERGING, /* poor warp efficiency */
    SHAPE_SYNCHRONIZATION,
    SHAPE_SERIAL,
    SHAPE_UNEXPLAINED,
    SHAPE_FALLING,
    SHAPE_COUNT
} Shape;

typedef enum {
    MODE_STRONG,  /* the work stays the same */
    MODE_WEAK,    /* it grows with the concurrency */
    MODE_MIXED,   /* it changes in another way */
    MODE_ASSUMED, /* it is not known, and taken to stay the same */
} Mode;

/* The runs at one concurrency. */
typedef struct {
    double concurrency;
    const Trial *trial; /* the first */
    int runs;
    Sample sample; /* their medians */
    double spread; /* the range of their times over the median; NAN for one run */

    /* trajectory_judge() sets the rest. */
    double work; /* these three are relative to the first stage */
    double speedup;
    double efficiency;
    /* Of the step from the stage before, which the first stage lacks. */
    double gain, locality_factor, bandwidth_factor; /* the first is the product of the others */
    Shape shape;
    guint reference; /* the stage that it was held against to find the shape */
} Stage;

typedef struct {
    const char *name; /* of a kernel; NULL for the whole workload */
    GArray *stages;   /* Stage: at least two, by concurrency */

    /* The hardware stays the same and the problem changes, so no gain is due. */
    bool same_hardware;

    /* trajectory_judge() sets the rest. */
    Mode mode;
    Shape shape;            /* the one that costs most */
    const Stage *efficient; /* the largest with a good efficiency */
    const Stage *limit;     /* more concurrency than this is wasted */
    const Stage *filled;    /* more than this in a NUMA domain is wasted; NULL if not seen */
    const Stage *frugal;    /* the least energy for its work; NULL unless all are known */
} Trajectory;

/* With weak set, work that is not known is taken to grow with the concurrency. */
void trajectory_judge(Trajectory *trajectory, bool weak, const Thresholds *thresholds);

static inline Stage *trajectory_stage(const Trajectory *trajectory, guint index)
{
    return &g_array_index(trajectory->stages, Stage, index);
}

static inline const Stage *trajectory_last(const Trajectory *trajectory)
{
    return trajectory_stage(trajectory, trajectory->stages->len - 1);
}

static inline double stage_value(const Stage *stage, Trait trait)
{
    return stage->sample.values[trait];
}

/* By what factor a trait changes between two stages; NAN unless both are positive. */
static inline double stage_ratio(const Stage *from, const Stage *to, Trait trait)
{
    const double before = stage_value(from, trait), after = stage_value(to, trait);
    return before > 0 && after > 0 ? after / before : NAN;
}

/* By what factor the instructions for a unit of work change. */
static inline double stage_inflation(const Stage *from, const Stage *to)
{
    return stage_ratio(from, to, TRAIT_INSTRUCTIONS) * from->speedup / to->speedup;
}

static inline bool stage_is_in_one_domain(const Stage *stage)
{
    return stage->trial->nodes == 1 && !trial_is_on_gpus(stage->trial) &&
           stage->concurrency <= stage->trial->domain_cores;
}

/* For as much work as the first stage did; NAN if it is not known. */
static inline double stage_energy(const Stage *stage)
{
    return stage_value(stage, TRAIT_ENERGY) > 0 ? stage_value(stage, TRAIT_ENERGY) / stage->work
                                                : NAN;
}

static inline bool shape_is_good(Shape shape)
{
    return shape <= SHAPE_GAINING_CACHE;
}
