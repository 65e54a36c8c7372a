/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What is left when the job is seen to be busy, and at no roof. Patterns that one run cannot show
 * end up here, so the advice names the measurement that would tell them apart. */
#include "report/patterns/pattern.h"

static void add_next_measurements(const Case *c, GString *advice)
{
    const double ipc = value(c, METRIC_IPC);
    const bool stalls = !(ipc >= limit(c, "core-bound.stalling_ipc"));
    if (stalls && c->measured->roofs.cores_in_use > c->part->tasks)
        g_string_append(advice, " If it is slower with more threads, look for false sharing with "
                                "\"perf c2c\".");
    if (value(c, METRIC_MEMORY_ROOF_SHARE) >= limit(c, "core-bound.notable_traffic"))
        g_string_append(advice, " Memory traffic is notable: compare it with the least that the "
                                "algorithm needs, to find excess data volume.");
    if (stalls)
        g_string_append(advice, " Dependency chains show in a model of the hot loop (llvm-mca, "
                                "OSACA); aliasing and other anomalies, in a run with a slightly "
                                "different array size.");
    else
        g_string_append(advice, " The cores seldom stall, so only fewer instructions would help.");
}

static const char *describe(const Case *c, Confidence *confidence)
{
    const double flops = value(c, METRIC_FLOP_ROOF_SHARE),
                 memory = value(c, METRIC_MEMORY_ROOF_SHARE);
    const double in_core =
        value(c, METRIC_TOPDOWN_RETIRING) + fmax(value(c, METRIC_TOPDOWN_CORE), 0);
    const double in_program =
        code_share(c, METRIC_TIME_OWN) + fmax(code_share(c, METRIC_TIME_NUMERIC), 0);
    *confidence = CONFIDENCE_MEDIUM;
    if (memory >= 0 && flops >= 0 &&
        c->part->figures[METRIC_MEMORY_BANDWIDTH].origin != ORIGIN_DECLARED) {
        if (memory >= limit(c, "core-bound.notable_traffic"))
            *confidence = CONFIDENCE_LOW;
        return say(
            c, "The cores are busy, at %s of the peak flop rate and %s of the memory bandwidth.",
            percent(flops).text, percent(memory).text);
    }
    if (in_core >= limit(c, "core-bound.in_core"))
        return say(c, "%s of the cores' issue slots do work or wait for the cores' own units.",
                   percent(in_core).text);
    *confidence = CONFIDENCE_LOW;
    /* Without decoded loops, samples cannot say that the code does not stream from memory. */
    if (in_program >= limit(c, "core-bound.in_core") && value(c, METRIC_TIME_STREAM) >= 0)
        return say(c,
                   "%s of the working time is in the program's own code and libraries, and its "
                   "loops show no limit of the memory or the vector units.",
                   percent(fmin(in_program, 1)).text);
    return NULL;
}

static bool detect(Case *c, Finding *finding)
{
    finding->evidence = describe(c, &finding->confidence);
    if (!finding->evidence || c->all_useful * c->cores < c->measured->roofs.cores_in_use / 2.0)
        return false;
    g_autoptr(GString) advice = g_string_new("This is usual for complex code, and it scales with "
                                             "more cores. For more speed, profile the hottest "
                                             "functions.");
    add_next_measurements(c, advice);
    finding->weight = take_useful(c, 1);
    finding->speedup = roofline_headroom(c);
    finding->advice = say(c, "%s", advice->str);
    return true;
}

const Pattern core_bound_pattern = {
    {"core-bound", "The cores are busy with the program's own instructions.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
