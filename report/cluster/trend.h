/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Core-hours by pattern over the calendar. */
#pragma once

#include <glib.h>

typedef struct {
    const char *unit; /* "day" */
    GArray *edges;    /* double: one more than there are periods, or none */
    guint periods, patterns;
    double *core_hours, *lost; /* period after period, one for each pattern */
} Trend;

/* Whole local hours, days, weeks or longer that cover the times; no period if one is NAN. */
Trend *trend_new(double first, double last, guint patterns);
void trend_free(Trend *trend);

/* Spreads the hours evenly over the run's time. What lies outside of the periods is left out. */
void trend_add(Trend *trend, guint pattern, double start, double span, double core_hours,
               double lost);

static inline double trend_edge(const Trend *trend, guint period)
{
    return g_array_index(trend->edges, double, period);
}

/* Of all patterns in a period, from core_hours or lost. */
double trend_sum(const Trend *trend, const double *values, guint period);
