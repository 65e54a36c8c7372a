/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double counted = MIN(1.0, value(c, METRIC_DIVIDE_CYCLES) / value(c, METRIC_CYCLES));
    /* Elementary functions leave the divider idle, so only samples see them. */
    const double share = fmax(counted, code_share(c, METRIC_TIME_DIVIDE));
    if (!(share > 0))
        return false;
    /* A divider that is busy for half of the cycles sets the pace of all of them. */
    finding->weight = take_useful(c, counted >= 0.5 ? 1 : share);
    finding->confidence = counted >= 0.5 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence = !(counted >= share) ? say(c,
                                                  "%s of the working time goes into divides, "
                                                  "square roots or functions like exp and sin.",
                                                  percent(share).text)
                                            : say(c, "The divider is busy in %s of all cycles.",
                                                  percent(share).text);
    finding->advice =
        "Multiply by a reciprocal that is worked out once, compare squares instead of "
        "roots, and take functions out of inner loops. With this flag the compiler does some of it "
        "and vectorizes the rest. It changes "
        "rounding, so check the results.";
    finding->paste = "-O3 -march=native -ffast-math";
    return true;
}

const Pattern expensive_instructions_pattern = {
    {"expensive-instructions", "Divides, roots or elementary functions hold the job up.",
     KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
