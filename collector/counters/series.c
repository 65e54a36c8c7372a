/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/counters/series.h"

#include "machines/events/eventset.h"

#include <string.h>

typedef struct {
    double amount, seconds; /* since the last row */
    double latest;          /* the rate in the last row that had one; NAN after a gap */
} Tally;

typedef struct {
    Column column;
    int number; /* in the record; -1 until there is a value */
    int part_count;
    Tally whole;
    Tally parts[EVENTSET_MAX_PARTS];
} Series;

struct series_set {
    Record *record;
    GPtrArray *list;   /* Series */
    GHashTable *index; /* of the list, by metric, scope and index */
    int dropped;
};

const char *gap_reason(Gap gap)
{
    static const char *const reasons[GAP_COUNT] = {
        [GAP_NONE] = MISSING_NOT_MEASURED,
        [GAP_NO_PMU] = MISSING_NO_PMU,
        [GAP_NO_PERMISSION] = MISSING_NO_PERMISSION,
        [GAP_UNSUPPORTED] = MISSING_UNSUPPORTED,
        [GAP_SHARED] = MISSING_SHARED,
        [GAP_IN_USE] = MISSING_IN_USE,
        [GAP_FAILED] = MISSING_FAILED,
        [GAP_IMPLAUSIBLE] = MISSING_IMPLAUSIBLE,
    };
    return reasons[(unsigned)gap < GAP_COUNT ? gap : GAP_FAILED];
}

/* What the hardware cannot tell stays unsupported, whatever happens later. */
static void set_missing(Record *record, Metric metric, const char *reason)
{
    const char *earlier = record_missing(record, metric);
    if (g_strcmp0(earlier, reason) != 0 && g_strcmp0(earlier, MISSING_UNSUPPORTED) != 0)
        record_set_missing(record, metric, reason);
}

void series_set_all_missing(Record *record, const char *reason)
{
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTER_METRICS); i++)
        set_missing(record, COUNTER_METRICS[i], reason);
}

SeriesSet *series_new(Record *record)
{
    SeriesSet *set = g_new(SeriesSet, 1);
    *set = (SeriesSet){record, g_ptr_array_new_with_free_func(g_free), g_hash_table_new(NULL, NULL),
                       0};
    return set;
}

void series_free(SeriesSet *set)
{
    if (set->dropped > 0)
        record_set_number(set->record, FACT_DROPPED "counters", set->dropped);
    g_hash_table_unref(set->index);
    g_ptr_array_unref(set->list);
    g_free(set);
}

static void forget_parts(Series *series)
{
    for (int part = 0; part < EVENTSET_MAX_PARTS; part++)
        series->parts[part].latest = NAN;
}

static Series *find_series(SeriesSet *set, Metric metric, Scope scope, int index)
{
    void *key = GUINT_TO_POINTER((metric * SCOPE_COUNT + scope) * RECORD_MAX_CPUS + index);
    Series *series = g_hash_table_lookup(set->index, key);
    if (!series) {
        series = g_new(Series, 1);
        *series = (Series){.column = {metric, ORIGIN_COUNTER, scope, index, NULL}, .number = -1};
        forget_parts(series);
        g_ptr_array_add(set->list, series);
        g_hash_table_insert(set->index, key, series);
    }
    return series;
}

static void mark_gap(SeriesSet *set, Metric metric, Gap gap)
{
    set_missing(set->record, metric, gap_reason(gap));
    forget_parts(find_series(set, metric, SCOPE_STEP, 0));
}

static void add_figure(SeriesSet *set, const Figure *figure, double seconds)
{
    Series *series = find_series(set, figure->metric, figure->scope, figure->index);
    Tally *tally = figure->part == WHOLE ? &series->whole : &series->parts[figure->part];
    series->part_count = (unsigned char)figure->part_count;
    tally->amount += figure->value * seconds;
    tally->seconds += seconds;
}

void series_add(SeriesSet *set, const Report *report)
{
    bool implausible = report->gap == GAP_IMPLAUSIBLE;
    if (report->gap != GAP_NONE) {
        series_set_all_missing(set->record, gap_reason(report->gap));
        for (guint i = 0; i < set->list->len; i++)
            forget_parts(set->list->pdata[i]);
    }
    for (const Figure *figure = report->figures; figure < report->figures + report->count;
         figure++) {
        implausible |= figure->gap == GAP_IMPLAUSIBLE;
        if (figure->gap == GAP_NONE)
            add_figure(set, figure, report->seconds);
        else
            mark_gap(set, figure->metric, figure->gap);
    }
    set->dropped += implausible;
}

/* Returns whether anything was counted since the last row. */
static bool close_tally(Tally *tally)
{
    if (tally->seconds <= 0)
        return false;
    *tally = (Tally){.latest = tally->amount / tally->seconds};
    return true;
}

static double close_row(Series *series)
{
    bool fresh = false;
    double sum = 0;
    for (int part = 0; part < series->part_count; part++) {
        fresh |= close_tally(&series->parts[part]);
        sum += series->parts[part].latest;
    }
    if (close_tally(&series->whole))
        return series->whole.latest;
    return fresh ? sum : NAN;
}

static int column_of(SeriesSet *set, Series *series)
{
    if (series->number < 0)
        series->number = record_add_column(set->record, series->column);
    return series->number;
}

void series_put_row(SeriesSet *set)
{
    for (guint i = 0; i < set->list->len; i++) {
        Series *series = set->list->pdata[i];
        const double value = close_row(series);
        if (isnan(value))
            continue;
        /* Without a column for the step, the sockets that it owns would pass for its total. */
        if (series->number < 0 && metric_info(series->column.metric)->owner == OWNER_CPUS)
            column_of(set, find_series(set, series->column.metric, SCOPE_STEP, 0));
        record_put(set->record, column_of(set, series), value);
    }
}
