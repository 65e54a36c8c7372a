/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/figures.h"

#include "common/units.h"
#include "report/analysis/derive.h"
#include "report/analysis/gpus.h"

#include <string.h>

/* Gaps of a tenth and more are mentioned. */
static const double NOTED_COVERAGE = 0.9;

static double sampled(const Course *course, Metric metric, Window window)
{
    return course_read(course, metric, ORIGIN_SAMPLED, window).value;
}

/* The share that loop rates cover of the time which may add to the metric. The kernel and
 * interpreters do next to no flops, so their time is not filled in. Loops that fill or copy arrays
 * do none either, but they do move bytes. */
static double rated_share(const Course *course, Metric metric, Window window)
{
    const double no_flops =
        metric == METRIC_MEMORY_BANDWIDTH ? 0 : sampled(course, METRIC_TIME_NO_FLOPS, window);
    const double rated = sampled(course, METRIC_TIME_RATED, window);
    const double computing = sampled(course, METRIC_TIME_USEFUL, window) -
                             fmax(sampled(course, METRIC_TIME_KERNEL, window), 0) -
                             fmax(sampled(course, METRIC_TIME_INTERPRETER, window), 0) -
                             fmax(no_flops, 0);
    return computing > rated ? rated / computing : rated > 0 ? 1 : rated;
}

static bool is_loop_rate(Metric metric, Origin origin)
{
    return origin == ORIGIN_SAMPLED && metric_info(metric)->owner == OWNER_CPUS;
}

static Reading read_origin(const Thresholds *thresholds, const Course *course, Metric metric,
                           Origin origin, Window window)
{
    Reading reading = course_read(course, metric, origin, window);
    if (reading.coverage < threshold(thresholds, "figures.least_coverage"))
        reading.value = NAN;
    if (is_loop_rate(metric, origin)) {
        const double share = rated_share(course, metric, window);
        const double of_all = sampled(course, METRIC_TIME_RATED, window) /
                              sampled(course, METRIC_TIME_USEFUL, window);
        const bool enough = share >= threshold(thresholds, "figures.least_rated_share") &&
                            of_all >= threshold(thresholds, "figures.least_rated_of_all");
        reading.value = enough ? reading.value / share : NAN;
    }
    if (metric == METRIC_CPU_UTILIZATION && !isnan(reading.value))
        reading.value = fmin(reading.value / course_cores(course, window), 1);
    return reading;
}

Figure figure_read(const Thresholds *thresholds, const Course *course, Metric metric, Window window)
{
    for (Origin origin = 0; origin < ORIGIN_COUNT; origin++) {
        if (!course->tracks[metric][origin])
            continue;
        const double value = read_origin(thresholds, course, metric, origin, window).value;
        if (!isnan(value))
            return (Figure){.value = value, .origin = origin};
    }
    return (Figure){.value = NAN};
}

/* One pass over the facts is quicker than asking for each metric. */
static void find_reasons(const Record *record, const char *reasons[METRIC_COUNT])
{
    GHashTableIter facts;
    g_hash_table_iter_init(&facts, record->facts);
    for (void *name, *reason; g_hash_table_iter_next(&facts, &name, &reason);) {
        Metric metric;
        if (strncmp(name, FACT_MISSING, strlen(FACT_MISSING)) == 0 &&
            metric_from_name((char *)name + strlen(FACT_MISSING), &metric))
            reasons[metric] = reason;
    }
}

static const char *reason_missing(const Analysis *analysis, const Course *course, Metric metric,
                                  const char *reason)
{
    if (reason)
        return summary_keep(analysis->summary, reason);
    for (Origin origin = 0; origin < ORIGIN_COUNT; origin++) {
        if (course->tracks[metric][origin])
            return MISSING_LOW_COVERAGE;
    }
    return NULL;
}

static const char *note_on(const Analysis *analysis, const Course *course, Metric metric,
                           Origin origin, Window window)
{
    if (is_loop_rate(metric, origin))
        return summary_printf(analysis->summary, "estimated from loops in %s of the computing time",
                              percent(rated_share(course, metric, window)).text);
    if (metric == METRIC_MEMORY_BANDWIDTH && origin == ORIGIN_COUNTER && course->from_misses)
        return "estimated from the job's own cache misses";
    const double coverage = course_read(course, metric, origin, window).coverage;
    if (coverage < NOTED_COVERAGE)
        return summary_printf(analysis->summary, "measured in %s of the time, and scaled up",
                              percent(coverage).text);
    return NULL;
}

static void read_all(const Analysis *analysis, const Course *course, Window window, Part *part)
{
    /* Those of the busiest digest, since an idle batch script may lack anything. */
    const char *reasons[METRIC_COUNT] = {0};
    find_reasons(course->main->record, reasons);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Figure *figure = &part->figures[metric];
        *figure = figure_read(analysis->thresholds, course, metric, window);
        if (isnan(figure->value))
            figure->missing = reason_missing(analysis, course, metric, reasons[metric]);
        else
            figure->note = note_on(analysis, course, metric, figure->origin, window);
    }
}

Measurement figures_measure(const Analysis *analysis, const Course *course, Window window,
                            const char *name)
{
    Part *part = part_new(name);
    Measurement result = {.part = part, .window = window, .roofs = roofs_measure(course, window)};
    part->start = course_time(course, window.first);
    part->elapsed = course_seconds(course, window);
    part->nodes = (int)course->nodes->len;
    part->cores = course->cores;
    part->tasks = course->tasks;
    part->machine = course->main->machine;
    memcpy(part->ceilings, result.roofs.in_use, sizeof part->ceilings);

    read_all(analysis, course, window, part);
    gpus_measure(part, course, window);
    const Figure *used = &part->figures[METRIC_CPU_UTILIZATION];
    result.coverage = course_read(course, METRIC_CPU_UTILIZATION, used->origin, window).coverage;
    result.balance = balance_measure(course, window, used->value * course->cores);
    if (course->tracks[METRIC_TIME_RATED][ORIGIN_SAMPLED])
        part->figures[METRIC_RATED_SHARE] =
            (Figure){.value = rated_share(course, METRIC_MEMORY_BANDWIDTH, window),
                     .origin = ORIGIN_SAMPLED};
    derive_figures(analysis, course, &result);
    return result;
}
