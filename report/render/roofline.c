/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/roofline.h"

#include "report/render/plot.h"

#include <math.h>

/* A point further than this from the roofs is drawn at the edge, or it would squash all else. */
static const double MAX_REACH = 1e6;

typedef struct {
    Plot plot;
    double bandwidth, flop_rate; /* of the main roofs; NAN without one */
    double top_bandwidth, top_flop_rate;
    double heaviest;
} Chart;

static bool is_positive(double value)
{
    return isfinite(value) && value > 0;
}

bool roofline_can_place(const RooflinePoint *point)
{
    return is_positive(point->intensity) && is_positive(point->flop_rate);
}

static void find_main_roofs(Chart *chart, const Roof *roofs, size_t count)
{
    for (const Roof *roof = roofs; roof < roofs + count; roof++) {
        if (!is_positive(roof->value) || roof->role == ROOF_LOCUS)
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
    Point least = {fmin(ridge / 20, 0.5), NAN}, greatest = {fmax(ridge * 4, 5), NAN};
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
        if (!is_positive(roof->value))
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
               "memory limits");
    plot_label(plot, (Point){ridge, plot->y.low}, (Point){6, -6}, 0, "side compute-side",
               "cores limit");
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
    g_autofree char *label = g_strdup_printf(
        "%s %s", roof->label, quantity(roof->value, roof->is_bandwidth ? "B/s" : "flop/s").text);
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
        plot_label(plot, line[1], (Point){-4, roof->role == ROOF_MAIN ? -6 : 13}, 0, at_end, label);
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
    return point->weight > 0 ? 2.5 + 9 * sqrt(point->weight / chart->heaviest) : 4.5;
}

static void draw_point(const Chart *chart, const RooflinePoint *point)
{
    const Plot *plot = &chart->plot;
    const Point at = place_of(chart, point);
    const double radius = radius_of(chart, point);
    const char *colour = point->class ? point->class : "accent";
    if (point->emphasized && main_roof_at(chart, at.x) > at.y)
        plot_line(plot, (Point[]){at, {at.x, main_roof_at(chart, at.x)}}, 2, "headroom");

    g_autofree char *class = g_strconcat(colour, point->estimated ? " estimated" : "",
                                         point->emphasized ? " emphasized" : "", NULL);
    g_autofree char *tooltip = g_strdup_printf(
        "%s%s%s at %s%s", point->name ? point->name : "", point->name ? ": " : "",
        quantity(point->flop_rate, "flop/s").text, quantity(point->intensity, "flop/B").text,
        point->estimated ? " (estimated)" : "");
    plot_tooltip(plot_point(plot, at, radius, class, point->link), tooltip);
    if (!point->label)
        return;
    const bool leftwards = axis_position(&plot->x, at.x) > 0.7;
    g_autofree char *label_class = g_strconcat(leftwards ? "end " : "", "tag ",
                                               point->emphasized ? "emphasized " : "", colour, NULL);
    plot_label(plot, at, (Point){leftwards ? -radius - 3 : radius + 3, radius + 7}, 0, label_class,
               point->label);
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
        if (is_positive(roofs[i].value))
            draw_roof(&chart, &roofs[i]);

    for (size_t i = 0; i < point_count; i++)
        chart.heaviest = fmax(chart.heaviest, points[i].weight);
    const RooflinePoint *previous = NULL;
    for (const RooflinePoint *point = points; point < points + point_count; point++) {
        if (!point->joined)
            previous = NULL;
        if (!roofline_can_place(point))
            continue;
        if (previous)
            plot_line(&chart.plot, (Point[]){place_of(&chart, previous), place_of(&chart, point)},
                      2, point->class ? point->class : "accent");
        draw_point(&chart, point);
        previous = point;
    }
}
