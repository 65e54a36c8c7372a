/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/trend.h"

#include <math.h>

enum {
    MAX_PERIODS = 62
};

typedef struct {
    const char *name;
    int months, days, minutes;
} Unit;

static const Unit UNITS[] = {
    {"minute", .minutes = 1}, {"ten minutes", .minutes = 10},
    {"hour", .minutes = 60},  {"day", .days = 1},
    {"week", .days = 7},      {"month", .months = 1},
    {"year", .months = 12},
};

static const Unit *choose_unit(double seconds)
{
    const Unit *unit = UNITS;
    while (unit < UNITS + G_N_ELEMENTS(UNITS) - 1 &&
           seconds > MAX_PERIODS * ((unit->months * 30.0 + unit->days) * 1440 + unit->minutes) * 60)
        unit++;
    return unit;
}

static GDateTime *period_start(const Unit *unit, double seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)seconds);
    if (unit->minutes)
        return g_date_time_add_seconds(time, -g_date_time_get_second(time) -
                                                 g_date_time_get_minute(time) % unit->minutes * 60);
    int year, month, day;
    g_date_time_get_ymd(time, &year, &month, &day);
    g_autoptr(GDateTime) midnight =
        g_date_time_new_local(year, unit->months > 1 ? 1 : month, unit->months ? 1 : day, 0, 0, 0);
    return g_date_time_add_days(midnight,
                                unit->days > 1 ? 1 - g_date_time_get_day_of_week(time) : 0);
}

static void add_edges(Trend *trend, double first, double last)
{
    const Unit *unit = choose_unit(last - first);
    g_autoptr(GDateTime) start = period_start(unit, first);
    trend->unit = unit->name;
    double edge = -INFINITY;
    for (int n = 0; n < 2 || edge < last; n++) {
        g_autoptr(GDateTime) time =
            unit->minutes
                ? g_date_time_add_minutes(start, n * unit->minutes)
                : g_date_time_add_full(start, 0, n * unit->months, n * unit->days, 0, 0, 0);
        edge = (double)g_date_time_to_unix(time);
        g_array_append_val(trend->edges, edge);
    }
    trend->periods = trend->edges->len - 1;
}

Trend *trend_new(double first, double last, guint patterns)
{
    Trend *trend = g_new0(Trend, 1);
    trend->edges = g_array_new(FALSE, FALSE, sizeof(double));
    trend->patterns = patterns;
    if (first <= last)
        add_edges(trend, CLAMP(first, 0, G_MAXUINT32), CLAMP(last, 0, G_MAXUINT32));
    trend->core_hours = g_new0(double, (size_t)trend->periods *patterns);
    trend->lost = g_new0(double, (size_t)trend->periods *patterns);
    return trend;
}

void trend_free(Trend *trend)
{
    if (!trend)
        return;
    g_array_unref(trend->edges);
    g_free(trend->core_hours);
    g_free(trend->lost);
    g_free(trend);
}

void trend_add(Trend *trend, guint pattern, double start, double span, double core_hours,
               double lost)
{
    const double end = start + fmax(span, 1e-3);
    guint period = 0;
    for (guint high = trend->periods; period < high;) {
        const guint middle = (period + high) / 2;
        if (trend_edge(trend, middle + 1) <= start)
            period = middle + 1;
        else
            high = middle;
    }
    for (; period < trend->periods && trend_edge(trend, period) < end; period++) {
        const double within =
            fmin(end, trend_edge(trend, period + 1)) - fmax(start, trend_edge(trend, period));
        trend->core_hours[period * trend->patterns + pattern] +=
            core_hours * within / (end - start);
        trend->lost[period * trend->patterns + pattern] += lost * within / (end - start);
    }
}

double trend_sum(const Trend *trend, const double *values, guint period)
{
    double sum = 0;
    for (guint p = 0; p < trend->patterns; p++)
        sum += values[period * trend->patterns + p];
    return sum;
}
