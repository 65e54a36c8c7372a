/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One node's series from data.json, brought onto common rows, into base units and down to what is
 * the job's own. */
#pragma once

#include "report/import/cockpit_job.h"

typedef enum {
    LEVEL_THREAD,
    LEVEL_CORE,
    LEVEL_DOMAIN,
    LEVEL_SOCKET,
    LEVEL_GPU,
    LEVEL_NODE,
    LEVEL_COUNT
} Level;

typedef enum {
    KIND_TOTAL,   /* parts add up; in the unit that the archive states */
    KIND_MEAN,    /* parts are averaged */
    KIND_PERCENT, /* of the time of the CPUs or the GPU that it covers */
} Kind;

typedef struct {
    const char *name;
    Metric metric;
    Origin origin;
    Kind kind;
    Level measured_at; /* unless cluster.json says otherwise */
} Source;

/* Of one thread, core, domain or socket. */
typedef struct {
    int cpus, owned_cpus, first_cpu;
} Unit;

typedef struct {
    const CockpitJob *job;
    const CockpitNode *node;
    double cpu_count; /* the job's on this node */
    double interval;
    size_t rows;
    Unit *units[LEVEL_GPU]; /* by their numbers */
    size_t unit_count;
    GTree *series; /* Column to Series */
    unsigned dropped;
} Samples;

void samples_init(Samples *table, const CockpitJob *job, const CockpitNode *node);
void samples_clear(Samples *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Samples, samples_clear)

/* By ClusterCockpit's name. */
bool samples_have(const Samples *table, const char *name);

/* Adds a multiple of the source to its metric's total and parts, if the job has it. Where it is
 * not the job's alone, the record is told so instead. */
void samples_add(Samples *table, const Source *source, double weight);

/* The column's values, one a row, which are zero at first. */
double *samples_column(Samples *table, Column column);

/* NULL if nothing was added to the metric's total. */
double *samples_total(const Samples *table, Metric metric);

/* Drops the samples that overflowed, and trims those that rounding put out of range. */
void samples_keep_in_range(Samples *table);

void samples_fill_record(const Samples *table);
