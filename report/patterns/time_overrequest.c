/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

enum {
    ROUND_TO_MINUTES = 5
};

static bool detect(Case *c, Finding *finding)
{
    const Summary *summary = c->analysis->summary;
    const double used = c->part->elapsed, asked = summary->time_limit;
    if (!summary_ended_well(summary) ||
        !(used <= limit(c, "time-overrequest.used_share") * asked &&
          asked - used >= limit(c, "time-overrequest.unused_seconds")))
        return false;
    const double enough = used * limit(c, "time-overrequest.margin") / 60;
    const int minutes = ((int)(enough / ROUND_TO_MINUTES) + 1) * ROUND_TO_MINUTES;
    finding->confidence = CONFIDENCE_HIGH;
    finding->evidence = say(c, "It took %s of the %s that it asked for.", duration(used).text,
                            duration(asked).text);
    finding->advice = "Ask for less. Slurm starts short jobs in the gaps between long ones.";
    finding->paste = say(c, "--time=%d:%02d:00", minutes / 60, minutes % 60);
    return true;
}

const Pattern time_overrequest_pattern = {
    {"time-overrequest", "The job asks for far more time than it needs.", KIND_ALLOCATION},
    JUDGE_JOB,
    detect,
};
