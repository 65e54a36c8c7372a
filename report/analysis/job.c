/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/job.h"

#include "report/analysis/assess.h"
#include "report/analysis/groups.h"
#include "report/analysis/notes.h"
#include "report/analysis/views.h"
#include "report/patterns/classify.h"

#include <string.h>

enum {
    MAX_NODES = 1 << 20
};

/* The first step is the batch script where there is one, and later steps can rename themselves. */
static const char *first_fact(Summary *summary, const GPtrArray *digests, const char *name)
{
    for (guint i = 0; i < digests->len; i++) {
        const char *value = digest_fact(digests->pdata[i], name);
        if (value && *value)
            return summary_keep(summary, value);
    }
    return NULL;
}

static double greatest_number(const GPtrArray *digests, const char *name)
{
    double greatest = NAN;
    for (guint i = 0; i < digests->len; i++)
        greatest = fmax(greatest, digest_number(digests->pdata[i], name));
    return greatest > 0 ? greatest : NAN;
}

/* The step that ends last decides: a batch script may survive the failure of an srun. */
static const char *find_state(Summary *summary, const GPtrArray *digests)
{
    const char *given = first_fact(summary, digests, FACT_JOB_STATE);
    const Digest *last = digests->pdata[0];
    for (guint i = 0; i < digests->len && strcmp(last->step, "batch") != 0; i++) {
        const Digest *digest = digests->pdata[i];
        if (digest->until > last->until || strcmp(digest->step, "batch") == 0)
            last = digest;
    }
    if (given)
        return given;
    if (!last->complete)
        return "running or interrupted";
    return digest_number(last, FACT_STEP_EXIT) > 0 ? "failed" : "completed";
}

static void add_identity(Summary *summary, const Course *course, double start)
{
    const GPtrArray *digests = course->digests;
    summary->id = first_fact(summary, digests, FACT_JOB_ID);
    summary->id = summary->id ? summary->id : "0";
    summary->alias = first_fact(summary, digests, FACT_JOB_ALIAS);
    summary->name = first_fact(summary, digests, FACT_JOB_NAME);
    summary->user = first_fact(summary, digests, FACT_JOB_USER);
    summary->account = first_fact(summary, digests, FACT_JOB_ACCOUNT);
    summary->partition = first_fact(summary, digests, FACT_JOB_PARTITION);
    summary->cluster = first_fact(summary, digests, FACT_JOB_CLUSTER);
    summary->label = first_fact(summary, digests, FACT_JOB_LABEL);
    summary->origin = first_fact(summary, digests, FACT_JOB_ORIGIN);
    summary->application = summary_keep(summary, digest_fact(course->main, FACT_STEP_APPLICATION));
    summary->state = find_state(summary, digests);
    summary->restart = (int)fmin(fmax(greatest_number(digests, FACT_JOB_RESTART), 0), G_MAXINT);
    summary->start = digest_fact(course->main, FACT_STEP_START) ? start + course->start : NAN;
    summary->span = course->span;
    summary->measured_nodes = (int)course->nodes->len;
}

/* Nodes without a record are still the job's, and are taken to be like the others. */
static void add_unmeasured_nodes(Summary *summary, const Course *course)
{
    const double nodes = fmin(greatest_number(course->digests, FACT_JOB_NODES), MAX_NODES);
    const double cpus = greatest_number(course->digests, FACT_JOB_CPU_COUNT);
    if (isnan(greatest_number(course->digests, FACT_JOB_NODES)) || nodes <= course->nodes->len)
        return;
    const double factor = cpus > course->cpus ? cpus / course->cpus : nodes / course->nodes->len;
    summary->whole->nodes = (int)nodes;
    summary->whole->cores = (int)fmin(round(course->cores * factor), G_MAXINT);
}

static void add_part(const Analysis *analysis, GPtrArray *parts, const GPtrArray *digests,
                     const char *name)
{
    g_autoptr(Course) course = course_new(digests, false);
    Part *part = assess(analysis, course, summary_keep(analysis->summary, name), NULL);
    if (!course->main->region)
        part->command =
            summary_keep(analysis->summary, digest_fact(course->main, FACT_STEP_COMMAND));
    g_ptr_array_add(parts, part);
}

static void add_steps(const Analysis *analysis, const Course *course)
{
    for (guint s = 0; s < course->steps->len; s++) {
        const GPtrArray *step = course->steps->pdata[s];
        add_part(analysis, analysis->summary->steps, step, digest_step(step->pdata[0]));
    }
}

static const char *introduce_run(const Analysis *analysis, const Part *step)
{
    return summary_printf(analysis->summary, "In run %s: ", step->name);
}

/* A region has no place in time. Its turns in several steps are laid end to end, and its nodes
 * side by side. */
static void lay_end_to_end(const GPtrArray *region)
{
    g_autoptr(GPtrArray) steps = digests_group(region, digest_step);
    double start = 0;
    for (guint s = 0; s < steps->len; s++) {
        const GPtrArray *step = steps->pdata[s];
        double end = start;
        for (guint i = 0; i < step->len; i++) {
            Digest *digest = step->pdata[i];
            digest->start = start;
            digest->until = start + digest->duration;
            end = fmax(end, digest->until);
        }
        start = end;
    }
}

static void add_regions(const Analysis *analysis, const Course *course)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < course->digests->len; i++)
        g_ptr_array_extend(all, ((const Digest *)course->digests->pdata[i])->regions, NULL, NULL);
    g_autoptr(GPtrArray) regions = digests_group(all, digest_region);
    for (guint r = 0; r < regions->len; r++) {
        GPtrArray *region = regions->pdata[r];
        lay_end_to_end(region);
        digests_sort_by_start(region);
        add_part(analysis, analysis->summary->regions, region, digest_region(region->pdata[0]));
    }
}

Summary *job_summarize(const GPtrArray *run, double start, const char *only_step, Detail detail,
                       const Thresholds *thresholds)
{
    g_autoptr(GPtrArray) digests = g_ptr_array_new();
    for (guint i = 0; i < run->len; i++) {
        if (!only_step || strcmp(digest_step(run->pdata[i]), only_step) == 0)
            g_ptr_array_add(digests, run->pdata[i]);
    }
    if (digests->len == 0)
        return NULL;

    Summary *summary = summary_new();
    const Analysis analysis = {summary, thresholds};
    g_autoptr(Course) course = course_new(digests, !only_step);
    add_identity(summary, course, start);
    if (!only_step) {
        summary->memory_limit = greatest_number(digests, FACT_JOB_MEMORY);
        summary->time_limit = greatest_number(digests, FACT_JOB_TIME_LIMIT);
    }
    part_free(summary->whole);
    summary->whole = assess(&analysis, course, summary->id, summary->phases);
    if (only_step)
        summary_name_step(summary, only_step);
    else
        add_unmeasured_nodes(summary, course);
    summary->core_hours = summary->whole->cores * summary->whole->elapsed / 3600;
    if (detail == DETAIL_FULL || course_is_loose_runs(course))
        add_steps(&analysis, course);
    if (course_is_loose_runs(course))
        classify_by_parts(&analysis, summary->whole, summary->steps, introduce_run);
    notes_add(&analysis, course);
    if (detail == DETAIL_FULL) {
        add_regions(&analysis, course);
        views_add(&analysis, course);
    }
    return summary;
}
