/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

typedef struct {
    int full, empty;
} CoreUse;

static CoreUse count_cores(const Case *c)
{
    CoreUse use = {0};
    const double full = limit(c, "bad-affinity.full_core") * c->part->elapsed;
    const double empty = limit(c, "bad-affinity.empty_core") * c->part->elapsed;
    for (guint n = 0; n < c->course->nodes->len; n++) {
        const Host *node = c->course->nodes->pdata[n];
        g_autofree double *work = node_core_work(c->course, node, c->measured->window);
        for (guint core = 0; work && core < node->cores.cores->len; core++) {
            use.full += work[core] >= full;
            use.empty += work[core] <= empty;
        }
    }
    return use;
}

static bool detect(Case *c, Finding *finding)
{
    /* Threads that queue for a CPU, and those that share a core with its other hardware thread. */
    const double queued = fmax(value(c, METRIC_RUNQUEUE_WAIT), 0);
    const double crowded = queued + fmax(value(c, METRIC_CPU_BUSY) - busy_cores(c), 0);
    if (crowded < limit(c, "bad-affinity.crowded_threads"))
        return false;
    const CoreUse use = count_cores(c);
    if (use.full == 0 || use.empty == 0)
        return false;
    const double unused = fmin(use.empty, crowded);
    finding->weight = fmax(take_lost(c, 1), unused / (c->cores + unused));
    finding->confidence = queued >= crowded / 2 ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c, "%s threads shared a core with another while %d of %d cores stood empty.",
            quantity(crowded + use.full, "1").text, use.empty, c->course->cores);
    finding->advice = "Something binds several threads or processes to the same core: look for "
                      "taskset, mpirun's --bind-to, and OMP_PLACES or OMP_PROC_BIND in the script. "
                      "Remove that, and give each task its cores with --cpus-per-task.";
    finding->paste = "--nperf=bind=threads";
    return true;
}

const Pattern bad_affinity_pattern = {
    {"bad-affinity", "Threads crowd onto a few cores while others stand empty.", KIND_PARALLEL},
    JUDGE_PHASE,
    detect,
};
