/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    if (c->waiting <= 0)
        return false;
    const double mpi = fmax(value(c, METRIC_TIME_MPI), 0);
    const double openmp = fmax(value(c, METRIC_TIME_OPENMP), 0);
    const bool in_library = mpi + openmp >= value(c, METRIC_TIME_WAITING) / 4;
    finding->weight = take_lost(c, c->waiting);
    finding->confidence =
        finding->weight >= limit(c, "synchronization.sure") ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence = say(c, "%s of the CPU time went into %s, beyond what uneven work explains.",
                            percent(finding->weight / (busy_cores(c) / c->cores)).text,
                            !in_library    ? "spinning on locks or flags"
                            : mpi > openmp ? "MPI"
                                           : "the OpenMP runtime");
    finding->advice = mpi > openmp ? "Each task has too little work between messages, or they take "
                                     "turns at being the slowest. Use fewer tasks or a "
                                     "larger problem, and fewer collective operations."
                                   : "Each thread has too little work between barriers or locks, "
                                     "or they take turns at being the slowest. Use fewer "
                                     "threads, or make an outer loop parallel.";
    const int tasks = c->part->tasks;
    if (mpi > openmp && tasks > 1)
        finding->paste = say(c, "--ntasks=%d", tasks / 2);
    else if (mpi <= openmp && c->course->cpus >= 2 * tasks)
        finding->paste = say(c, "--cpus-per-task=%d", c->course->cpus / tasks / 2);
    return true;
}

const Pattern synchronization_pattern = {
    {"synchronization", "The cores look busy, but they wait for each other.", KIND_PARALLEL},
    JUDGE_PHASE,
    detect,
};
