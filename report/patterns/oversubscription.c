/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static void blame_own_threads(Case *c, Finding *finding, double queued, double running)
{
    const int cpus_a_task = MAX(c->course->cpus / c->part->tasks, 1);
    /* A thread that spins while its partner queues is part of the price. */
    finding->weight = fmax(fmin(queued / (queued + running), 0.5), take_lost(c, 1));
    finding->confidence = CONFIDENCE_HIGH;
    finding->evidence =
        say(c, "%s threads competed for %d CPU%s, and each waited %s of its time.",
            quantity(queued + running, "1").text, c->course->cpus, c->course->cpus == 1 ? "" : "s",
            percent(queued / (queued + running)).text);
    finding->advice = "Start no more threads or processes than there are CPUs. Numerical libraries "
                      "start one thread for each core that they see, in every process.";
    finding->paste = say(c, "export OMP_NUM_THREADS=%d", cpus_a_task);
}

static void blame_others(Case *c, Finding *finding, double queued, double running)
{
    finding->weight = take_lost(c, queued / c->cores);
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence = say(c,
                            "The job's threads waited %s of their time for a CPU, although they "
                            "were not too many: something else ran on its cores.",
                            percent(queued / (queued + running)).text);
    finding->advice = "Run it on cores of its own. On a cluster, tell the administrators the node "
                      "and the time.";
}

static bool detect(Case *c, Finding *finding)
{
    const double queued = value(c, METRIC_RUNQUEUE_WAIT), running = value(c, METRIC_CPU_BUSY);
    if (!(queued >= limit(c, "oversubscription.queue") * fmax(running, 1)))
        return false;
    if (queued + running >= (1 + limit(c, "oversubscription.queue")) * c->course->cpus)
        blame_own_threads(c, finding, queued, running);
    else if (queued >= limit(c, "oversubscription.foreign_queue") * running)
        blame_others(c, finding, queued, running);
    return finding->evidence != NULL;
}

const Pattern oversubscription_pattern = {
    {"oversubscription", "The job's threads have to queue for the CPUs.", KIND_PARALLEL},
    JUDGE_PHASE,
    detect,
};
