/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect_by_counts(Case *c, Finding *finding)
{
    const double vector_share = value(c, METRIC_VECTOR_SHARE);
    const double flops = value(c, METRIC_FLOP_RATE);
    /* A program that hardly computes with floating point has nothing to gain. */
    if (!is_counted(c, METRIC_VECTOR_SHARE) ||
        vector_share > limit(c, "scalar-code.vector_share") ||
        !(flops / value(c, METRIC_INSTRUCTIONS) >= limit(c, "scalar-code.flops_an_instruction") ||
          flops / c->part->ceilings[CEILING_FLOPS_SCALAR] >= limit(c, "scalar-code.roof_share")))
        return false;
    finding->weight = take_useful(c, 1);
    finding->confidence = isnan(roofline_headroom(c)) ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
    finding->evidence = say(c, "Only %s of its %s are in vector instructions.",
                            percent(vector_share).text, shown(c, METRIC_FLOP_RATE).text);
    return true;
}

static bool detect_by_loops(Case *c, Finding *finding)
{
    const double share = code_share(c, METRIC_TIME_SCALAR);
    if (!(share > 0))
        return false;
    finding->weight = take_useful(c, share);
    finding->confidence = share >= limit(c, "scalar-code.sure") && !isnan(roofline_headroom(c))
                              ? CONFIDENCE_HIGH
                              : CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c, "%s of the working time is in loops that compute one number at a time.",
            percent(share).text);
    return true;
}

static bool detect(Case *c, Finding *finding)
{
    const double headroom = roofline_headroom(c);
    if (headroom < limit(c, "scalar-code.least_gain") ||
        (!detect_by_counts(c, finding) && !detect_by_loops(c, finding)))
        return false;
    const double lanes =
        c->part->ceilings[CEILING_FLOPS_DP] / c->part->ceilings[CEILING_FLOPS_SCALAR];
    finding->speedup = lanes < headroom ? lanes : headroom;
    finding->advice = "Compile for this processor, on a compute node, and read why loops were not "
                      "vectorized (gcc: -fopt-info-vec-missed). Sums need \"#pragma omp simd "
                      "reduction\"; pointers may need \"restrict\".";
    finding->paste = "-O3 -march=native -fopenmp-simd";
    return true;
}

const Pattern scalar_code_pattern = {
    {"scalar-code", "The job leaves the cores' vector units unused.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
