/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All that a cluster report says, from one pass over the index. Every format is written from this
 * alone. */
#pragma once

#include "report/cluster/clouds.h"
#include "report/cluster/groups.h"
#include "report/cluster/slow_nodes.h"
#include "report/cluster/trend.h"

enum {
    USE_BINS = 10,
    MAX_ADVICE = 10,
    MAX_PROBLEMS = 50,
};

/* What a report is asked for. All of it must outlive the overview. */
typedef struct {
    const char *store;
    uid_t store_owner;
    Filter filter;
    const char *only_user; /* for a reader who cannot see other users' jobs; or NULL */
    Accounting *accounting;
    const char *accounting_source; /* "sacct" or a file; without accounting, the reason */
    guint listed_jobs;
} Question;

/* Whom or what to talk about, and what to say. */
typedef struct {
    const Group *group;
    const Cause *cause;
    GPtrArray *examples; /* Run: at least one */
} Advice;

typedef struct {
    double jobs, core_hours;        /* charged */
    double measured_jobs, measured; /* of those */
    double uncharged_jobs;          /* measured and shown, but not in the accounts */
} Coverage;

typedef struct {
    char *path, *cause;
} Problem;

typedef struct {
    const Question *question;
    double first, last; /* when the jobs ran; NAN if none has a date */
    Group *total;
    GPtrArray *groups[DIMENSION_COUNT]; /* Group, the most core-hours first */
    double at_limit;                    /* core-hours of jobs at a limit of the hardware */
    Trend *trend;                       /* its patterns are groups[BY_PATTERN] */
    GArray *for_users, *for_applications, *for_causes; /* Advice, the greatest stake first */
    double memory_use[USE_BINS],
        time_use[USE_BINS]; /* core-hours by the share of the request used */
    GPtrArray *clouds;
    GHashTable *node_histories;
    GPtrArray *slow_nodes;
    GPtrArray *jobs; /* Run: those with the greatest stake, and then the most core-hours */
    Coverage coverage;
    GArray *problems; /* Problem: the first MAX_PROBLEMS */
    guint problem_count;
    GPtrArray *notes; /* char *: whole sentences */
    GPtrArray *shown; /* Run: it owns all that the rest points to */
} Overview;

Overview *overview_new(Index *index, const Question *question, GError **error);
void overview_free(Overview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overview, overview_free)

/* The user for whom it is a digest; or NULL. */
const char *overview_reader(const Overview *overview);
