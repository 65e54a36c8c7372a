/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

enum {
    MEBIBYTE = 1 << 20,
    ROUND_TO_MEBIBYTES = 100,
};

static bool detect(Case *c, Finding *finding)
{
    const Summary *summary = c->analysis->summary;
    const Digest *main = c->course->main;
    const double peak = value(c, METRIC_MEMORY_NODE_PEAK), asked = summary->memory_limit;
    const double a_core =
        digest_number(main, FACT_NODE_MEMORY) / digest_number(main, FACT_NODE_CORES);
    const double with_cores = a_core * c->course->cores / c->part->nodes;
    /* The memory that comes with the cores is nobody else's loss, unless the user asked for it. */
    const bool chosen =
        digest_number(main, FACT_JOB_MEMORY_REQUESTED) == 1 || asked > 1.1 * with_cores;
    if (!chosen || !summary_ended_well(summary) ||
        !(peak <= limit(c, "memory-overrequest.used_share") * asked &&
          asked - peak >= limit(c, "memory-overrequest.unused_bytes")))
        return false;
    const double enough = peak * limit(c, "memory-overrequest.margin");
    const double blocked_cores = (asked - fmax(enough, with_cores)) / a_core * c->part->nodes;
    if (blocked_cores > 0)
        finding->core_hours = blocked_cores * c->part->elapsed / 3600;
    finding->confidence = CONFIDENCE_HIGH;
    finding->evidence = say(c, "It used at most %s of the %s a node that it asked for.",
                            quantity(peak, "B").text, quantity(asked, "B").text);
    finding->advice = "Ask for less. The job will start sooner, and leave room for others.";
    finding->paste = say(c, "--mem=%.0fM",
                         (floor(enough / MEBIBYTE / ROUND_TO_MEBIBYTES) + 1) * ROUND_TO_MEBIBYTES);
    return true;
}

const Pattern memory_overrequest_pattern = {
    {"memory-overrequest", "The job asks for far more memory than it uses.", KIND_ALLOCATION},
    JUDGE_JOB,
    detect,
};
