/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/assess.h"

#include "common/units.h"
#include "report/analysis/phases.h"
#include "report/patterns/classify.h"

static int cores_answered_for(const Course *course, const Measurement *whole)
{
    if (g_strcmp0(digest_fact(course->main, FACT_JOB_ORIGIN), "run") != 0)
        return course->cores;
    const int workers = whole->balance.kind == WORK_CORES ? 0 : whole->balance.workers;
    return MAX(whole->roofs.cores_in_use, workers);
}

static void judge_phases(const Analysis *analysis, Context context, const GArray *windows,
                         GPtrArray *phases)
{
    g_ptr_array_set_size(phases, 0);
    for (guint w = 0; w < windows->len; w++) {
        const char *name = summary_printf(analysis->summary, "%u", w + 1);
        const Measurement phase =
            figures_measure(analysis, context.course, g_array_index(windows, Window, w), name);
        context.last = w == windows->len - 1;
        classify(analysis, &context, &phase);
        g_ptr_array_add(phases, phase.part);
        if (!context.earlier || !(part_value(phase.part, METRIC_CPU_UTILIZATION) <
                                  part_value(context.earlier, METRIC_CPU_UTILIZATION)))
            context.earlier = phase.part;
    }
}

/* Returns whether any were joined. */
static bool join_alike(GArray *windows, const GPtrArray *phases)
{
    const guint before = windows->len;
    for (guint w = before - 1; w > 0; w--) {
        if (part_verdict(phases->pdata[w])->pattern ==
            part_verdict(phases->pdata[w - 1])->pattern) {
            g_array_index(windows, Window, w - 1).end = g_array_index(windows, Window, w).end;
            g_array_remove_index(windows, w);
        }
    }
    return windows->len < before;
}

static void find_phases(const Analysis *analysis, const Context *context, GPtrArray *phases)
{
    g_autoptr(GArray) windows = phases_find(context->course, analysis->thresholds);
    while (windows->len > 1) {
        judge_phases(analysis, *context, windows, phases);
        if (!join_alike(windows, phases))
            return;
    }
    g_ptr_array_set_size(phases, 0);
}

static const char *introduce_phase(const Analysis *analysis, const Part *phase)
{
    if (phase->start <= 0)
        return summary_printf(analysis->summary,
                              "In the first %s: ", duration(phase->elapsed).text);
    return summary_printf(analysis->summary, "After %s, for %s: ", duration(phase->start).text,
                          duration(phase->elapsed).text);
}

Part *assess(const Analysis *analysis, const Course *course, const char *name, GPtrArray *phases)
{
    const Measurement whole = figures_measure(analysis, course, course_whole(course), name);
    const Context context = {
        .course = course, .last = true, .cores = cores_answered_for(course, &whole)};
    classify(analysis, &context, &whole);

    g_autoptr(GPtrArray) own = phases ? g_ptr_array_ref(phases) : part_array_new();
    if (whole.part->elapsed >= threshold(analysis->thresholds, "too-short.seconds") &&
        !course_is_loose_runs(course))
        find_phases(analysis, &context, own);
    if (own->len > 0)
        classify_by_parts(analysis, whole.part, own, introduce_phase);
    if (phases)
        classify_job(analysis, &context, &whole);
    return whole.part;
}
