/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect_by_rate(Case *c, Finding *finding)
{
    const double l2 = value(c, METRIC_L2_BANDWIDTH) / c->part->ceilings[CEILING_L2];
    const double l3 = value(c, METRIC_L3_BANDWIDTH) / c->part->ceilings[CEILING_L3];
    const double share = fmax(l2, l3);
    const Metric metric = share == l3 ? METRIC_L3_BANDWIDTH : METRIC_L2_BANDWIDTH;
    /* What comes from memory passes through the caches too, and is no sign of their limit. */
    if (!(share >= limit(c, "cache-bandwidth.roof_share")) ||
        value(c, METRIC_MEMORY_BANDWIDTH) > value(c, metric) / 2)
        return false;
    finding->weight = take_useful(c, 1);
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence = say(c, "The %s cache moves %s, %s of the most that it can.",
                            share == l3 ? "L3" : "L2", shown(c, metric).text, percent(share).text);
    return true;
}

static bool detect_by_loops(Case *c, Finding *finding)
{
    const double share = code_share(c, METRIC_TIME_CACHE_STREAM);
    if (!(share > 0))
        return false;
    finding->weight = take_useful(c, share);
    finding->confidence = CONFIDENCE_LOW;
    finding->evidence =
        say(c, "%s of the working time is in vector loops that stream through the caches.",
            percent(share).text);
    return true;
}

static bool detect(Case *c, Finding *finding)
{
    finding->advice = "The job uses the hardware well, and will scale with more cores. It gets "
                      "faster by doing more with each value that it loads: fuse loops, or block "
                      "them for the next smaller cache.";
    return detect_by_rate(c, finding) || detect_by_loops(c, finding);
}

const Pattern cache_bandwidth_pattern = {
    {"cache-bandwidth", "The job runs as fast as the caches can feed it.", KIND_LIMIT},
    JUDGE_PHASE,
    detect,
};
