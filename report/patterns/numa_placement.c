/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double remote = value(c, METRIC_REMOTE_ACCESSES);
    const double accesses = remote / (remote + value(c, METRIC_LOCAL_ACCESSES));
    const double share = isnan(accesses) ? value(c, METRIC_MEMORY_REMOTE) : accesses;
    const double dependence =
        fmax(value(c, METRIC_MEMORY_ROOF_SHARE),
             code_share(c, METRIC_TIME_STREAM) + code_share(c, METRIC_TIME_CHASE));
    if (!(share >= limit(c, "numa-placement.remote_share")) ||
        !(dependence >= limit(c, "numa-placement.memory_use")) || memory_is_saturated(c))
        return false;
    finding->weight = c->useful * fmin(share, 0.5);
    finding->confidence = isnan(accesses) ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
    finding->evidence =
        say(c, "The job leans on memory, and %s of its %s another NUMA domain.",
            percent(share).text, isnan(accesses) ? "pages lie in" : "accesses go to");
    finding->advice =
        "A page goes to the domain of the thread that first writes it. Initialize "
        "arrays in the same parallel loops that use them, and pin the threads. Or run "
        "one task in each NUMA domain.";
    finding->paste = "--nperf=bind=threads";
    return true;
}

const Pattern numa_placement_pattern = {
    {"numa-placement", "The data lies far from the cores that work on it.", KIND_PARALLEL},
    JUDGE_PHASE,
    detect,
};
