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

static double sum_of(const Case *c, Metric one, Metric other)
{
    return fmax(value(c, one), 0) + fmax(value(c, other), 0);
}

static double server_bytes(const Case *c)
{
    return fmax(sum_of(c, METRIC_FS_READ, METRIC_FS_WRITE), value(c, METRIC_FS_TRAFFIC));
}

/* A thread that waits for a file server sleeps like any other. So tasks that sleep while their
 * nodes keep the servers busy are taken to wait for them. */
static double waiting_for_servers(const Case *c)
{
    const int nodes = c->part->nodes;
    if (server_bytes(c) < limit(c, "io-bound.bytes") * nodes &&
        !(value(c, METRIC_FS_METADATA) >= limit(c, "io-bound.metadata") * nodes))
        return 0;
    const int tasks = digest_fact(c->course->main, FACT_STEP_TASKS) ? c->part->tasks : c->cores;
    return fmax(MIN(tasks, c->cores) - busy_cores(c), 0);
}

static void describe(const Case *c, Finding *finding, double share)
{
    const double bytes = fmax(sum_of(c, METRIC_IO_READ, METRIC_IO_WRITE), server_bytes(c));
    const double calls = sum_of(c, METRIC_IO_OPERATIONS, METRIC_FS_METADATA);
    const double metadata = value(c, METRIC_FS_METADATA);
    const bool many_files = metadata >= limit(c, "io-bound.metadata") * c->part->nodes &&
                            bytes / metadata < limit(c, "io-bound.small_file");
    finding->evidence =
        say(c, "%s of the working time went into I/O, which moved %s%s%s.", percent(share).text,
            quantity(bytes, "B/s").text, calls > 0 ? " in " : "",
            calls > 0 ? quantity(calls, "calls/s").text : "");
    if (many_files)
        finding->advice = say(c,
                              "This is a storm of small operations: %s open, list or look up files "
                              "on the servers. Pack small files into an archive, or copy them to a "
                              "node-local disk.",
                              quantity(metadata, "calls/s").text);
    else if (bytes / calls < limit(c, "io-bound.small_call"))
        finding->advice = say(c,
                              "This is a storm of small operations, %s each on average. Buffer "
                              "them, use fewer and larger files, or work on a node-local disk.",
                              quantity(bytes / calls, "B").text);
    else
        finding->advice =
            "The job is held up by the file system's bandwidth. Read and write less "
            "often, use the parallel or node-local scratch space, or take fewer cores.";
}

static bool detect(Case *c, Finding *finding)
{
    const double seen = fmax(value(c, METRIC_IO_WAIT), 0);
    const double waiting = fmax(seen, waiting_for_servers(c));
    const double in_kernel = kernel_io_cpus(c, sum_of(c, METRIC_IO_READ, METRIC_IO_WRITE));
    const double threads = fmax(waiting + c->all_useful * c->cores, 1);
    const double share = fmin((waiting + in_kernel) / threads, 1);
    if (share <= 0)
        return false;
    finding->weight = take_lost(c, share * (c->idle + c->waiting)) + take_useful(c, share);
    finding->confidence = seen / threads >= 0.5 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    describe(c, finding, share);
    return true;
}

const Pattern io_bound_pattern = {
    {"io-bound", "The job spends its time reading and writing files.", KIND_ALLOCATION},
    JUDGE_PHASE,
    detect,
};
