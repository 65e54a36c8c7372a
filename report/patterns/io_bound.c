/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

/* Writes to the page cache wait for nothing, and show as CPU time in the kernel instead. */
static double kernel_io_cpus(const Case *c, double bytes)
{
    const double system = value(c, METRIC_CPU_SYSTEM);
    const bool moves_data = bytes >= limit(c, "io-bound.bytes") * system ||
                            value(c, METRIC_IO_OPERATIONS) >= limit(c, "io-bound.calls") * system;
    const bool waits_for_peers = value(c, METRIC_WAIT_SHARE) > limit(c, "synchronization.least");
    const bool in_kernel = system >= limit(c, "io-bound.system_share") * value(c, METRIC_CPU_BUSY);
    return moves_data && in_kernel && !waits_for_peers ? system : 0;
}

static bool detect(Case *c, Finding *finding)
{
    const double bytes = fmax(value(c, METRIC_IO_READ), 0) + fmax(value(c, METRIC_IO_WRITE), 0);
    const double calls = value(c, METRIC_IO_OPERATIONS);
    const double waiting = fmax(value(c, METRIC_IO_WAIT), 0);
    const double threads = fmax(waiting + c->all_useful * c->cores, 1);
    const double share = fmin((waiting + kernel_io_cpus(c, bytes)) / threads, 1);
    if (share <= 0)
        return false;
    finding->weight = take_lost(c, share * (c->idle + c->waiting)) + take_useful(c, share);
    finding->confidence = waiting / threads >= 0.5 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c, "%s of the working time went into I/O, which moved %s in %s.", percent(share).text,
            quantity(bytes, "B/s").text, quantity(calls, "calls/s").text);
    if (bytes / calls < limit(c, "io-bound.small_call"))
        finding->advice = say(c,
                              "This is a storm of small operations, %s each on average. Buffer "
                              "them, use fewer and larger files, or work on a node-local disk.",
                              quantity(bytes / calls, "B").text);
    else
        finding->advice =
            "The job is held up by the file system's bandwidth. Read and write less "
            "often, use the parallel or node-local scratch space, or take fewer cores.";
    return true;
}

const Pattern io_bound_pattern = {
    {"io-bound", "The job spends its time reading and writing files.", KIND_ALLOCATION},
    JUDGE_PHASE,
    detect,
};
