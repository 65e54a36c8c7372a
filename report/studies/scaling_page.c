/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plots of a scaling study. */
#include "report/render/page.h"
#include "report/render/plot.h"
#include "report/render/roofline.h"
#include "report/render/wording.h"
#include "report/studies/scaling_report.h"

enum {
    MAX_KERNELS = 6,
    MAX_ROOFS = 8, /* sizes whose ceilings are drawn */
    MAX_LABEL_WIDTH = 28,
};

static const double POINT_RADIUS = 4.5;
static const double LEAST_ROOF_GAP = 1.25; /* nearer ceilings cannot be told apart */

typedef struct {
    GArray *roofs, *points; /* Roof, RooflinePoint */
    GStringChunk *strings;
} Drawing;

static const char *stage_class(const Stage *stage)
{
    return isnan(stage->gain) ? "neutral" : tone_class(shape_tone(stage->shape));
}

static Trait nearest_ceiling(const Stage *stage)
{
    const double by_memory =
        sample_intensity(&stage->sample) * stage_value(stage, TRAIT_MEMORY_ROOF);
    return by_memory > stage_value(stage, TRAIT_FLOP_PEAK) ? TRAIT_FLOP_PEAK : TRAIT_MEMORY_ROOF;
}

/* A profile has the ceilings of its whole GPU, however many SMs it used. */
static char *roof_label(const Scaling *scaling, const Stage *stage, Trait ceiling)
{
    if (scaling->same_hardware || stage->trial->kernels_only)
        return g_strdup(ceiling == TRAIT_MEMORY_ROOF ? "Memory" : "Peak");
    return g_strconcat(scaling_size(scaling, stage).text, ":", NULL);
}

/* From the largest size down, so that its ceiling is the main one. Sizes between the ends get only
 * the one that they are under. */
static void add_roofs(Drawing *drawing, const Scaling *scaling, Trait ceiling)
{
    double above = INFINITY;
    int count = 0;
    for (guint i = scaling->whole->stages->len; i-- > 0;) {
        const Stage *stage = trajectory_stage(scaling->whole, i);
        const double value = stage_value(stage, ceiling);
        const bool labelled = count == 0 || i == 0;
        const bool matters = labelled || (count < MAX_ROOFS && nearest_ceiling(stage) == ceiling);
        if (!matters || !(value * LEAST_ROOF_GAP <= above))
            continue;
        g_autofree char *label = roof_label(scaling, stage, ceiling);
        const Roof roof = {labelled ? g_string_chunk_insert(drawing->strings, label) : NULL, value,
                           ceiling == TRAIT_MEMORY_ROOF, count++ == 0 ? ROOF_MAIN : ROOF_MINOR,
                           NULL};
        g_array_append_val(drawing->roofs, roof);
        above = value;
    }
}

/* Without a class, each step has the colour of its shape. Returns whether any point has a place. */
static bool add_points(Drawing *drawing, const Scaling *scaling, const Trajectory *trajectory,
                       const char *class)
{
    bool placed = false;
    for (guint i = 0; i < trajectory->stages->len; i++) {
        const Stage *stage = trajectory_stage(trajectory, i);
        const Text size = quantity(stage->concurrency, "1");
        const RooflinePoint point = {
            .intensity = sample_intensity(&stage->sample),
            .flop_rate = stage_value(stage, TRAIT_FLOP_RATE),
            .label = g_string_chunk_insert(drawing->strings, size.text),
            .name = g_string_chunk_insert(drawing->strings, scaling_size(scaling, stage).text),
            .class = class ? class : stage_class(stage),
            .estimated = stage->sample.origin == ORIGIN_SAMPLED,
            .joined = i > 0,
        };
        g_array_append_val(drawing->points, point);
        placed |= roofline_can_place(&point);
    }
    return placed;
}

static void add_shape_legend(Node *parent)
{
    Node *legend = node_add(parent, "div", "legend");
    page_legend(legend, "good", "Scales");
    page_legend(legend, "warning", "Gains less than it should");
    page_legend(legend, "bad", "Falls");
}

static void add_kernel_legend(Node *parent, const GPtrArray *kernels)
{
    Node *legend = node_add(parent, "div", "legend");
    for (guint k = 0; k < MIN(kernels->len, MAX_KERNELS); k++) {
        g_autofree char *name =
            text_shorten(((const Trajectory *)kernels->pdata[k])->name, MAX_LABEL_WIDTH);
        page_legend(legend, series_class(k), name);
    }
}

/* Of the workload or of its longest kernels. Returns whether there was anything to draw. */
static bool add_trajectories(Node *parent, const Scaling *scaling, bool of_kernels)
{
    g_autoptr(GArray) roofs = g_array_new(FALSE, FALSE, sizeof(Roof));
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(RooflinePoint));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    Drawing drawing = {roofs, points, strings};
    bool placed = !of_kernels && add_points(&drawing, scaling, scaling->whole, NULL);
    for (guint k = 0; of_kernels && k < MIN(scaling->kernels->len, MAX_KERNELS); k++)
        placed |= add_points(&drawing, scaling, scaling->kernels->pdata[k], series_class(k));
    if (!placed)
        return false;
    add_roofs(&drawing, scaling, TRAIT_MEMORY_ROOF);
    add_roofs(&drawing, scaling, TRAIT_FLOP_PEAK);

    Node *section = page_section(parent, of_kernels ? "The longest kernels" : "Trajectory", NULL);
    roofline_add(section, (const Roof *)roofs->data, roofs->len,
                 (const RooflinePoint *)points->data, points->len);
    if (of_kernels)
        add_kernel_legend(section, scaling->kernels);
    else
        add_shape_legend(section);
    node_add_printf(section, "p", "explain",
                    "Numbers are %ss%s. Straight up is more bandwidth; a bend to the left is lost "
                    "locality, and one to the right is gained cache.",
                    scaling->unit,
                    roofs->len > 2 ? ", and thin lines the ceilings of smaller sizes" : "");
    return true;
}

static double speedup_of(const Stage *stage)
{
    return stage->speedup;
}

static double bandwidth_of(const Stage *stage)
{
    return stage_value(stage, TRAIT_BANDWIDTH);
}

static double memory_roof_of(const Stage *stage)
{
    return stage_value(stage, TRAIT_MEMORY_ROOF);
}

static double linear_of(const Stage *stage)
{
    return stage->speedup / stage->efficiency;
}

static double waiting_of(const Stage *stage)
{
    return stage_value(stage, TRAIT_WAIT_SHARE);
}

typedef struct {
    const char *heading, *unit;
    double (*value)(const Stage *stage);
    double (*bound)(const Stage *stage); /* or NULL */
    const char *bound_name;
} Curve;

static const Curve CURVES[] = {
    {"Speed-up", "1", speedup_of, linear_of, "Dashed: ideal"},
    {"Memory bandwidth", "B/s", bandwidth_of, memory_roof_of, "Dashed: the ceiling"},
    {"Waiting", "%", waiting_of, NULL, NULL},
    {"Energy for the same work", "J", stage_energy, NULL, NULL},
};

static void add_curve(Node *parent, const Scaling *scaling, const Curve *curve)
{
    const Trajectory *whole = scaling->whole;
    const guint count = whole->stages->len;
    g_autofree Point *values = g_new(Point, count);
    g_autofree Point *bounds = g_new(Point, count);
    double highest = NAN, highest_bound = NAN, lowest_bound = NAN;
    for (guint i = 0; i < count; i++) {
        const Stage *stage = trajectory_stage(whole, i);
        values[i] = (Point){stage->concurrency, curve->value(stage)};
        bounds[i] = (Point){stage->concurrency, curve->bound ? curve->bound(stage) : NAN};
        highest = fmax(highest, values[i].y);
        highest_bound = fmax(highest_bound, bounds[i].y);
        lowest_bound = fmin(lowest_bound, bounds[i].y);
    }
    if (!(highest > 0))
        return;
    const bool bounded = lowest_bound <= 2 * highest;
    const double top = bounded ? CLAMP(highest_bound, highest, 2 * highest) : highest;
    const Plot plot = plot_add(
        page_section(parent, curve->heading, bounded ? curve->bound_name : NULL), PLOT_PANEL,
        curve->heading, axis_linear(trajectory_last(whole)->concurrency, "1", scaling->heading),
        axis_linear(top, curve->unit, NULL));
    plot_line(&plot, bounds, count, "minor");
    plot_line(&plot, values, count, "neutral");
    for (guint i = 0; i < count; i++) {
        const Stage *stage = trajectory_stage(whole, i);
        g_autofree char *tooltip = g_strdup_printf("%s: %s", scaling_size(scaling, stage).text,
                                                   axis_label(&plot.y, values[i].y).text);
        plot_tooltip(plot_point(&plot, values[i], POINT_RADIUS, stage_class(stage), NULL), tooltip);
    }
}

Document *scaling_page(const Scaling *scaling, const Outline *outline)
{
    Node *beside, *below;
    Document *page = outline_page(outline, &beside, &below);
    const bool drawn = add_trajectories(beside, scaling, false);
    for (size_t i = 0; i < G_N_ELEMENTS(CURVES); i++)
        add_curve(i == 0 && !drawn ? beside : below, scaling, &CURVES[i]);
    add_trajectories(below, scaling, true);
    return page;
}
