/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

/* As many tasks a socket as come within reach of its saturated bandwidth; NULL unless that is
 * clearly fewer than now. */
static const char *fewer_tasks(const Case *c)
{
    const Machine *machine = c->part->machine;
    if (!machine || machine->sockets < 1 || c->part->tasks != c->part->nodes * machine->cores)
        return NULL;
    const int in_domain = machine_domain_cores(machine);
    const double enough = limit(c, "memory-bandwidth.saturated") *
                          machine_ceiling(machine, CEILING_MEMORY, in_domain);
    /* Without a measured curve, one core seems to reach as much as all of them. */
    if (!(machine_ceiling(machine, CEILING_MEMORY, 1) < enough / 2))
        return NULL;
    int cores = 1;
    while (machine_ceiling(machine, CEILING_MEMORY, cores) < enough)
        cores++;
    if (cores > 0.75 * in_domain)
        return NULL;
    return say(c, "--ntasks-per-socket=%d", cores * machine->cores / in_domain / machine->sockets);
}

static const char *describe_rate(const Case *c)
{
    const int cores = c->measured->roofs.cores_in_use;
    return say(
        c, "Memory traffic is %s%s, %s of the %s that %d core%s can draw here.",
        c->part->figures[METRIC_MEMORY_BANDWIDTH].note ? "an estimated " : "",
        shown(c, METRIC_MEMORY_BANDWIDTH).text, percent(value(c, METRIC_MEMORY_ROOF_SHARE)).text,
        quantity(c->part->ceilings[CEILING_MEMORY], "B/s").text, cores, cores == 1 ? "" : "s");
}

/* Too few to saturate their NUMA domains: a small part of each, or a small virtual machine. */
static bool has_few_cores(const Case *c)
{
    const Machine *machine = c->part->machine;
    const Roofs *roofs = &c->measured->roofs;
    const double few = limit(c, "memory-bandwidth.few_cores");
    const double a_domain = (double)roofs->cores_in_use / roofs->domains_in_use;
    return machine && a_domain <= few &&
           (a_domain < machine_domain_cores(machine) || machine->cores <= few);
}

static bool detect_by_rate(Case *c, Finding *finding)
{
    const double share = value(c, METRIC_MEMORY_ROOF_SHARE);
    const bool few = has_few_cores(c);
    if (!(share >=
          limit(c, few ? "memory-bandwidth.few_cores_roof_share" : "memory-bandwidth.roof_share")))
        return false;
    const Figure *figure = &c->part->figures[METRIC_MEMORY_BANDWIDTH];
    /* Declared bytes that exceed the roof came from a cache. */
    if (figure->origin == ORIGIN_DECLARED && share > 1.1)
        return false;
    const bool counted_in_full =
        !c->course->from_misses && counted_channel_share(c->course->main) == 1;
    const bool sure =
        share >= limit(c, "memory-bandwidth.sure_roof_share") &&
        (figure->origin == ORIGIN_COUNTER ? counted_in_full
                                          : code_share(c, METRIC_TIME_STREAM) >= 0.75);
    finding->weight = take_useful(c, 1);
    finding->confidence = sure ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence = describe_rate(c);
    return true;
}

/* A ceiling is the best of several loops, and one that mixes many streams stays well below it.
 * Far below it, a scalar loop may be held up by its instructions, but hardly a vector loop. */
static bool detect_by_loops(Case *c, Finding *finding)
{
    const double streams = code_share(c, METRIC_TIME_STREAM);
    const double share = value(c, METRIC_MEMORY_ROOF_SHARE);
    const double usual = streams * limit(c, "memory-bandwidth.stream_roof_share");
    const double least = vector_loop_share(c) - code_share(c, METRIC_TIME_DIVIDE) > streams / 2
                             ? streams * limit(c, "memory-bandwidth.vector_stream_roof_share")
                             : usual;
    if (!(streams > 0) || share < least)
        return false;
    finding->weight = take_useful(c, streams);
    finding->confidence = share >= usual ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    finding->evidence =
        say(c, "%s of the working time is in loops that stream from memory.%s%s",
            percent(streams).text, isnan(share) ? "" : " ", isnan(share) ? "" : describe_rate(c));
    return true;
}

/* A profile without ceilings: slots that wait for memory, while the kernel moves a lot of it. */
static bool detect_by_slots(Case *c, Finding *finding)
{
    const double slots = value(c, METRIC_TOPDOWN_MEMORY);
    if (!isnan(value(c, METRIC_MEMORY_ROOF_SHARE)) ||
        !(slots >= limit(c, "memory-bandwidth.slots")) ||
        !(value(c, METRIC_MEMORY_BANDWIDTH) >=
          limit(c, "memory-bandwidth.bytes_a_core") * c->cores))
        return false;
    finding->weight = take_useful(c, 1);
    finding->confidence = CONFIDENCE_LOW;
    finding->evidence = say(c, "%s of the cores' issue slots wait for data while %s are moved.",
                            percent(slots).text, shown(c, METRIC_MEMORY_BANDWIDTH).text);
    return true;
}

static bool detect(Case *c, Finding *finding)
{
    if (!detect_by_rate(c, finding) && !detect_by_loops(c, finding) && !detect_by_slots(c, finding))
        return false;
    finding->paste = fewer_tasks(c);
    finding->advice =
        say(c,
            "The job uses the hardware well; a faster core or wider vectors would "
            "gain nothing. It gets faster only by moving fewer bytes (single "
            "precision, blocking for the cache, fusing loops) or with more NUMA "
            "domains.%s",
            finding->paste ? " Fewer tasks, spread over the same domains, would reach "
                             "nearly the same speed with less energy."
                           : "");
    return true;
}

const Pattern memory_bandwidth_pattern = {
    {"memory-bandwidth", "The job runs as fast as memory can feed it.", KIND_LIMIT},
    JUDGE_PHASE,
    detect,
};
