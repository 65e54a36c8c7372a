/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double counted = value(c, METRIC_DIVIDE_CYCLES) / value(c, METRIC_CYCLES);
    const double share = isnan(counted) ? code_share(c, METRIC_TIME_DIVIDE) : fmin(counted, 1);
    if (!(share > 0))
        return false;
    /* A divider that is busy for half of the cycles sets the pace of all of them. */
    finding->weight = take_useful(c, counted >= 0.5 ? 1 : share);
    finding->confidence = counted >= 0.5 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence =
        isnan(counted)
            ? say(c, "%s of the working time is in loops held up by divides or square roots.",
                  percent(share).text)
            : say(c, "The divider is busy in %s of all cycles.", percent(share).text);
    finding->advice =
        "Multiply by a reciprocal that is worked out once, compare squares instead of "
        "roots, or let the compiler do so and vectorize the rest. That flag changes "
        "rounding, so check the results.";
    finding->paste = "-O3 -march=native -ffast-math";
    return true;
}

const Pattern expensive_instructions_pattern = {
    {"expensive-instructions", "Divides and square roots hold the job up.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
