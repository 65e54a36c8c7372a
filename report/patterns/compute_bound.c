/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

enum {
    DOUBLE_BITS = 64
};

/* The mean over the time in vector loops. */
static double used_bits(const Case *c)
{
    double time = 0, bits = 0;
    for (Metric metric = METRIC_TIME_VECTOR_128; metric <= METRIC_TIME_VECTOR_512; metric++) {
        time += value(c, metric);
        bits += value(c, metric) * (128 << (metric - METRIC_TIME_VECTOR_128));
    }
    return bits / time;
}

/* By how much wider vectors would raise the peak. The measured ceilings tell, since some
 * processors take two turns over their widest vectors. */
static double gain_from_width(const Case *c)
{
    const double lanes =
        c->part->ceilings[CEILING_FLOPS_DP] / c->part->ceilings[CEILING_FLOPS_SCALAR];
    const double gain = lanes * DOUBLE_BITS / used_bits(c);
    return gain >= limit(c, "compute-bound.least_gain") ? gain : 1;
}

static bool detect_by_rate(Case *c, Finding *finding)
{
    const double share = value(c, METRIC_FLOP_ROOF_SHARE);
    if (!(share >= limit(c, "compute-bound.roof_share")))
        return false;
    const bool sure = share >= limit(c, "compute-bound.sure_roof_share") &&
                      (is_counted(c, METRIC_FLOP_RATE) || code_share(c, METRIC_TIME_DENSE) >= 0.75);
    finding->weight = take_useful(c, 1);
    finding->confidence = sure ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c, "It computes at %s%s, %s of the %s that its cores can reach.",
            is_counted(c, METRIC_FLOP_RATE) ? "" : "an estimated ", shown(c, METRIC_FLOP_RATE).text,
            percent(share).text, quantity(part_flop_peak(c->part), "flop/s").text);
    return true;
}

static bool detect_by_loops(Case *c, Finding *finding)
{
    const double dense = code_share(c, METRIC_TIME_DENSE);
    const double reached = value(c, METRIC_FLOP_ROOF_SHARE) * gain_from_width(c) / dense;
    if (!(dense > 0) || reached < limit(c, "compute-bound.dense_roof_share"))
        return false;
    finding->weight = take_useful(c, dense);
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c, "%s of the working time is in loops packed with vector multiply-adds.",
            percent(dense).text);
    return true;
}

static bool detect(Case *c, Finding *finding)
{
    if (!detect_by_rate(c, finding) && !detect_by_loops(c, finding))
        return false;
    const double gain = fmin(gain_from_width(c), roofline_headroom(c));
    if (gain < limit(c, "compute-bound.least_gain")) {
        finding->advice =
            "The job uses the hardware well. It gets faster only with more cores, with "
            "single precision, or with an algorithm that needs fewer operations.";
        return true;
    }
    finding->speedup = gain;
    finding->advice =
        say(c,
            "Its vectors have %.0f bits, and these cores have wider ones. Use a build of "
            "the program, or of its numerical library, that was made for this processor.",
            exp2(round(log2(used_bits(c)))));
    return true;
}

const Pattern compute_bound_pattern = {
    {"compute-bound", "The job computes about as fast as its cores can.", KIND_LIMIT},
    JUDGE_PHASE,
    detect,
};
