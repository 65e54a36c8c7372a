/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double share = value(c, METRIC_FLOP_ROOF_SHARE);
    const double dense = code_share(c, METRIC_TIME_DENSE);
    if (share >= limit(c, "compute-bound.roof_share")) {
        const bool sure = share >= limit(c, "compute-bound.sure_roof_share") &&
                          (is_counted(c, METRIC_FLOP_RATE) || dense >= 0.75);
        finding->weight = take_useful(c, 1);
        finding->confidence = sure ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
        finding->evidence = say(c, "It computes at %s%s, %s of the %s that its cores can reach.",
                                is_counted(c, METRIC_FLOP_RATE) ? "" : "an estimated ",
                                shown(c, METRIC_FLOP_RATE).text, percent(share).text,
                                quantity(part_flop_peak(c->part), "flop/s").text);
    } else if (dense > 0 && !(share < dense * limit(c, "compute-bound.roof_share"))) {
        finding->weight = take_useful(c, dense);
        finding->confidence = CONFIDENCE_MEDIUM;
        finding->evidence =
            say(c, "%s of the working time is in loops packed with vector multiply-adds.",
                percent(dense).text);
    } else {
        return false;
    }
    finding->advice = "The job uses the hardware well. It gets faster only with more cores, with "
                      "single precision, or with an algorithm that needs fewer operations.";
    return true;
}

const Pattern compute_bound_pattern = {
    {"compute-bound", "The job computes about as fast as its cores can.", KIND_LIMIT},
    JUDGE_PHASE,
    detect,
};
