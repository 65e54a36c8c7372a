/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double by_misses = value(c, METRIC_BRANCH_MISSES) *
                             limit(c, "branch-misprediction.cycles_a_miss") /
                             value(c, METRIC_CYCLES);
    const double by_slots = value(c, METRIC_TOPDOWN_SPECULATION);
    const double share = fmin(fmax(by_misses, by_slots), 1);
    const double least = limit(c, "branch-misprediction.lost_share");
    if (!(fmax(by_misses, by_slots) >= least))
        return false;
    finding->weight = take_useful(c, 1);
    finding->confidence =
        by_misses >= least && by_slots >= least ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence = say(c,
                            "About %s of the cores' time goes into work that is thrown away after "
                            "a wrongly guessed branch.",
                            percent(share).text);
    finding->advice = "Sort or group the data so that branches become regular, replace them with "
                      "arithmetic or masks, or let the compiler learn from a profile.";
    finding->paste = "-fprofile-generate, a short run, then -fprofile-use";
    return true;
}

const Pattern branch_misprediction_pattern = {
    {"branch-misprediction", "The cores keep guessing branches wrongly.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
