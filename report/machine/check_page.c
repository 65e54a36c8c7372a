/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A node check as a page: each stencil over its sizes and over cores, beside the two models. */
#include "report/machine/check_report.h"
#include "report/machine/describe.h"
#include "report/render/page.h"
#include "report/render/plot.h"
#include "report/render/wording.h"

#include <string.h>

static const double POINT_RADIUS = 4;

typedef enum {
    OVER_SIZES,
    OVER_CORES,
} Course;

/* Over sizes it shows cycles, in which the layer conditions are steps; over cores, the rate. */
static Point place(const Check *check, const Case *c, Course course, double cycles)
{
    if (course == OVER_SIZES)
        return (Point){(double)c->grid.edge, cycles};
    return (Point){c->cores, check->machine->clock * LINE_DOUBLES / cycles};
}

static GPtrArray *select_cases(const Check *check, const Stencil *stencil, Course course)
{
    GPtrArray *cases = g_ptr_array_new();
    for (guint i = 0; i < check->cases->len; i++) {
        Case *c = &g_array_index(check->cases, Case, i);
        if (c->grid.stencil == stencil && (course == OVER_SIZES ? c->cores == 1 : c->in_scaling))
            g_ptr_array_add(cases, c);
    }
    return cases;
}

static void add_measurement(const Plot *plot, Point at, const Case *c)
{
    const char *class = case_deviates(c)                   ? "bad"
                        : c->outcome == OUTCOME_TRANSITION ? "neutral estimated"
                                                           : "good";
    g_autofree char *tooltip = g_strdup_printf("N=%zu on %s, data in %s: %s of the predicted rate",
                                               c->grid.edge, counted(c->cores, "core").text,
                                               level_name(c->home), percent(case_ratio(c)).text);
    plot_tooltip(plot_point(plot, at, POINT_RADIUS, class, NULL), tooltip);
}

static void add_plot(Node *parent, const Check *check, const Stencil *stencil, Course course)
{
    g_autoptr(GPtrArray) cases = select_cases(check, stencil, course);
    const guint count = cases->len;
    if (count < 2)
        return;
    g_autofree Point *ecm = g_new(Point, count);
    g_autofree Point *roofline = g_new(Point, count);
    g_autofree Point *measured = g_new(Point, count);
    g_autofree double *cores = g_new(double, count);
    double highest = 0;
    for (guint i = 0; i < count; i++) {
        const Case *c = cases->pdata[i];
        ecm[i] = place(check, c, course, c->ecm);
        roofline[i] = place(check, c, course, c->roofline);
        measured[i] = place(check, c, course, c->measured);
        cores[i] = c->cores;
        highest = fmax(highest, fmax(measured[i].y, fmax(ecm[i].y, roofline[i].y)));
    }

    const double last = measured[count - 1].x;
    const Axis over_cores = {1, last, true, "1", "Cores", cores, count};
    const Plot plot =
        course == OVER_SIZES
            ? plot_add(parent, PLOT_CHART, "Cycles of one core over the grid's size",
                       axis_logarithmic(measured[0].x, last, "1", "Points along an edge"),
                       axis_linear(highest, "1", "Cycles for 8 updates on one core"))
            : plot_add(parent, PLOT_CHART, "Rate over the number of cores", over_cores,
                       axis_linear(highest, "1/s", "Updates with data in memory"));
    plot_line(&plot, ecm, count, "s0");
    plot_line(&plot, roofline, count, "s1");
    for (guint i = 0; i < count; i++)
        add_measurement(&plot, measured[i], cases->pdata[i]);
}

static void add_stencil(Node *body, const Check *check, const Stencil *stencil)
{
    g_autofree char *heading =
        g_strdup_printf("%s (%d points)", stencil->name, stencil_points(stencil));
    Node *section = page_section(body, heading, NULL);
    Node *legend = node_add(section, "div", "legend");
    page_legend(legend, "s0", "ECM");
    page_legend(legend, "s1", "Roofline");
    page_legend(legend, "good", "Measured, as predicted");
    page_legend(legend, "bad", "Deviates");
    page_legend(legend, "neutral estimated", "Near a cache's limit");
    Node *columns = node_add(section, "div", "columns");
    add_plot(columns, check, stencil, OVER_SIZES);
    add_plot(columns, check, stencil, OVER_CORES);
}

Document *check_page(const Check *check, const Record *node)
{
    g_autofree char *title = g_strdup_printf(
        "Check of %s against %s", record_fact(node, FACT_NODE_NAME), check->machine->name);
    g_autofree char *words = machine_words(check->machine);
    Node *body;
    Document *page = page_new(title, words, &body);

    g_autoptr(GPtrArray) findings = check_findings(check);
    Node *list = node_add(page_section(body, findings->pdata[0], NULL), "ul", NULL);
    for (guint i = 1; i < findings->len; i++)
        node_add_text(list, "li", NULL, findings->pdata[i]);
    for (StencilKind kind = 0; kind < STENCIL_COUNT; kind++)
        add_stencil(body, check, stencil_info(kind));

    Node *runs = page_section(body, "All runs",
                              "Cycles for 8 updates: the ECM terms of one core, the two models and "
                              "the measurement. Rate is measured over that of the slower model.");
    g_autoptr(Table) table = check_table(check, true);
    table_write_html(table, node_add(runs, "div", "tall"));

    Node *facts = node_add(page_section(body, "The node's state", NULL), "dl", NULL);
    page_fact(facts, "check", record_fact(node, FACT_JOB_ID));
    page_fact(facts, "start", local_time(check->start).text);
    g_autoptr(GList) state = check_state(node);
    for (const GList *name = state; name; name = name->next)
        page_fact(facts, strchr(name->data, '.') + 1, record_fact(node, name->data));
    return page;
}
