/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The members, regions, phases and steps on a job's page. */
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/parts.h"
#include "report/render/plot.h"
#include "report/render/table.h"
#include "report/render/wording.h"

enum {
    MAX_ROWS = 250,
    ROWS_IN_VIEW = 12,
    MAX_EXPLAINED = 12,
    MAX_DOTS = 1000,
};

static const Metric PART_METRICS[] = {METRIC_CPU_UTILIZATION, METRIC_WAIT_SHARE,
                                      METRIC_FLOP_RATE,       METRIC_MEMORY_BANDWIDTH,
                                      METRIC_INTENSITY,       METRIC_GPU_UTILIZATION};

static Table *part_table(const char *kind, const GPtrArray *parts)
{
    const ColumnFlags number = COLUMN_NUMERIC | COLUMN_OPTIONAL;
    const TableColumn columns[] = {
        {.heading = kind, .width = TERMINAL_WIDTH},   {.heading = "Verdict"},
        {.heading = "Starts after", .flags = number}, {.heading = "Time", .flags = number},
        {.heading = "Cores", .flags = number},
    };
    bool starts_differ = false;
    for (guint i = 0; i < parts->len; i++)
        starts_differ |= ((const Part *)parts->pdata[i])->start > 0;
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (size_t m = 0; m < G_N_ELEMENTS(PART_METRICS); m++)
        table_add_column(table,
                         (TableColumn){.heading = metric_label(PART_METRICS[m]), .flags = number});
    table_add_column(table, (TableColumn){NULL, "Command", COLUMN_OPTIONAL, TERMINAL_WIDTH});
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        table_add_part(table, part);
        table_add_pattern(table, part_verdict(part)->pattern);
        table_add_quantity(table, starts_differ ? part->start : NAN, "s");
        table_add_quantity(table, part->elapsed, "s");
        table_add_quantity(table, part->cores > 0 ? part->cores : NAN, "1");
        for (size_t m = 0; m < G_N_ELEMENTS(PART_METRICS); m++)
            table_add_figure(table, part, PART_METRICS[m]);
        table_add_text(table, part->command);
    }
    return table;
}

static void add_verdicts(Node *section, const char *kind, const GPtrArray *parts)
{
    g_autoptr(GPtrArray) chosen = parts_choose(parts, MAX_EXPLAINED);
    Node *details = page_details(section, chosen->len < parts->len
                                              ? "Evidence and advice for those that matter most"
                                              : "Evidence and advice for each");
    for (guint i = 0; i < chosen->len; i++) {
        const Part *part = chosen->pdata[i];
        const Finding *verdict = part_verdict(part);
        node_add_printf(details, "h3", NULL, "%s %s: %s (%s confidence)", kind, part->name,
                        verdict->pattern->title, confidence_name(verdict->confidence));
        add_finding_text(details, verdict);
    }
}

static void add_list(Node *section, const char *kind, const GPtrArray *parts)
{
    if (parts->len > ROWS_IN_VIEW) {
        g_autofree char *verdicts = parts_verdicts(parts);
        node_add_printf(section, "p", NULL, "%u in all: %s.", parts->len, verdicts);
    }
    g_autoptr(GPtrArray) chosen = parts_choose(parts, MAX_ROWS);
    g_autoptr(Table) table = part_table(kind, chosen);
    table_write_html(table, node_add(section, "div", chosen->len > ROWS_IN_VIEW ? "tall" : NULL));
    if (chosen->len < parts->len)
        node_add_printf(section, "p", "explain",
                        "These are the %u that matter most. The XML and JSON summaries hold all.",
                        chosen->len);
    add_verdicts(section, kind, parts);
}

static void add_spread_row(Table *table, const GPtrArray *members, Metric metric)
{
    const Spread spread = parts_spread(members, metric);
    if (isnan(spread.median))
        return;
    const bool is_time = metric == METRIC_COUNT;
    table_add_text(table, is_time ? "Time" : metric_label(metric));
    const double values[] = {spread.least, spread.median, spread.greatest};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        table_add_number(table, values[i],
                         is_time ? duration(values[i]).text : metric_text(metric, values[i]).text);
}

static void add_spread(Node *parent, const GPtrArray *members)
{
    static const TableColumn columns[] = {{.heading = "Figure"},
                                          {.heading = "Least", .flags = COLUMN_NUMERIC},
                                          {.heading = "Median", .flags = COLUMN_NUMERIC},
                                          {.heading = "Greatest", .flags = COLUMN_NUMERIC}};
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    add_spread_row(table, members, METRIC_COUNT);
    for (size_t i = 0; i < HEADLINE_COUNT; i++)
        add_spread_row(table, members, HEADLINES[i].metric);
    table_write_html(table, parent);
}

static void add_member_times(Node *parent, const GPtrArray *members)
{
    g_autoptr(GPtrArray) chosen = parts_choose(members, MAX_DOTS);
    const Plot plot =
        plot_add(node_add(parent, "div", NULL), PLOT_PANEL, "Time of each member",
                 (Axis){.low = -1, .high = chosen->len, .title = "Members, in order"},
                 axis_linear(parts_spread(members, METRIC_COUNT).greatest, "s", "Time"));
    for (guint i = 0; i < chosen->len; i++) {
        const Part *member = chosen->pdata[i];
        plot_tooltip(plot_point(&plot, (Point){i, member->elapsed}, member->outlier ? 5 : 3.5,
                                member->outlier ? "bad" : "accent", NULL),
                     member->name);
    }
}

void add_part_sections(Node *parent, const Summary *summary)
{
    if (summary->members->len > 0) {
        Node *section = page_section(parent, "Members",
                                     "The jobs of this array, or the parts of this heterogeneous "
                                     "job. An outlier differs clearly from its peers.");
        Node *overview = node_add(section, "div", "columns");
        add_member_times(overview, summary->members);
        add_spread(overview, summary->members);
        add_list(section, "Member", summary->members);
    }
    if (summary->regions->len > 0)
        add_list(page_section(parent, "Regions",
                              "Marked parts of the program, or its kernels. Their rates are means "
                              "over their own time."),
                 "Region", summary->regions);
    if (summary->phases->len > 0)
        add_list(page_section(parent, "Phases", "Stretches in which the job behaves the same."),
                 "Phase", summary->phases);
    if (summary->steps->len > 1)
        add_list(page_section(parent, "Steps",
                              "Each srun starts a step; \u201cbatch\u201d is the script itself, "
                              "which is idle while it waits for one."),
                 "Step", summary->steps);
}
