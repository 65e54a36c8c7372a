/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static int count_idle_nodes(const Case *c)
{
    int idle = 0;
    for (guint n = 0; n < c->course->nodes->len; n++) {
        const Host *node = c->course->nodes->pdata[n];
        double busy = 0;
        for (int bin = c->measured->window.first; bin < c->measured->window.end; bin++)
            busy += node->busy[bin];
        idle += busy < limit(c, "idle.asleep") * c->part->elapsed;
    }
    return idle;
}

static void advise(const Case *c, Finding *finding)
{
    const int nodes = c->part->nodes, idle_nodes = count_idle_nodes(c);
    const int needed = c->measured->roofs.cores_in_use, tasks = c->part->tasks;
    if (idle_nodes == nodes) {
        finding->advice =
            "Find out what the job waits for: input, a server, a licence, or just a "
            "sleep. Waiting needs no allocation; --dependency and --begin wait for free.";
    } else if (idle_nodes > 0) {
        finding->advice = say(c, "%d of %d nodes did nothing. Ask for fewer.", idle_nodes, nodes);
        finding->paste = say(c, "--nodes=%d", nodes - idle_nodes);
    } else if (needed < c->cores && needed >= tasks) {
        const int threads_a_core = c->course->cpus / c->course->cores;
        finding->advice =
            "Ask for the cores that the program uses, or tell it to use more threads.";
        if (digest_fact(c->course->main, FACT_STEP_TASKS))
            finding->paste = say(c, "--ntasks=%d --cpus-per-task=%d", tasks,
                                 (needed + tasks - 1) / tasks * threads_a_core);
    } else {
        finding->advice =
            "The tasks sleep for much of their time: on each other, on a lock, on the "
            "network or on input. Find that wait, or put more tasks on fewer cores.";
    }
}

static bool detect(Case *c, Finding *finding)
{
    /* Counters see user mode only, and take time in the kernel for idle. */
    const bool counted = is_counted(c, METRIC_CPU_UTILIZATION);
    if (c->idle <= (counted ? limit(c, "idle.counted") : 0) || memory_is_saturated(c))
        return false;
    /* A thread that queues for a CPU does not leave it unused. */
    finding->weight = c->idle - fmax(value(c, METRIC_RUNQUEUE_WAIT), 0) / c->cores;
    c->idle = 0;
    finding->confidence = counted ? CONFIDENCE_LOW : CONFIDENCE_HIGH;
    finding->evidence = say(c, "On average %.2f of %d core%s in use.", busy_cores(c),
                            c->course->cores, c->course->cores == 1 ? " was" : "s were");
    advise(c, finding);
    return true;
}

const Pattern idle_pattern = {
    {"idle", "The job leaves its cores unused.", KIND_ALLOCATION},
    JUDGE_PHASE,
    detect,
};
