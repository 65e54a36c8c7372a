/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double share = code_share(c, METRIC_TIME_INTERPRETER);
    if (!(share > 0))
        return false;
    finding->weight = take_useful(c, share);
    finding->confidence =
        share >= limit(c, "instruction-overhead.sure") ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence = say(c, "%s of the working time is in an interpreter.", percent(share).text);
    finding->advice = "Move the inner loops into compiled code: operations on whole arrays, or a "
                      "compiler such as Numba or Cython. The language's own profiler finds them.";
    return true;
}

const Pattern instruction_overhead_pattern = {
    {"instruction-overhead", "The time goes into interpreting the program.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
