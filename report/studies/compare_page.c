/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plots of a comparison. */
#include "report/render/page.h"
#include "report/render/plot.h"
#include "report/render/roofline.h"
#include "report/render/wording.h"
#include "report/studies/compare_report.h"

enum {
    MAX_PLOTTED = 8,  /* variants: there are no more colours */
    MAX_POINTS = 400, /* kernels of each */
    MAX_LABEL_WIDTH = 28,
};

static const double KERNEL_RADIUS = 3, MEAN_RADIUS = 7;
static const double SAME_ROOF = 0.05;
static const double CLOUD_WIDTH = 0.6; /* of a variant's column */

static guint plotted(const Comparison *comparison)
{
    return MIN(comparison->variants->len, MAX_PLOTTED);
}

/* The variant's results (const Result *) for its kernels or, if it has none, for the whole job. */
static GPtrArray *results_of(const Comparison *comparison, guint variant)
{
    GPtrArray *results = g_ptr_array_new();
    for (guint k = 0; k < comparison->kernels->len && results->len < MAX_POINTS; k++) {
        Result *result = kernel_result(comparison->kernels->pdata[k], variant);
        if (result)
            g_ptr_array_add(results, result);
    }
    if (results->len == 0)
        g_ptr_array_add(results, kernel_result(comparison->whole, variant));
    return results;
}

static void add_legend(Node *parent, const Comparison *comparison)
{
    Node *legend = node_add(parent, "div", "legend");
    for (guint v = 0; v < plotted(comparison); v++) {
        g_autofree char *name =
            text_shorten(comparison_variant(comparison, v)->name, MAX_LABEL_WIDTH);
        g_autofree char *label = g_strdup_printf("#%u %s", v + 1, name);
        page_legend(legend, series_class(v), label);
    }
}

/* Spreads points across the variant's column: its kernels or, without any, its repeats. */
static void add_cloud(GArray *points, GPtrArray *names, const Comparison *comparison, guint variant)
{
    const Result *whole = kernel_result(comparison->whole, variant);
    g_autoptr(GPtrArray) results = results_of(comparison, variant);
    const bool of_runs = !comparison->standings[variant].of_kernels;
    const guint count = of_runs ? MIN(whole->repeats->len, MAX_POINTS) : variant ? results->len : 0;
    for (guint i = 0; i < count; i++) {
        const Sample *sample =
            of_runs ? whole->repeats->pdata[i] : &((const Result *)results->pdata[i])->mean;
        const Point point = {
            variant + 1 + CLOUD_WIDTH * ((i + 0.5) / count - 0.5),
            of_runs
                ? whole->speedup * whole->mean.values[TRAIT_SECONDS] / sample->values[TRAIT_SECONDS]
                : ((const Result *)results->pdata[i])->speedup,
        };
        g_array_append_val(points, point);
        g_ptr_array_add(names, (char *)(of_runs ? "One run" : sample->name));
    }
}

static Axis speedup_axis(const GArray *points)
{
    double least = 1, greatest = 1;
    for (guint i = 0; i < points->len; i++) {
        least = fmin(least, g_array_index(points, Point, i).y);
        greatest = fmax(greatest, g_array_index(points, Point, i).y);
    }
    return greatest / least > 10 ? axis_logarithmic(least, greatest, "1", "Speed-up")
                                 : axis_linear(1.05 * greatest, "1", "Speed-up");
}

static void add_speedups(Node *parent, const Comparison *comparison)
{
    static const double numbers[MAX_PLOTTED] = {1, 2, 3, 4, 5, 6, 7, 8};
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint v = 0; v < plotted(comparison); v++)
        add_cloud(points, names, comparison, v);

    Node *section =
        page_section(parent, "Speed-up over the baseline",
                     comparison->standings[1].of_kernels
                         ? "Small points are kernels, and large ones their geometric mean."
                         : "Small points are runs, and large ones their mean.");
    const Axis x = {0.5,     plotted(comparison) + 0.5, false, "1", "Variant",
                    numbers, plotted(comparison)};
    const Plot plot =
        plot_add(section, PLOT_CHART, "Speed-up of each variant", x, speedup_axis(points));
    plot_line(&plot, (Point[]){{x.low, 1}, {x.high, 1}}, 2, "minor");
    for (guint i = 0; i < points->len; i++) {
        const Point at = g_array_index(points, Point, i);
        g_autofree char *tooltip =
            g_strdup_printf("%s: %s", (char *)names->pdata[i], times(at.y).text);
        plot_tooltip(
            plot_point(&plot, at, KERNEL_RADIUS, series_class((size_t)lround(at.x) - 1), NULL),
            tooltip);
    }
    for (guint v = 0; v < plotted(comparison); v++) {
        const Point at = {v + 1, comparison->standings[v].speedup};
        g_autofree char *class = g_strconcat(series_class(v), " emphasized", NULL);
        plot_point(&plot, at, MEAN_RADIUS, class, NULL);
        plot_label(&plot, at, (Point){0, -12}, 0, "middle tag", times(at.y).text);
    }
    add_legend(section, comparison);
}

/* One that another variant has drawn is left out. The first is the main one. */
static void add_roof(GArray *roofs, const Comparison *comparison, guint variant, bool is_bandwidth)
{
    static const char *const labels[2][2] = {{"Peak", "Memory"}, {"Best", "Best"}};
    const Standing *standing = &comparison->standings[variant];
    const double value = is_bandwidth ? standing->memory_roof : standing->flop_peak;
    bool is_main = true;
    for (guint i = 0; i < roofs->len; i++) {
        const Roof *other = &g_array_index(roofs, Roof, i);
        is_main &= other->is_bandwidth != is_bandwidth;
        if (fabs(other->value / value - 1) < SAME_ROOF)
            return;
    }
    const Roof roof = {labels[standing->roof_observed][is_bandwidth], value, is_bandwidth,
                       is_main ? ROOF_MAIN : ROOF_MINOR, is_main ? NULL : series_class(variant)};
    g_array_append_val(roofs, roof);
}

/* The highest comes first, since the plot shades what lies under it. */
static GArray *find_roofs(const Comparison *comparison)
{
    GArray *roofs = g_array_new(FALSE, FALSE, sizeof(Roof));
    const Standing *standings = comparison->standings;
    guint highest = 0;
    for (guint v = 1; v < plotted(comparison); v++) {
        if (standings[v].memory_roof > fmax(standings[highest].memory_roof, 0))
            highest = v;
    }
    for (guint i = 0; i < plotted(comparison); i++) {
        add_roof(roofs, comparison, (highest + i) % plotted(comparison), true);
        add_roof(roofs, comparison, (highest + i) % plotted(comparison), false);
    }
    return roofs;
}

static void add_roofline(Node *parent, const Comparison *comparison)
{
    g_autoptr(GArray) roofs = find_roofs(comparison);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(RooflinePoint));
    for (guint v = 0; v < plotted(comparison); v++) {
        g_autoptr(GPtrArray) results = results_of(comparison, v);
        for (guint i = 0; i < results->len; i++) {
            const Sample *mean = &((const Result *)results->pdata[i])->mean;
            const RooflinePoint point = {sample_intensity(mean), mean->values[TRAIT_FLOP_RATE],
                                         .name = mean->name, .class = series_class(v),
                                         .estimated = mean->origin == ORIGIN_SAMPLED};
            if (roofline_can_place(&point))
                g_array_append_val(points, point);
        }
    }
    if (points->len == 0)
        return;
    Node *section = page_section(parent, "Roofline", NULL);
    roofline_add(section, (const Roof *)roofs->data, roofs->len,
                 (const RooflinePoint *)points->data, points->len);
    add_legend(section, comparison);
}

/* The paper's question: does what bounds a kernel here tell what it gains there? */
static void add_groups(Node *parent, const Comparison *comparison)
{
    guint other = 1;
    for (guint v = 2; v < comparison->variants->len; v++) {
        if (fabs(log(comparison->standings[v].speedup)) >
            fabs(log(comparison->standings[other].speedup)))
            other = v;
    }
    const bool divided =
        !isnan(g_array_index(comparison->groups, Group, 0).centre.values[TRAIT_MEMORY]);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    for (guint k = 0; k < comparison->kernels->len && points->len < MAX_POINTS; k++) {
        Kernel *kernel = comparison->kernels->pdata[k];
        const Result *result = kernel_result(kernel, other);
        if (kernel->group == 0 || !result)
            continue;
        const double *shares = kernel_result(kernel, comparison->profiled)->mean.values;
        const Point point = {shares[divided ? TRAIT_MEMORY : TRAIT_BACKEND], result->speedup};
        g_array_append_val(points, point);
        g_ptr_array_add(kernels, kernel);
    }
    g_autofree char *heading = g_strdup_printf("Which kernels gain in #%u?", other + 1);
    g_autofree char *title =
        g_strdup_printf("Issue slots that wait for %s in #%u", divided ? "data" : "the back end",
                        comparison->profiled + 1);
    Node *section = page_section(parent, heading, NULL);
    const Plot plot =
        plot_add(section, PLOT_CHART, heading, axis_linear(1, "%", title), speedup_axis(points));
    for (guint i = 0; i < points->len; i++) {
        const Kernel *kernel = kernels->pdata[i];
        plot_tooltip(plot_point(&plot, g_array_index(points, Point, i), 1.5 * KERNEL_RADIUS,
                                series_class((size_t)kernel->group - 1), NULL),
                     kernel->name);
    }
    Node *legend = node_add(section, "div", "legend");
    for (guint g = 0; g < MIN(comparison->groups->len, MAX_PLOTTED); g++) {
        g_autofree char *label = g_strdup_printf("Group %u", g + 1);
        page_legend(legend, series_class(g), label);
    }
}

Document *comparison_page(const Comparison *comparison, const Outline *outline)
{
    Node *beside, *below;
    Document *page = outline_page(outline, &beside, &below);
    add_speedups(beside, comparison);
    add_roofline(below, comparison);
    if (comparison->groups->len > 0)
        add_groups(below, comparison);
    return page;
}
