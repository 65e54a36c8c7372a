/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/roofline.h"

#include "report/render/plot.h"
#include "report/render/terminal.h"

#include <math.h>

/* A point further than this from the roofs is drawn at the edge, or it would squash all else. */
static const double MAX_REACH = 1e6;
static const double BEYOND_ANY_MACHINE = 1e21;

/* As shares of the plot, at about the size that it has on a desktop. */
static const double LETTER_WIDTH = 0.018, LABEL_HEIGHT = 0.045;

typedef struct {
    Plot plot;
    double bandwidth, flop_rate; /* of the main roofs; NAN without one */
    double top_bandwidth, top_flop_rate;
    double heaviest;
} Chart;

static bool is_drawable(double value)
{
    return value > 0 && value < BEYOND_ANY_MACHINE;
}

bool roofline_can_place(const RooflinePoint *point)
{
    return is_drawable(point->intensity) && is_drawable(point->flop_rate);
}

static void find_main_roofs(Chart *chart, const Roof *roofs, size_t count)
{
    for (const Roof *roof = roofs; roof < roofs + count; roof++) {
        if (!is_drawable(roof->value) || roof->role == ROOF_LOCUS)
            continue;
        double *first = roof->is_bandwidth ? &chart->bandwidth : &chart->flop_rate;
        double *top = roof->is_bandwidth ? &chart->top_bandwidth : &chart->top_flop_rate;
        if (roof->role == ROOF_MAIN && isnan(*first))
            *first = roof->value;
        *top = fmax(*top, roof->value);
    }
}

/* fmin and fmax pass over NAN, so whatever is not known has no say. */
static void choose_axes(const Chart *chart, const Roof *roofs, size_t roof_count,
                        const RooflinePoint *points, size_t point_count, Axis *x, Axis *y)
{
    const double ridge = chart->flop_rate / chart->bandwidth;
    Point least = {fmin(ridge / 20, 0.5), NAN}, greatest = {fmax(ridge * 5, 5), NAN};
    for (const RooflinePoint *point = points; point < points + point_count; point++) {
        if (!roofline_can_place(point))
            continue;
        least = (Point){fmin(least.x, point->intensity / 1.5), fmin(least.y, point->flop_rate / 2)};
        greatest = (Point){fmax(greatest.x, point->intensity * 1.5),
                           fmax(greatest.y, point->flop_rate * 2)};
    }
    *x = axis_logarithmic(fmax(least.x, 1 / MAX_REACH), fmin(greatest.x, MAX_REACH), "1",
                          "Intensity: flops for each byte of memory traffic");
    for (const Roof *roof = roofs; roof < roofs + roof_count; roof++) {
        if (!is_drawable(roof->value))
            continue;
        least.y = fmin(least.y, roof->is_bandwidth ? roof->value * x->low : roof->value / 2);
        greatest.y = fmax(greatest.y, roof->value * 1.6);
    }
    *y = axis_logarithmic(fmax(least.y, greatest.y / (MAX_REACH * MAX_REACH)), greatest.y, "",
                          "Speed: flops per second");
}

static double main_roof_at(const Chart *chart, double intensity)
{
    return fmin(chart->flop_rate, chart->bandwidth * intensity);
}

static void shade_regions(const Chart *chart)
{
    const Plot *plot = &chart->plot;
    const double ridge = chart->flop_rate / chart->bandwidth;
    if (isnan(ridge))
        return;
    const Point top = {ridge, chart->flop_rate};
    const Point left[] = {{plot->x.low, chart->bandwidth * plot->x.low}, top};
    const Point right[] = {top, {plot->x.high, chart->flop_rate}};
    plot_area(plot, left, 2, "memory-side");
    plot_area(plot, right, 2, "compute-side");
    plot_label(plot, (Point){ridge, plot->y.low}, (Point){-6, -6}, 0, "end side memory-side",
               "limited by memory");
    plot_label(plot, (Point){ridge, plot->y.low}, (Point){6, -6}, 0, "side compute-side",
               "by cores");
}

/* The angle at which bandwidths rise on the screen. */
static double slope_degrees(const Plot *plot)
{
    const double decades_across = log(plot->x.high / plot->x.low);
    const double decades_up = log(plot->y.high / plot->y.low);
    return atan(decades_across / decades_up / PLOT_ASPECT) * 180 / G_PI;
}

static void draw_roof(const Chart *chart, const Roof *roof)
{
    static const char *const roles[] = {"roof", "roof minor", "roof locus"};
    const Plot *plot = &chart->plot;
    g_autofree char *class = g_strjoin(" ", roles[roof->role], roof->class, NULL);
    const Text value = quantity(roof->value, roof->is_bandwidth ? "B/s" : "flop/s");
    g_autofree char *label = g_strjoin(" ", roof->label, value.text, NULL);
    if (roof->is_bandwidth) {
        const double start = fmax(plot->x.low, plot->y.low / roof->value);
        const double end = fmin(plot->x.high, chart->top_flop_rate / roof->value);
        const Point line[] = {{start, start * roof->value}, {end, end * roof->value}};
        const Point middle = {sqrt(start * end), sqrt(start * end) * roof->value};
        g_autofree char *centred = g_strconcat("middle ", class, NULL);
        plot_line(plot, line, 2, class);
        plot_label(plot, middle, (Point){0, roof->role == ROOF_LOCUS ? 14 : -9},
                   slope_degrees(plot), centred, label);
    } else {
        const double start = fmax(plot->x.low, roof->value / chart->top_bandwidth);
        const Point line[] = {{start, roof->value}, {plot->x.high, roof->value}};
        g_autofree char *at_end = g_strconcat("end ", class, NULL);
        plot_line(plot, line, 2, class);
        plot_label(plot, line[1], (Point){-4, -6}, 0, at_end, label);
    }
}

static Point place_of(const Chart *chart, const RooflinePoint *point)
{
    const Plot *plot = &chart->plot;
    return (Point){CLAMP(point->intensity, plot->x.low, plot->x.high),
                   CLAMP(point->flop_rate, plot->y.low, plot->y.high)};
}

static double radius_of(const Chart *chart, const RooflinePoint *point)
{
    if (point->emphasized)
        return 7;
    return point->weight > 0 ? 2.5 + 7 * sqrt(fmin(point->weight / chart->heaviest, 1)) : 4.5;
}

static const char *colour_of(const RooflinePoint *point)
{
    return point->class ? point->class : "accent";
}

static void draw_point(const Chart *chart, const RooflinePoint *point)
{
    const Plot *plot = &chart->plot;
    const Point at = place_of(chart, point);
    const double radius = radius_of(chart, point);
    if (point->emphasized && main_roof_at(chart, at.x) > at.y)
        plot_line(plot, (Point[]){at, {at.x, main_roof_at(chart, at.x)}}, 2, "headroom");

    g_autofree char *class = g_strconcat(colour_of(point), point->estimated ? " estimated" : "",
                                         point->emphasized ? " emphasized" : "", NULL);
    g_autofree char *tooltip = g_strdup_printf(
        "%s%s%s at %s%s", point->name ? point->name : "", point->name ? ": " : "",
        quantity(point->flop_rate, "flop/s").text, quantity(point->intensity, "flop/B").text,
        point->estimated ? " (estimated)" : "");
    plot_tooltip(plot_point(plot, at, radius, class, point->link), tooltip);
}

typedef struct {
    double left, right, height;
} LabelBox;

static bool claim_room(GArray *taken, LabelBox box)
{
    for (guint i = 0; i < taken->len; i++) {
        const LabelBox *other = &g_array_index(taken, LabelBox, i);
        if (box.left < other->right && other->left < box.right &&
            fabs(box.height - other->height) < LABEL_HEIGHT)
            return false;
    }
    g_array_append_val(taken, box);
    return true;
}

/* A label that would cover one before it, or cross the roof, is left to the tooltip. */
static void draw_label(const Chart *chart, const RooflinePoint *point, GArray *taken)
{
    const Plot *plot = &chart->plot;
    const Point at = place_of(chart, point);
    const double x = axis_position(&plot->x, at.x), y = axis_position(&plot->y, at.y);
    const double width = LETTER_WIDTH * (text_width(point->label) + 2);
    const bool leftwards = x + 1.4 * width > 1 && x > 0.5;
    const double left_end = at.x / pow(plot->x.high / plot->x.low, width);
    if (leftwards && !point->emphasized && main_roof_at(chart, left_end) < at.y)
        return;
    if (!claim_room(taken, leftwards ? (LabelBox){x - width, x, y} : (LabelBox){x, x + width, y}))
        return;
    const double gap = radius_of(chart, point) + 3;
    g_autofree char *class =
        g_strconcat(leftwards ? "end " : "", "tag ", point->emphasized ? "emphasized " : "",
                    colour_of(point), NULL);
    plot_label(plot, at, (Point){leftwards ? -gap : gap, gap + 4}, 0, class, point->label);
}

static void draw_points(const Chart *chart, const RooflinePoint *points, size_t count)
{
    const RooflinePoint *previous = NULL;
    for (const RooflinePoint *point = points; point < points + count; point++) {
        if (!point->joined)
            previous = NULL;
        if (!roofline_can_place(point))
            continue;
        if (previous)
            plot_line(&chart->plot, (Point[]){place_of(chart, previous), place_of(chart, point)}, 2,
                      colour_of(point));
        draw_point(chart, point);
        previous = point;
    }
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(LabelBox));
    for (size_t i = count; i-- > 0;)
        if (points[i].label && roofline_can_place(&points[i]))
            draw_label(chart, &points[i], taken);
}

void roofline_add(Node *parent, const Roof *roofs, size_t roof_count, const RooflinePoint *points,
                  size_t point_count)
{
    Chart chart = {.bandwidth = NAN, .flop_rate = NAN, .top_bandwidth = NAN, .top_flop_rate = NAN};
    find_main_roofs(&chart, roofs, roof_count);
    Axis x, y;
    choose_axes(&chart, roofs, roof_count, points, point_count, &x, &y);
    chart.plot = plot_add(parent, PLOT_CHART, "Roofline: speed over intensity", x, y);
    shade_regions(&chart);
    for (size_t i = 0; i < roof_count; i++)
        if (is_drawable(roofs[i].value))
            draw_roof(&chart, &roofs[i]);

    for (size_t i = 0; i < point_count; i++)
        chart.heaviest = fmax(chart.heaviest, points[i].weight);
    draw_points(&chart, points, point_count);
}
