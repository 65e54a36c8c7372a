/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The course of a job, a step or a region over time: its digests summed over nodes and steps into
 * equal bins, with what several steps saw counted once. */
#pragma once

#include "report/analysis/digest.h"

/* The bins from first to before end. */
typedef struct {
    int first, end;
} Window;

typedef struct {
    const Digest *first; /* for its name, machine and facts */
    GPtrArray *digests;
    CoreSet cores; /* allocated */
    double *busy;  /* core-seconds in each bin */
} Host;

typedef struct track Track;

typedef struct {
    const GPtrArray *digests;
    GPtrArray *steps;   /* an array of digests each */
    GPtrArray *nodes;   /* Host */
    int cores, cpus;    /* allocated on those nodes */
    const Digest *main; /* the first of the step that did most work */
    int tasks;          /* of that step */
    bool from_misses;   /* memory bandwidth is estimated from cache misses on some node */
    double start, span;
    int bins;
    double *held; /* core-seconds in each bin that counters should have covered */
    Track *tracks[METRIC_COUNT][ORIGIN_COUNT];
} Course;

/* A metric in a window. */
typedef struct {
    double value;    /* with the gaps filled in by the mean of the rest; NAN without any value */
    double coverage; /* the share that was really measured */
} Reading;

/* The digests are sorted by start, are at least one, and must outlive the course. The allocation
 * is the job's cores or the steps' own. */
Course *course_new(const GPtrArray *digests, bool whole_job);
void course_free(Course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Course, course_free)

Reading course_read(const Course *course, Metric metric, Origin origin, Window window);

/* Whether these are separate runs of some tool, with no allocation around them. */
bool course_is_loose_runs(const Course *course);

/* The mean number of cores that the job had: those allocated or, in loose runs, each run's own. */
double course_cores(const Course *course, Window window);

/* The window's length without the time that the job was suspended. */
double course_seconds(const Course *course, Window window);

static inline Window course_whole(const Course *course)
{
    return (Window){0, course->bins};
}

/* When a bin begins, on the job's clock. */
static inline double course_time(const Course *course, int bin)
{
    return bin == course->bins ? course->start + course->span
                               : course->start + course->span * bin / course->bins;
}
