/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where a job's time went: by kind of code, by function, and inside the core. */
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/wording.h"

enum {
    MAX_FUNCTIONS = 12,
    MAX_FUNCTION_WIDTH = 200,
};

static const double LEAST_SHARE = 0.005;

static void add_share(Node *bars, const char *label, double share, const char *class)
{
    if (share >= LEAST_SHARE)
        page_bar(bars, label, share, percent(share).text, class);
}

static Node *add_bars(Node *parent, const char *heading, const char *explanation)
{
    return node_add(page_section(parent, heading, explanation), "div", "bars");
}

static void add_allocation(Node *parent, const Part *part)
{
    const double used = part_value(part, METRIC_CPU_UTILIZATION);
    if (!isfinite(used))
        return;
    /* Each is 0 if it is not known. */
    const double kernel =
        fmin(fmax(part_value(part, METRIC_CPU_SYSTEM) / part_value(part, METRIC_CPU_BUSY), 0), 1);
    Node *bars =
        add_bars(parent, "Where the time went", "Shares of the core time that was allocated.");
    add_share(bars, "Running the program", used * (1 - kernel), "accent");
    add_share(bars, "In the operating system", used * kernel, "accent");
    add_share(bars, "Unused", 1 - used, "neutral");
}

/* The metrics from first to last in the table, as shares of the sampled time. */
static void add_sampled(Node *parent, const Part *part, Metric first, Metric last,
                        const char *heading, const char *explanation)
{
    Node *bars = NULL;
    for (Metric metric = first; metric <= last; metric++) {
        const double share = part_value(part, metric) / part_value(part, METRIC_TIME_SAMPLED);
        if (!isfinite(share) || share < LEAST_SHARE)
            continue;
        if (!bars)
            bars = add_bars(parent, heading, explanation);
        add_share(bars, metric_label(metric), share, series_class(2));
    }
}

static void add_functions(Node *parent, const GArray *functions)
{
    if (functions->len == 0)
        return;
    Node *section = page_section(parent, "Busiest functions",
                                 "Their shares of the sampled CPU time. Tuning pays at the top.");
    Node *bars = node_add(section, "div", "bars code");
    for (guint i = 0; i < MIN(functions->len, MAX_FUNCTIONS); i++) {
        const FunctionShare *function = &g_array_index(functions, FunctionShare, i);
        g_autofree char *name = text_shorten(function->name, MAX_FUNCTION_WIDTH);
        page_bar(bars, name, function->share, percent(function->share).text, series_class(2));
    }
}

static void add_topdown(Node *parent, const Part *part)
{
    if (!isfinite(part_value(part, METRIC_TOPDOWN_RETIRING)))
        return;
    Node *bars = add_bars(parent, "Inside the cores (top-down)",
                          "In each cycle a core has a few slots in which to start "
                          "instructions. This shows how many did work, and why the others "
                          "stayed empty.");
    for (Metric metric = METRIC_TOPDOWN_RETIRING; metric <= METRIC_TOPDOWN_CORE; metric++) {
        const bool is_detail = metric > METRIC_TOPDOWN_BACKEND;
        g_autofree char *label =
            g_strconcat(is_detail ? "\u21b3 " : "", metric_label(metric), NULL);
        add_share(bars, label, part_value(part, metric),
                  metric == METRIC_TOPDOWN_RETIRING ? "good"
                  : is_detail                       ? "neutral"
                                                    : "warning");
    }
}

static void add_transfers(Node *parent, const Part *part)
{
    if (!isfinite(part_value(part, METRIC_ECM_TOTAL)))
        return;
    Node *bars = add_bars(parent, "Moving the data (ECM model)",
                          "Data reaches a core through its caches, L3, L2 and L1. The ECM model "
                          "gives the share of the measured cycles that each link needs for the "
                          "job's traffic. The rest goes to computing or waiting, as for memory "
                          "that other cores keep busy.");
    for (Metric metric = METRIC_ECM_L1; metric <= METRIC_ECM_TOTAL; metric++)
        add_share(bars, metric_label(metric), part_value(part, metric),
                  metric == METRIC_ECM_TOTAL ? "accent" : "neutral");
    if (isfinite(part_value(part, METRIC_ECM_SATURATION)))
        node_add_printf(bars->parent, "p", NULL,
                        "Cores needed to use up the bandwidth of one NUMA domain: at least %s.",
                        figure_text(part, METRIC_ECM_SATURATION).text);
}

void add_time_sections(Node *parent, const Summary *summary)
{
    const Part *part = summary->whole;
    add_allocation(parent, part);
    add_sampled(parent, part, METRIC_TIME_OWN, METRIC_TIME_KERNEL, "Whose code ran",
                "Shares of the sampled CPU time. Time in MPI or in the OpenMP runtime is mostly "
                "spent waiting for other tasks or threads.");
    add_sampled(parent, part, METRIC_TIME_SCALAR, METRIC_TIME_CACHE_STREAM, "What the loops do",
                "Shares of the sampled CPU time; a loop can be of several kinds. Scalar code works "
                "on one number at a time, and vectors on 2 to 16.");
    add_functions(parent, summary->functions);
    add_topdown(parent, part);
    add_transfers(parent, part);
}
