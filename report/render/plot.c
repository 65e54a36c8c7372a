/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/plot.h"

#include "report/render/wording.h"

#include <math.h>

enum {
    GRID = 2000,     /* units across the shapes, whatever their size in pixels */
    OVERSHOOT = 100, /* how many plots away a line may end; browsers refuse huge numbers */
    SHADES = 10,
    MAX_TICK_WIDTH = 12,
};

static void set_position(Node *node, const char *name, double position)
{
    node_set_printf(node, name, "%s%%", plain_number(100 * position, 4).text);
}

static void add_grid_line(Node *grid, Point from, Point to)
{
    Node *line = node_add(grid, "line", NULL);
    set_position(line, "x1", from.x);
    set_position(line, "y1", from.y);
    set_position(line, "x2", to.x);
    set_position(line, "y2", to.y);
}

static void add_ticks(Node *grid, const Axis *axis, int intervals, bool vertical)
{
    g_autoptr(GArray) ticks = axis_ticks(axis, intervals);
    for (guint i = 0; i < ticks->len; i++) {
        const double value = g_array_index(ticks, double, i);
        const double position = axis_position(axis, value);
        const Text text = axis_label(axis, value);
        if (isnan(position) || text_width(text.text) > MAX_TICK_WIDTH)
            continue;
        const Point start = vertical ? (Point){0, 1 - position} : (Point){position, 1};
        add_grid_line(grid, start, vertical ? (Point){1, start.y} : (Point){start.x, 0});
        Node *label = node_add_text(grid, "text", vertical ? "end" : "middle", text.text);
        set_position(label, "x", start.x);
        set_position(label, "y", start.y);
        node_set_number(label, "dx", vertical ? -6 : 0);
        node_set_number(label, "dy", vertical ? 4 : 16);
    }
}

/* A drawing whose units stretch with the plot. */
static Node *add_canvas(Node *parent, size_t width, size_t height)
{
    Node *canvas = node_add(parent, "svg", "canvas");
    node_set_printf(canvas, "viewBox", "0 0 %zu %zu", width, height);
    node_set(canvas, "preserveAspectRatio", "none");
    return canvas;
}

Plot plot_add(Node *parent, PlotShape shape, const char *description, Axis x, Axis y)
{
    static const struct {
        const char *class;
        int x_intervals, y_intervals;
    } shapes[] = {[PLOT_CHART] = {"plot chart", 6, 6},
                  [PLOT_STRIP] = {"plot strip", 5, 2},
                  [PLOT_PANEL] = {"plot panel", 5, 4}};
    Node *figure = node_add(parent, "div", shapes[shape].class);
    if (y.title)
        node_add_text(figure, "div", "y-title", y.title);
    Node *svg = node_add(figure, "svg", NULL);
    node_set(svg, "role", "img");
    node_set(svg, "aria-label", description);
    if (x.title)
        node_add_text(figure, "div", "x-title", x.title);

    Node *grid = node_add(svg, "g", "grid");
    add_ticks(grid, &x, shapes[shape].x_intervals, false);
    add_ticks(grid, &y, shapes[shape].y_intervals, true);
    Plot plot = {x, y, .shapes = add_canvas(svg, GRID, GRID)};
    plot.marks = node_add(svg, "g", NULL);
    return plot;
}

/* From the top left corner, as shares of the width and height. False if it has no place. */
static bool locate(const Plot *plot, Point point, Point *place)
{
    *place = (Point){axis_position(&plot->x, point.x), 1 - axis_position(&plot->y, point.y)};
    return !isnan(place->x) && !isnan(place->y);
}

/* In the shortest form, since timelines make up most of a page. */
static void append_stroke(GString *path, Point from, Point to)
{
    if (to.x != from.x && to.y != from.y)
        g_string_append_printf(path, "L%.0f %.0f", to.x, to.y);
    else if (to.x != from.x)
        g_string_append_printf(path, "h%.0f", to.x - from.x);
    else if (to.y != from.y)
        g_string_append_printf(path, "v%.0f", to.y - from.y);
}

static Node *add_path(const Plot *plot, const Point *points, size_t count, bool filled,
                      const char *class)
{
    g_autoptr(GString) path = g_string_new(NULL);
    bool drawing = false;
    Point pen = {0, 0};
    for (size_t i = 0; i <= count; i++) {
        Point place;
        const bool known = i < count && locate(plot, points[i], &place);
        if (known) {
            place = (Point){round(CLAMP(place.x, -OVERSHOOT, OVERSHOOT) * GRID),
                            round(CLAMP(place.y, -OVERSHOOT, OVERSHOOT) * GRID)};
            if (!drawing) {
                pen = (Point){place.x, filled ? GRID : place.y};
                g_string_append_printf(path, "M%.0f %.0f", pen.x, pen.y);
            }
            append_stroke(path, pen, place);
            pen = place;
        } else if (filled && drawing) {
            g_string_append_printf(path, "V%dz", GRID);
        }
        drawing = known;
    }
    Node *node = node_add(plot->shapes, "path", NULL);
    node_set_printf(node, "class", "%s %s", filled ? "area" : "line", class);
    node_set(node, "d", path->str);
    return node;
}

Node *plot_line(const Plot *plot, const Point *points, size_t count, const char *class)
{
    return add_path(plot, points, count, false, class);
}

Node *plot_area(const Plot *plot, const Point *points, size_t count, const char *class)
{
    return add_path(plot, points, count, true, class);
}

Node *plot_bar(const Plot *plot, Point from, Point to, const char *class)
{
    Point a, b;
    if (!locate(plot, from, &a) || !locate(plot, to, &b))
        return NULL;
    Node *bar = node_add(plot->shapes, "rect", class);
    set_position(bar, "x", fmin(a.x, b.x));
    set_position(bar, "y", fmin(a.y, b.y));
    set_position(bar, "width", fabs(a.x - b.x));
    set_position(bar, "height", fabs(a.y - b.y));
    return bar;
}

Node *plot_point(const Plot *plot, Point at, double radius, const char *class, const char *link)
{
    Point place;
    if (!locate(plot, at, &place))
        return NULL;
    Node *parent = plot->marks;
    if (link) {
        g_autofree char *escaped = g_uri_escape_string(link, "/", FALSE);
        parent = node_add(parent, "a", NULL);
        node_set(parent, "href", escaped);
    }
    Node *circle = node_add(parent, "circle", class);
    set_position(circle, "cx", place.x);
    set_position(circle, "cy", place.y);
    node_set(circle, "r", plain_number(radius, 2).text);
    return circle;
}

Node *plot_label(const Plot *plot, Point at, Point offset, double degrees, const char *class,
                 const char *text)
{
    Point place;
    if (!locate(plot, at, &place) || fmax(fabs(place.x - 0.5), fabs(place.y - 0.5)) > 0.501)
        return NULL;
    /* A transform takes no percentages, so the text gets an origin of its own. */
    Node *origin = node_add(plot->marks, "svg", NULL);
    set_position(origin, "x", place.x);
    set_position(origin, "y", place.y);
    Node *label = node_add_text(origin, "text", class, text);
    node_set_number(label, "x", offset.x);
    node_set_number(label, "y", offset.y);
    if (degrees != 0)
        node_set_printf(label, "transform", "rotate(%s)", plain_number(-degrees, 3).text);
    return label;
}

void plot_tooltip(Node *mark, const char *text)
{
    if (mark && text)
        node_add_text(mark, "title", NULL, text);
}

static int shade_of(float value)
{
    return isnan(value) ? -1 : (int)lroundf(CLAMP(value, 0, 1) * SHADES);
}

/* One path for each shade, with a stroke for each run of cells, keeps the page small. */
static void add_shade(Node *canvas, int shade, const float *const *rows, size_t row_count,
                      size_t columns)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t first = 0, end = 0; first < columns; first = ++end) {
            while (end < columns && shade_of(rows[row][end]) == shade)
                end++;
            if (end > first)
                g_string_append_printf(path, "M%zu %zu.5h%zu", first, row, end - first);
        }
    }
    if (path->len == 0)
        return;
    Node *node = node_add(canvas, "path", "cells");
    node_set_printf(node, "style", "--shade:%d%%", 100 * shade / SHADES);
    node_set(node, "d", path->str);
}

void plot_cells(const Plot *plot, const float *const *rows, size_t row_count, size_t columns)
{
    Node *canvas = add_canvas(plot->shapes, columns, row_count);
    for (int shade = 0; shade <= SHADES; shade++)
        add_shade(canvas, shade, rows, row_count, columns);
}
