/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/trajectory.h"

#include <string.h>

static double growth(const Stage *from, const Stage *to)
{
    return to->concurrency / from->concurrency;
}

/* What a gain amounts to for each doubling of the concurrency. */
static double per_doubling(const Stage *from, const Stage *to, double gain)
{
    return pow(gain, 1 / log2(growth(from, to)));
}

static double work_ratio(const Stage *from, const Stage *to, Trait rate)
{
    return sample_total(&to->sample, rate) / sample_total(&from->sample, rate);
}

/* Halos and estimates make the same problem's work differ somewhat, and more so over a long step.
 */
static bool is_near(double ratio, double expected, double step, const Thresholds *thresholds)
{
    return fabs(log(ratio / expected)) <=
           log(threshold(thresholds, "scaling.same_work")) * (1 + log2(step)) / 2;
}

static Mode mode_by(const Trajectory *trajectory, Trait rate, const Thresholds *thresholds)
{
    bool same = true, grows = true;
    for (guint i = 1; i < trajectory->stages->len; i++) {
        const Stage *to = trajectory_stage(trajectory, i), *from = to - 1;
        const double ratio = work_ratio(from, to, rate), step = growth(from, to);
        if (isnan(ratio))
            return MODE_ASSUMED;
        same &= is_near(ratio, 1, step, thresholds);
        grows &= is_near(ratio, step, step, thresholds);
    }
    /* Short steps fit both, so the ends decide. */
    const Stage *first = trajectory_stage(trajectory, 0), *last = trajectory_last(trajectory);
    if (grows && work_ratio(first, last, rate) > sqrt(growth(first, last)))
        return MODE_WEAK;
    return same ? MODE_STRONG : MODE_MIXED;
}

/* Flops measure the work. Traffic changes with locality too, so it can only show weak scaling. */
static void measure_work(Trajectory *trajectory, bool weak, const Thresholds *thresholds)
{
    Trait rate = TRAIT_FLOP_RATE;
    Mode mode = mode_by(trajectory, rate, thresholds);
    if (mode == MODE_ASSUMED && mode_by(trajectory, TRAIT_BANDWIDTH, thresholds) == MODE_WEAK) {
        rate = TRAIT_BANDWIDTH;
        mode = MODE_WEAK;
    }
    trajectory_stage(trajectory, 0)->work = 1;
    for (guint i = 1; i < trajectory->stages->len; i++) {
        Stage *to = trajectory_stage(trajectory, i);
        const Stage *from = to - 1;
        double ratio = work_ratio(from, to, rate);
        if (mode == MODE_ASSUMED)
            ratio = weak ? growth(from, to) : 1;
        else if (mode != MODE_WEAK && is_near(ratio, 1, growth(from, to), thresholds))
            ratio = 1;
        to->work = from->work * ratio;
    }
    trajectory->mode = mode == MODE_ASSUMED && weak ? MODE_WEAK : mode;
}

static void measure_gains(const Trajectory *trajectory)
{
    const Stage *first = trajectory_stage(trajectory, 0);
    for (guint i = 0; i < trajectory->stages->len; i++) {
        Stage *stage = trajectory_stage(trajectory, i);
        stage->speedup = stage->work / stage_ratio(first, stage, TRAIT_SECONDS);
        stage->efficiency = stage->speedup / (trajectory->same_hardware ? 1 : growth(first, stage));
        stage->gain = i > 0 ? stage->speedup / stage[-1].speedup : NAN;
        stage->bandwidth_factor = i > 0 ? stage_ratio(stage - 1, stage, TRAIT_BANDWIDTH) : NAN;
        stage->locality_factor = stage->gain / stage->bandwidth_factor;
    }
}

/* Noise hides the slope of a short step, and a stage that fell makes any next one look good. So a
 * stage is held against the nearest sound one that is clearly smaller. */
static guint find_reference(const Trajectory *trajectory, guint index, const Thresholds *thresholds)
{
    const double least_step = threshold(thresholds, "scaling.least_step");
    const Stage *stage = trajectory_stage(trajectory, index);
    while (--index > 0 && !trajectory->same_hardware) {
        const Stage *other = trajectory_stage(trajectory, index);
        if (other->shape != SHAPE_FALLING && growth(other, stage) >= least_step)
            break;
    }
    return index;
}

/* Whether a factor below 1 accounts for at least half of the loss of efficiency. */
static bool explains(double factor, double efficiency)
{
    return factor <= sqrt(efficiency);
}

static bool has_verdict(const Stage *stage, const char *pattern)
{
    return strcmp(stage->sample.verdict->name, pattern) == 0;
}

/* Without a ceiling: cores ask for more than latency could explain, and still get half of that. */
static bool is_at_memory_roof(const Trajectory *trajectory, const Stage *stage,
                              const Thresholds *thresholds)
{
    const double bandwidth = stage_value(stage, TRAIT_BANDWIDTH);
    const double share = bandwidth / stage_value(stage, TRAIT_MEMORY_ROOF);
    if (has_verdict(stage, "memory-bandwidth") || has_verdict(stage, "gpu-memory-bandwidth"))
        return true;
    if (!isnan(share) || trial_is_on_gpus(stage->trial))
        return share >= threshold(thresholds, "scaling.roof_share");
    const Stage *first = trajectory_stage(trajectory, 0);
    const double hungry = threshold(thresholds, "memory-bandwidth.bytes_a_core");
    return stage_value(first, TRAIT_BANDWIDTH) / first->trial->cores >= hungry &&
           bandwidth / stage->trial->cores >= hungry / 2;
}

/* The factor by which the useful share of the cores' time changes. Cores that spin in a wait
 * execute instructions, which shows where there are no code samples. */
static double useful_ratio(const Stage *from, const Stage *to)
{
    const double working =
        (1 - stage_value(to, TRAIT_WAIT_SHARE)) / (1 - stage_value(from, TRAIT_WAIT_SHARE));
    const double inflation = stage_inflation(from, to);
    return !isnan(working) ? working : !isnan(inflation) ? 1 / inflation : 1;
}

/* NAN for declared bytes, which say nothing of the caches. */
static double locality_between(const Stage *from, const Stage *to)
{
    if (sample_is_declared(&to->sample))
        return NAN;
    return to->speedup / from->speedup / stage_ratio(from, to, TRAIT_BANDWIDTH);
}

/* Of a GPU's three reasons the one that changed most, if it explains the loss. */
static Shape find_gpu_cause(const Stage *from, const Stage *to, Shape otherwise)
{
    const double occupancy = stage_ratio(from, to, TRAIT_OCCUPANCY);
    const double warps = stage_ratio(from, to, TRAIT_WARP_EFFICIENCY);
    const double least = fmin(fmin(occupancy, warps), locality_between(from, to));
    if (!explains(least, to->efficiency / from->efficiency))
        return otherwise;
    return least == occupancy ? SHAPE_LOSING_OCCUPANCY
           : least == warps   ? SHAPE_DIVERGING
                              : SHAPE_LOSING_LOCALITY;
}

static Shape find_cause(const Trajectory *trajectory, const Stage *from, const Stage *to,
                        const Thresholds *thresholds)
{
    const double efficiency = to->efficiency / from->efficiency;
    const double busy = stage_ratio(from, to, TRAIT_UTILIZATION) * to->trial->cores /
                        from->trial->cores / growth(from, to);
    const double useful = fmin(busy, 1) * useful_ratio(from, to);
    const bool at_roof = is_at_memory_roof(trajectory, to, thresholds);
    if (has_verdict(to, "serial") && to->concurrency == to->trial->cores)
        return SHAPE_SERIAL;
    if (explains(useful, efficiency))
        return explains(busy, efficiency) && !has_verdict(to, "load-imbalance")
                   ? SHAPE_SERIAL
                   : SHAPE_SYNCHRONIZATION;
    if (trial_is_on_gpus(to->trial))
        return find_gpu_cause(from, to, at_roof ? SHAPE_SATURATING : SHAPE_UNEXPLAINED);
    if (explains(locality_between(from, to), efficiency))
        return SHAPE_LOSING_LOCALITY;
    if (at_roof)
        return SHAPE_SATURATING;
    /* With nothing else to blame, a quarter of the loss will do. */
    return to->sample.verdict->kind == KIND_PARALLEL || explains(useful, sqrt(efficiency))
               ? SHAPE_SYNCHRONIZATION
               : SHAPE_UNEXPLAINED;
}

static Shape find_shape(const Trajectory *trajectory, const Stage *stage,
                        const Thresholds *thresholds)
{
    const Stage *from = trajectory_stage(trajectory, stage->reference);
    const double efficiency = stage->efficiency / from->efficiency;
    const double noise =
        fmax(threshold(thresholds, "scaling.noise"), fmax(stage->spread, stage[-1].spread) / 2);
    if (stage->gain < 1 - noise)
        return stage->trial->kernels_only ? find_gpu_cause(stage - 1, stage, SHAPE_FALLING)
                                          : SHAPE_FALLING;
    if (efficiency > 1 + noise && locality_between(from, stage) > 1 + 2 * noise)
        return SHAPE_GAINING_CACHE;
    if (trajectory->same_hardware || efficiency > 1 - noise ||
        per_doubling(from, stage, efficiency) >= threshold(thresholds, "scaling.ideal"))
        return SHAPE_IDEAL;
    return find_cause(trajectory, from, stage, thresholds);
}

static Shape costliest_shape(const Trajectory *trajectory)
{
    double losses[SHAPE_COUNT] = {0};
    Shape worst = SHAPE_IDEAL;
    for (guint i = 1; i < trajectory->stages->len; i++) {
        const Stage *stage = trajectory_stage(trajectory, i);
        losses[stage->shape] += log(stage[-1].efficiency / stage->efficiency);
    }
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        if (!shape_is_good(shape) && losses[shape] > (shape_is_good(worst) ? 0 : losses[worst]))
            worst = shape;
    }
    return worst == SHAPE_IDEAL && losses[SHAPE_GAINING_CACHE] < 0 ? SHAPE_GAINING_CACHE : worst;
}

static void recommend(Trajectory *trajectory, const Thresholds *thresholds)
{
    const Stage *first = trajectory_stage(trajectory, 0), *fastest = first;
    bool energy_known = !isnan(stage_energy(first));
    trajectory->efficient = trajectory->limit = trajectory->frugal = first;
    for (const Stage *stage = first + 1; stage <= trajectory_last(trajectory); stage++) {
        const Stage *from = trajectory_stage(trajectory, stage->reference);
        const double least = 1 + threshold(thresholds, "scaling.least_gain");
        if (per_doubling(from, stage, stage->speedup / from->speedup) >= least &&
            per_doubling(fastest, stage, stage->speedup / fastest->speedup) >= least) {
            trajectory->limit = stage;
            if (stage->efficiency >= threshold(thresholds, "scaling.efficient"))
                trajectory->efficient = stage;
        }
        if (stage_is_in_one_domain(stage)) {
            const bool wasted = stage->shape == SHAPE_SATURATING && trajectory->limit < stage;
            trajectory->filled = wasted ? trajectory->limit : NULL;
        }
        if (stage->speedup > fastest->speedup)
            fastest = stage;
        energy_known &= !isnan(stage_energy(stage));
        if (stage_energy(stage) < stage_energy(trajectory->frugal))
            trajectory->frugal = stage;
    }
    if (!energy_known)
        trajectory->frugal = NULL;
}

void trajectory_judge(Trajectory *trajectory, bool weak, const Thresholds *thresholds)
{
    measure_work(trajectory, weak, thresholds);
    measure_gains(trajectory);
    for (guint i = 1; i < trajectory->stages->len; i++) {
        Stage *stage = trajectory_stage(trajectory, i);
        stage->reference = find_reference(trajectory, i, thresholds);
        stage->shape = find_shape(trajectory, stage, thresholds);
    }
    trajectory->shape = costliest_shape(trajectory);
    /* Such a trajectory has a good slope, but is low from its first point on. */
    if (shape_is_good(trajectory->shape) &&
        stage_value(trajectory_last(trajectory), TRAIT_WARP_EFFICIENCY) <
            threshold(thresholds, "scaling.warp_efficiency"))
        trajectory->shape = SHAPE_DIVERGING;
    recommend(trajectory, thresholds);
}
