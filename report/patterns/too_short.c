/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double least = limit(c, "too-short.seconds");
    if (c->part->elapsed >= least || c->course->main->region || c->part->kernels_only)
        return false;
    finding->confidence = CONFIDENCE_HIGH;
    finding->evidence = say(c, "It ran for %s. Under %s, start-up is most of what can be seen.",
                            duration(c->part->elapsed).text, duration(least).text);
    finding->advice = "Measure a run of at least ten seconds.";
    return true;
}

const Pattern too_short_pattern = {
    {"too-short", "The run was too short to judge.", KIND_NONE},
    JUDGE_NEVER,
    detect,
};
