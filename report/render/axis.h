/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An axis of a plot: its range, and ticks at values that read well. */
#pragma once

#include "common/units.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double low, high;
    bool logarithmic;
    const char *unit;    /* as quantity() takes it, or "%" for shares; NULL: no ticks */
    const char *title;   /* or NULL */
    const double *ticks; /* NULL: round values */
    size_t tick_count;
} Axis;

/* From 0 to a round value that is no less than greatest. */
Axis axis_linear(double greatest, const char *unit, const char *title);

/* At least a decade around the two values. */
Axis axis_logarithmic(double least, double greatest, const char *unit, const char *title);

/* Where a value lies, from 0 to 1 if it is on the axis; NAN if it can have no place. */
double axis_position(const Axis *axis, double value);

/* double: the axis's own ticks, or round values that cut it into at most that many intervals. */
GArray *axis_ticks(const Axis *axis, int intervals);

Text axis_label(const Axis *axis, double value);
