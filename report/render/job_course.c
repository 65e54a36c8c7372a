/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The course of a job over time: timelines with its phases, the heat map, and its nodes' speeds. */
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/plot.h"
#include "report/render/wording.h"

#include <string.h>

enum {
    MAX_ROW_LABELS = 8,
    ROW_LABEL_WIDTH = 10,
};

static Axis time_axis(const Summary *summary)
{
    return (Axis){.high = summary->span, .unit = "s"};
}

static double phase_end(const Summary *summary, guint phase)
{
    const GPtrArray *phases = summary->phases;
    return phase + 1 < phases->len ? ((const Part *)phases->pdata[phase + 1])->start
                                   : summary->span;
}

static void add_phase_band(Node *section, const Summary *summary)
{
    Node *band = node_add(section, "div", "band");
    for (guint i = 0; i < summary->phases->len; i++) {
        const Part *phase = summary->phases->pdata[i];
        const PatternInfo *pattern = part_verdict(phase)->pattern;
        Node *block = node_add_printf(band, "span", tone_class(pattern_tone(pattern)), "%s %s",
                                      phase->name, pattern->name);
        node_set_printf(block, "title", "Phase %s: %s", phase->name, pattern->title);
        node_set_printf(block, "style", "left:%.2f%%;right:%.2f%%",
                        100 * phase->start / summary->span,
                        100 * (1 - phase_end(summary, i) / summary->span));
    }
}

static void mark_phases(const Plot *plot, const Summary *summary)
{
    for (guint i = 1; i < summary->phases->len; i++) {
        const double start = ((const Part *)summary->phases->pdata[i])->start;
        plot_line(plot, (Point[]){{start, plot->y.low}, {start, plot->y.high}}, 2, "boundary");
    }
}

static double timeline_peak(const Summary *summary, const Timeline *timeline)
{
    double peak = NAN;
    for (int bin = 0; bin < summary->bins; bin++)
        peak = fmax(peak, timeline->values[bin]);
    return peak;
}

/* NAN where it is so far above the curve that it would flatten it. */
static double timeline_roof(const Summary *summary, const Timeline *timeline)
{
    const double roof = summary->whole->ceilings[CEILING_MEMORY];
    const bool in_reach = timeline_peak(summary, timeline) > roof / 4;
    return timeline->metric == METRIC_MEMORY_BANDWIDTH && in_reach ? roof : NAN;
}

static void add_timeline(Node *parent, const Summary *summary, const Timeline *timeline)
{
    const bool share = metric_is_share(timeline->metric);
    const bool estimated = timeline->origin == ORIGIN_SAMPLED;
    const double roof = timeline_roof(summary, timeline);
    const char *label = metric_label(timeline->metric);
    g_autofree char *title = g_strconcat(label, estimated ? " (estimated)" : "", NULL);
    const Axis y = axis_linear(share ? 1 : fmax(timeline_peak(summary, timeline), roof),
                               share ? "%" : metric_info(timeline->metric)->unit, title);
    const Plot plot = plot_add(parent, PLOT_STRIP, label, time_axis(summary), y);

    /* A value holds for all of its bin, so even a single one shows. */
    Point points[2 * TIMELINE_MAX_BINS];
    const size_t count = 2 * (size_t)summary->bins;
    for (size_t i = 0; i < count; i++) {
        const size_t bin = i / 2, edge = bin + i % 2;
        points[i] = (Point){summary->span * edge / summary->bins, timeline->values[bin]};
    }
    plot_area(&plot, points, count, estimated ? "accent estimated" : "accent");
    plot_line(&plot, points, count, estimated ? "accent estimated" : "accent");
    mark_phases(&plot, summary);
    if (isfinite(roof)) {
        plot_line(&plot, (Point[]){{0, roof}, {summary->span, roof}}, 2, "roof minor");
        plot_label(&plot, (Point){summary->span, roof}, (Point){0, -4}, 0, "end roof minor",
                   "hardware limit");
    }
}

/* The others are one click away. */
static bool is_prominent(const Summary *summary, const Timeline *timeline)
{
    const double megabyte_a_second = 1e6;
    switch (timeline->metric) {
    case METRIC_CPU_UTILIZATION:
    case METRIC_FLOP_RATE:
    case METRIC_MEMORY_BANDWIDTH:
    case METRIC_MEMORY_USED:
    case METRIC_GPU_UTILIZATION:
    case METRIC_GPU_BANDWIDTH:
    case METRIC_GPU_MEMORY_USED:
        return true;
    case METRIC_WAIT_SHARE:
        return timeline_peak(summary, timeline) > 0;
    case METRIC_IO_READ:
    case METRIC_IO_WRITE:
    case METRIC_FS_READ:
    case METRIC_FS_WRITE:
    case METRIC_INFINIBAND_OUT:
    case METRIC_ETHERNET_OUT:
        return timeline_peak(summary, timeline) > megabyte_a_second * summary->whole->nodes;
    default:
        return false;
    }
}

static void add_timelines(Node *parent, const Summary *summary)
{
    Node *section = page_section(parent, "Over time",
                                 summary->phases->len > 0
                                     ? "All nodes together. The job is split into phases where its "
                                       "behaviour changes, and each has its own verdict."
                                     : "All nodes together.");
    if (summary->phases->len > 0)
        add_phase_band(section, summary);
    Node *prominent = node_add(section, "div", NULL), *others = NULL;
    for (guint i = 0; i < summary->timelines->len; i++) {
        const Timeline *timeline = &g_array_index(summary->timelines, Timeline, i);
        const bool shown = is_prominent(summary, timeline);
        if (!shown && !others)
            others = page_details(section, "More timelines");
        add_timeline(shown ? prominent : others, summary, timeline);
    }
}

static void label_row(const Plot *plot, const char *name, guint row, guint rows)
{
    const double top = rows - row;
    plot_tooltip(plot_bar(plot, (Point){0, top}, (Point){plot->x.high, top - 1}, "hover"), name);
    if (row % ((rows + MAX_ROW_LABELS - 1) / MAX_ROW_LABELS) != 0)
        return;
    /* Of "node1 to node8" or "node1 core 5", the first word says most. */
    g_autofree char *start =
        g_strndup(name, strcspn(name, text_width(name) > ROW_LABEL_WIDTH ? " " : ""));
    g_autofree char *label = text_shorten(start, ROW_LABEL_WIDTH);
    plot_label(plot, (Point){0, top - 0.5}, (Point){-6, 4}, 0, "end", label);
}

static void add_heatmap(Node *parent, const Summary *summary)
{
    Node *section = page_section(parent, "Who was busy, and when",
                                 "Each row is a core or, in a larger job, one or more nodes. A row "
                                 "that differs from the others points to work that is not shared "
                                 "evenly. A core that spins while it waits also counts as busy.");
    const guint count = summary->heatmap->len;
    const Plot plot = plot_add(section, count > 4 ? PLOT_PANEL : PLOT_STRIP, "Heat map of CPU use",
                               time_axis(summary), (Axis){.high = count});
    g_autofree const float **rows = g_new(const float *, count);
    for (guint i = 0; i < count; i++)
        rows[i] = g_array_index(summary->heatmap, HeatRow, i).values;
    plot_cells(&plot, rows, count, summary->bins);
    for (guint i = 0; i < count; i++)
        label_row(&plot, g_array_index(summary->heatmap, HeatRow, i).name, i, count);
    mark_phases(&plot, summary);

    Node *legend = node_add(section, "div", "legend");
    page_legend(legend, "cold", "Idle");
    page_legend(legend, "hot", "Busy");
    page_legend(legend, "blank", "Not measured");
}

static void add_node_speeds(Node *parent, const GArray *speeds)
{
    const NodeSpeed *nodes = (const NodeSpeed *)speeds->data, *slowest = nodes;
    g_autofree Point *points = g_new(Point, 2 * (size_t)speeds->len);
    double greatest = 1;
    for (guint i = 0; i < speeds->len; i++) {
        points[2 * i] = (Point){i, nodes[i].speed};
        points[2 * i + 1] = (Point){i + 1, nodes[i].speed};
        greatest = fmax(greatest, nodes[i].speed);
        slowest = nodes[i].speed < slowest->speed ? &nodes[i] : slowest;
    }
    Node *section = page_section(parent, "Node by node",
                                 "How fast each node got its work done, where the median is 100%.");
    const Plot plot = plot_add(section, PLOT_STRIP, "Speed of each node",
                               (Axis){.high = speeds->len, .title = "Nodes, in order"},
                               axis_linear(greatest, "%", NULL));
    plot_area(&plot, points, 2 * (size_t)speeds->len, "accent");
    plot_line(&plot, points, 2 * (size_t)speeds->len, "accent");
    const double noticeably_slow = 0.97;
    if (slowest->speed < noticeably_slow) {
        plot_point(&plot, (Point){(double)(slowest - nodes) + 0.5, slowest->speed}, 4, "warning",
                   NULL);
        node_add_printf(section, "p", NULL, "The slowest is %s, at %s.", slowest->name,
                        percent(slowest->speed).text);
    }
}

void add_course_sections(Node *parent, const Summary *summary)
{
    const bool has_course = summary->bins > 0 && summary->span > 0;
    if (has_course && summary->timelines->len > 0)
        add_timelines(parent, summary);
    if (has_course && summary->heatmap->len > 0)
        add_heatmap(parent, summary);
    if (summary->node_speeds->len > 0)
        add_node_speeds(parent, summary->node_speeds);
}
