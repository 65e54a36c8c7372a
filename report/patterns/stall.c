/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool fell(const Case *c, Metric metric, const char *threshold_name)
{
    return value(c, metric) < limit(c, threshold_name) * part_value(c->earlier, metric);
}

static const char *describe(const Case *c)
{
    const Part *earlier = c->earlier;
    if (fell(c, METRIC_CPU_UTILIZATION, "stall.cpu_left") && busy_cores(c) < 0.5 * c->part->nodes)
        return say(c, "Use of the cores fell from %s to %s.",
                   percent(part_value(earlier, METRIC_CPU_UTILIZATION)).text,
                   percent(value(c, METRIC_CPU_UTILIZATION)).text);
    if (!c->last)
        return NULL;
    if (fell(c, METRIC_TIME_USEFUL, "stall.work_left") && c->all_useful * c->cores < 0.5)
        return say(c, "The cores stayed busy, but %s of that was waiting: no task got on.",
                   percent(value(c, METRIC_WAIT_SHARE)).text);
    if (is_counted(c, METRIC_FLOP_RATE) && fell(c, METRIC_FLOP_RATE, "stall.work_left") &&
        fell(c, METRIC_MEMORY_BANDWIDTH, "stall.work_left") &&
        !(c->all_useful * c->cores >= 0.5 && value(c, METRIC_WAIT_SHARE) >= 0))
        return say(c, "The flop rate fell from %s to %s, and memory traffic with it.",
                   quantity(part_value(earlier, METRIC_FLOP_RATE), "flop/s").text,
                   shown(c, METRIC_FLOP_RATE).text);
    return NULL;
}

static bool detect(Case *c, Finding *finding)
{
    if (!c->earlier || part_value(c->earlier, METRIC_CPU_UTILIZATION) * c->earlier->cores < 0.5)
        return false;
    finding->evidence = describe(c);
    if (!finding->evidence)
        return false;
    finding->weight = take_lost(c, 1) + take_useful(c, 1);
    finding->confidence = c->last && finding->weight > 0.9 && !isnan(value(c, METRIC_CPU_BUSY))
                              ? CONFIDENCE_HIGH
                              : CONFIDENCE_MEDIUM;
    finding->advice =
        c->last ? "Look at the end of the job's output for the last thing it did. Usual causes are "
                  "a deadlock, a task that died while the others wait, and a wait for input."
                : "Look at what the job does at that time: it may wait for a server, a licence, a "
                  "lock or a person.";
    if (c->last && c->part->tasks > 1)
        finding->paste = "srun --kill-on-bad-exit=1";
    return true;
}

const Pattern stall_pattern = {
    {"stall", "The job stopped working but kept its allocation.", KIND_ALLOCATION},
    JUDGE_PHASE,
    detect,
};
