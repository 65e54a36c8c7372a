/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static void list_if_missing(const Case *c, Metric metric, const char *name, GString *list)
{
    const char *reason = c->part->figures[metric].missing;
    if (!isnan(value(c, metric)))
        return;
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", name);
    if (reason && !g_str_equal(reason, MISSING_NOT_MEASURED))
        g_string_append_printf(list, " (%s)", missing_words(reason));
}

static const char *advise(const Case *c)
{
    const bool has_rate =
        !isnan(value(c, METRIC_FLOP_RATE)) || !isnan(value(c, METRIC_MEMORY_BANDWIDTH));
    if (c->part->figures[METRIC_MEMORY_BANDWIDTH].origin == ORIGIN_DECLARED)
        return "This is a profile of the program's own. \"nperf compare\" sets its kernels beside "
               "those of other runs, and --machine puts them under a node type's ceilings.";
    if (has_rate && !c->part->machine)
        return "Name the node type with --machine, or measure one with \"nperf machine measure\".";
    if (value(c, METRIC_CPU_SYSTEM) > value(c, METRIC_CPU_BUSY) / 2)
        return "Most of its CPU time is in the kernel. \"strace -c -f\" shows which system calls.";
    return "Hardware counters or code samples would tell what the cores do. \"nperf doctor\" says "
           "how to get them.";
}

/* The GPUs are what matters, and it is not known what limits them. */
static void describe_gpus(const Case *c, Finding *finding)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    if (!c->part->kernels_only)
        list_if_missing(c, METRIC_GPU_UTILIZATION, "their utilization", missing);
    list_if_missing(c, METRIC_GPU_MEMORY_PEAK_SHARE, "the share of their bandwidth", missing);
    list_if_missing(c, METRIC_GPU_TENSOR_ACTIVE, "the activity of their pipes", missing);
    const char *use = c->gpus.working == 0 || c->part->kernels_only
                          ? "The job uses GPUs"
                          : say(c, "The GPUs were %s busy", percent(c->gpus.busy).text);
    finding->evidence = say(c, "%s. Missing: %s.", use, missing->len ? missing->str : "ceilings");
    finding->advice = "Profile the kernels with \"ncu --csv --page raw --set full\", and give that "
                      "file to \"nperf report\", with --machine for the type of GPU.";
}

static bool detect(Case *c, Finding *finding)
{
    finding->confidence = CONFIDENCE_LOW;
    if (c->part->gpus > c->gpus.idle) {
        describe_gpus(c, finding);
        return true;
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    list_if_missing(c, METRIC_CPU_UTILIZATION, "CPU time", missing);
    list_if_missing(c, METRIC_FLOP_RATE, "flop rate", missing);
    list_if_missing(c, METRIC_MEMORY_BANDWIDTH, "memory bandwidth", missing);
    list_if_missing(c, METRIC_WAIT_SHARE, "code samples", missing);
    if (!c->part->machine)
        g_string_append_printf(missing, "%sthe node type's ceilings", missing->len > 0 ? ", " : "");
    const char *use = isnan(busy_cores(c)) ? ""
                                           : say(c, "The cores were %s busy. ",
                                                 percent(value(c, METRIC_CPU_UTILIZATION)).text);
    finding->evidence = missing->len > 0 ? say(c, "%sMissing: %s.", use, missing->str)
                                         : say(c, "%sNo pattern fits the figures.", use);
    finding->advice = advise(c);
    return true;
}

const Pattern unclassified_pattern = {
    {"unclassified", "The measurements do not say what limits this job.", KIND_NONE},
    JUDGE_NEVER,
    detect,
};
