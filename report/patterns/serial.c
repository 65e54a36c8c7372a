/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

/* One task of several that works alone, or the last thread to finish, is an imbalance. */
static bool has_peers(const Case *c)
{
    const Balance *balance = &c->measured->balance;
    const bool others_are_done = c->last && c->earlier && balance->workers > 1 &&
                                 balance->kind != WORK_CORES && balance->top_share >= 0.5;
    return balance->tasks > 1 || value(c, METRIC_TIME_MPI) >= 0.5 || others_are_done;
}

static bool detect(Case *c, Finding *finding)
{
    const int allocated = c->course->cores;
    if (allocated < 2 || !works_on_one_core(c) || has_peers(c))
        return false;
    finding->weight = c->cores == 1 ? 1 - 1.0 / allocated : take_lost(c, 1 - 1.0 / c->cores);
    finding->confidence = CONFIDENCE_HIGH;
    finding->evidence = say(c, "One thread at a time did the work, on %d cores.", allocated);
    finding->advice = "If the program can run in parallel, tell it to: with srun for MPI, with "
                      "OMP_NUM_THREADS or its own option for threads. If it cannot, ask for one "
                      "core, and run several cases at once as a job array.";
    if (c->cores > 1 &&
        c->part->elapsed >= 0.9 * course_seconds(c->course, course_whole(c->course)))
        finding->paste = "--nodes=1 --ntasks=1 --cpus-per-task=1";
    return true;
}

const Pattern serial_pattern = {
    {"serial", "Only one of the job's cores does any work.", KIND_PARALLEL},
    JUDGE_PHASE,
    detect,
};
