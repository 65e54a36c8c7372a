/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect_by_loops(Case *c, Finding *finding)
{
    const double chase = code_share(c, METRIC_TIME_CHASE);
    if (!(chase >= limit(c, "memory-latency.least")) ||
        value(c, METRIC_IPC) > 2 * limit(c, "memory-latency.ipc"))
        return false;
    finding->weight = take_useful(c, chase);
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence = say(
        c, "%s of the working time is in loops whose accesses are chained, random or far apart.",
        percent(chase).text);
    return true;
}

static bool detect_by_counts(Case *c, Finding *finding)
{
    const double bytes_a_cycle = value(c, METRIC_MEMORY_BANDWIDTH) / value(c, METRIC_CYCLES);
    if (!(value(c, METRIC_IPC) <= limit(c, "memory-latency.ipc") &&
          value(c, METRIC_MEMORY_ROOF_SHARE) <= limit(c, "memory-latency.roof_share") &&
          bytes_a_cycle >= limit(c, "memory-latency.bytes_a_cycle")))
        return false;
    finding->weight = take_useful(c, 1);
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c,
            "The cores finish only %s instructions a cycle and keep missing the "
            "cache, yet draw just %s of the memory bandwidth.",
            shown(c, METRIC_IPC).text, percent(value(c, METRIC_MEMORY_ROOF_SHARE)).text);
    return true;
}

static bool detect(Case *c, Finding *finding)
{
    finding->advice = "Make accesses regular: the inner loop along the rows of an array, arrays "
                      "instead of linked structures, data sorted in "
                      "the order of use, several independent look-ups at a time. Huge pages and "
                      "both hardware threads of a core help without a change to the code.";
    finding->paste = "export GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
    return detect_by_loops(c, finding) || detect_by_counts(c, finding);
}

const Pattern memory_latency_pattern = {
    {"memory-latency", "The cores wait for one scattered access after another.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
