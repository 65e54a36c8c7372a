/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sums over the runs that share a user, an account or some other name. */
#pragma once

#include "report/cluster/run.h"

enum {
    CAUSE_EXAMPLES = 3,
    MAX_GROUPS = 100000, /* of one dimension; further names count as GROUP_REST */
};

#define GROUP_REST "(others)"

/* A mean over core-hours, of the runs for which the value is known. */
typedef struct {
    double sum, weight;
} Mean;

static inline double mean_value(Mean mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

typedef struct {
    double jobs, core_hours, lost, tunable;
    double gpu_hours, idle_gpu_hours;
    Mean cpu_utilization, memory_used, time_used; /* the last two: shares of the request */
} Sums;

void sums_add(Sums *sums, const Sums *more);
Sums sums_of_run(const Run *run);

/* What ranks jobs and groups: the core-hours that a cure would save. */
double stake_of(double lost, double tunable);

/* The runs of a group that have one finding as their cause. */
typedef struct {
    const PatternInfo *pattern;
    double jobs, core_hours, lost, tunable;
    struct {
        guint32 run; /* its place among all that were added */
        float stake; /* 0: there is none */
    } examples[CAUSE_EXAMPLES];
} Cause;

typedef struct {
    Sums sums;
    GArray *causes; /* Cause; after group_finish(), the greatest stake first */
    char name[];
} Group;

Group *group_new(const char *name);
void group_free(Group *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Group, group_free)

void group_add(Group *group, const Sums *run, const PatternInfo *pattern, guint32 place);
void group_finish(Group *group);

/* The cause with the greatest stake or, if none has any, with the most core-hours. */
const Cause *group_usual_cause(const Group *group);

/* The groups of one dimension while runs are added. */
typedef struct {
    GHashTable *by_name;
    GPtrArray *list; /* Group */
    Group *last;     /* one user's runs come together, and are much alike */
} Grouping;

Grouping grouping_new(void);
Group *grouping_find(Grouping *grouping, const char *name);

/* Ends the grouping, and returns its groups with the most core-hours first. */
GPtrArray *grouping_finish(Grouping *grouping);

/* A list of the same groups, borrowed, with the greatest stake first. */
GPtrArray *groups_by_stake(const GPtrArray *groups);
