/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/members.h"

#include "common/median.h"
#include "report/analysis/derive.h"
#include "report/patterns/classify.h"

#include <string.h>

enum {
    LEAST_PEERS = 3
};

static void keep_text(Summary *summary, Part *part)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        part->figures[metric].missing = summary_keep(summary, part->figures[metric].missing);
        part->figures[metric].note = summary_keep(summary, part->figures[metric].note);
    }
    for (guint f = 0; f < part->findings->len; f++) {
        Finding *finding = &g_array_index(part->findings, Finding, f);
        finding->evidence = summary_keep(summary, finding->evidence);
        finding->advice = summary_keep(summary, finding->advice);
        finding->paste = summary_keep(summary, finding->paste);
    }
}

static void take_identity(Summary *summary, const Summary *job)
{
    summary->name = summary_keep(summary, job->name);
    summary->user = summary_keep(summary, job->user);
    summary->account = summary_keep(summary, job->account);
    summary->partition = summary_keep(summary, job->partition);
    summary->cluster = summary_keep(summary, job->cluster);
    summary->label = summary_keep(summary, job->label);
    summary->origin = summary_keep(summary, job->origin);
    summary->application = summary_keep(summary, job->application);
    summary->state = summary_keep(summary, job->state);
    summary->memory_limit = job->memory_limit;
    summary->time_limit = job->time_limit;
    summary->core_hours = 0;
}

void members_add(const Analysis *analysis, Summary *job)
{
    Summary *summary = analysis->summary;
    if (summary->members->len == 0)
        take_identity(summary, job);
    if (!summary_ended_well(job))
        summary->state = summary_keep(summary, job->state);
    Part *member = g_steal_pointer(&job->whole);
    keep_text(summary, member);
    member->name = summary_keep(summary, job->alias ? job->alias : job->id);
    member->start = job->start;
    summary->start = fmin(summary->start, job->start);
    summary->core_hours += job->core_hours;
    summary->measured_nodes += job->measured_nodes;
    g_ptr_array_add(summary->members, member);
}

static bool adds_up(Metric metric)
{
    return metric_info(metric)->aggregation == AGGREGATE_SUM || metric == METRIC_ENERGY ||
           metric == METRIC_MEMORY_PEAK;
}

/* Members that lack the figure are taken to be like those that have it. */
static Figure combine(const GPtrArray *members, Metric metric, double longest)
{
    Figure result = ((const Part *)members->pdata[0])->figures[metric];
    double sum = 0, mean = 0, peak = NAN, known = 0, all = 0;
    for (guint m = 0; m < members->len; m++) {
        const Part *member = members->pdata[m];
        const Figure *figure = &member->figures[metric];
        const double core_seconds = member->cores * member->elapsed;
        all += core_seconds;
        if (isnan(figure->value))
            continue;
        result =
            (Figure){.origin = known > 0 ? MAX(result.origin, figure->origin) : figure->origin};
        known += core_seconds;
        mean += figure->value * core_seconds;
        peak = fmax(peak, figure->value);
        sum += figure->value *
               (metric_info(metric)->aggregation == AGGREGATE_SUM ? member->elapsed / longest : 1);
    }
    if (known < all / 2 || known == 0)
        return (Figure){.value = NAN,
                        .missing = isnan(peak) ? result.missing : MISSING_LOW_COVERAGE};
    result.value = metric == METRIC_MEMORY_NODE_PEAK ? peak
                   : adds_up(metric)                 ? sum * all / known
                                                     : mean / known;
    return result;
}

static void add_up(Part *whole, const GPtrArray *members)
{
    const Part *largest = members->pdata[0];
    whole->elapsed = 0;
    for (guint m = 0; m < members->len; m++) {
        const Part *member = members->pdata[m];
        whole->elapsed = fmax(whole->elapsed, member->elapsed);
        whole->nodes += member->nodes;
        whole->cores += member->cores;
        whole->tasks += member->tasks;
        whole->gpus += member->gpus;
        if (member->cores * member->elapsed > largest->cores * largest->elapsed)
            largest = member;
    }
    whole->machine = largest->machine;
    whole->gpu = largest->gpu;
    g_array_append_vals(whole->findings, largest->findings->data, largest->findings->len);
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        whole->ceilings[kind] = whole->gpu_ceilings[kind] = 0;
        for (guint m = 0; m < members->len; m++) {
            const Part *member = members->pdata[m];
            whole->ceilings[kind] += member->ceilings[kind] * member->elapsed / whole->elapsed;
            if (member->gpus > 0 || whole->gpus == 0)
                whole->gpu_ceilings[kind] +=
                    member->gpu_ceilings[kind] * member->elapsed / whole->elapsed;
        }
    }
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        whole->figures[metric] = combine(members, metric, whole->elapsed);
    derive_ratios(whole);
}

/* An element that took much longer or shorter than is usual, or that has a fault of its own. */
static void mark_outliers(const Analysis *analysis)
{
    const GPtrArray *members = analysis->summary->members;
    const PatternInfo *usual_verdict = part_verdict(analysis->summary->whole)->pattern;
    const double near = threshold(analysis->thresholds, "verdict.outlier_time");
    g_autofree double *times = g_new(double, members->len);
    for (guint m = 0; m < members->len; m++)
        times[m] = ((const Part *)members->pdata[m])->elapsed;
    const double usual = median_of(times, members->len);
    for (guint m = 0; m < members->len; m++) {
        Part *member = members->pdata[m];
        const PatternInfo *verdict = part_verdict(member)->pattern;
        member->outlier = member->elapsed > usual * near || member->elapsed < usual / near ||
                          (verdict != usual_verdict && pattern_is_fault(verdict));
    }
}

static const char *introduce_member(const Analysis *analysis, const Part *member)
{
    return summary_printf(analysis->summary, "For example %s: ", member->name);
}

void members_finish(const Analysis *analysis, const char *id)
{
    Summary *summary = analysis->summary;
    summary->id = summary->whole->name = summary_keep(summary, id);
    for (guint m = 0; m < summary->members->len; m++) {
        Part *member = summary->members->pdata[m];
        member->start = fmax(member->start - summary->start, 0);
        summary->span = fmax(summary->span, member->start + member->elapsed);
    }
    add_up(summary->whole, summary->members);
    classify_by_parts(analysis, summary->whole, summary->members, introduce_member);
    if (strchr(((const Part *)summary->members->pdata[0])->name, '+'))
        return;
    if (summary->members->len >= LEAST_PEERS)
        mark_outliers(analysis);
    summary_note(summary,
                 "The array's figures are those of its %u jobs as if they had started at once.",
                 summary->members->len);
}
