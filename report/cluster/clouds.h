/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All jobs of one node type on its roofline. A job lies as far below the roof of a whole node as it
 * is below the roof of the cores that it used, so all sizes can be compared. */
#pragma once

#include "report/cluster/run.h"

/* One job, or several that lie close together. */
typedef struct {
    double intensity, flop_rate, jobs, core_hours;
    guint32 heaviest;           /* the place of the run with the most core-hours */
    const PatternInfo *pattern; /* its verdict */
    const Run *example;         /* that run, if the report shows it */
} Speck;

typedef struct {
    char *machine;
    float roofs[ROOF_COUNT];
    double jobs, core_hours;
    GArray *specks; /* Speck, the most core-hours first */
    GArray *points; /* until clouds_finish() */
} Cloud;

GPtrArray *clouds_new(void);

/* Leaves out a run that has no place on a roofline. */
void clouds_add(GPtrArray *clouds, const Run *run, guint32 place);

/* Makes the specks, and keeps the node types with the most core-hours, in that order. */
void clouds_finish(GPtrArray *clouds);
