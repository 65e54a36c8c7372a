/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Plots in SVG. They take the width of their parent, while text, lines and points keep their size,
 * so one page serves a phone and a wide screen. A class gives each mark its colour; see page.css.
 */
#pragma once

#include "report/render/axis.h"
#include "report/render/markup.h"

typedef enum {
    PLOT_CHART, /* PLOT_ASPECT times as wide as high */
    PLOT_STRIP, /* low, for a stack of timelines */
    PLOT_PANEL, /* twice the height of a strip */
} PlotShape;

#define PLOT_ASPECT (4.0 / 3.0)

/* It owns nothing: the nodes are the page's. */
typedef struct {
    Axis x, y;
    Node *shapes; /* clipped to the axes */
    Node *marks;  /* above them, and not clipped */
} Plot;

typedef struct {
    double x, y;
} Point;

/* The description is for those who cannot see the plot. */
Plot plot_add(Node *parent, PlotShape shape, const char *description, Axis x, Axis y);

/* A line is broken at points that have no place. An area is filled down to the x axis. */
Node *plot_line(const Plot *plot, const Point *points, size_t count, const char *class);
Node *plot_area(const Plot *plot, const Point *points, size_t count, const char *class);

/* A rectangle between two corners. These three return NULL if the place is not known. */
Node *plot_bar(const Plot *plot, Point from, Point to, const char *class);

/* The radius is in pixels. link may be NULL. */
Node *plot_point(const Plot *plot, Point at, double radius, const char *class, const char *link);

/* Text that begins at a point or, with the class "middle" or "end", is centred or ends there. It is
 * moved by an offset in pixels, and turned anticlockwise by degrees. Nothing outside the axes. */
Node *plot_label(const Plot *plot, Point at, Point offset, double degrees, const char *class,
                 const char *text);

/* What a pointer shows over a mark. Nothing for NULL in either. */
void plot_tooltip(Node *mark, const char *text);

/* Shades from 0 to 1 in equal columns and rows, the first row on top, over all of the plot. */
void plot_cells(const Plot *plot, const float *const *rows, size_t row_count, size_t columns);
