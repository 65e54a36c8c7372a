/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node check: stencils are run over sizes and numbers of cores, and held against the models. */
#pragma once

#include "machines/bench.h"
#include "machines/stencil.h"

#define CHECK_TOLERANCE 0.2 /* of the predicted rate */

typedef enum {
    OUTCOME_MATCHES,
    OUTCOME_SLOWER,
    OUTCOME_FASTER,
    OUTCOME_TRANSITION, /* near a cache's limit, and within what either side of it gives */
} Outcome;

/* One stencil at one size on one number of cores. Cycles are those in which all the cores together
 * finish one cache line of results. */
typedef struct {
    Grid grid;
    int cores;
    bool in_scaling; /* this size is the one that is run on each number of cores */
    double rate;     /* measured updates a second */

    /* check_judge() sets the rest. */
    Work work;
    LevelKind home; /* the level that holds the data */
    EcmTerms terms;
    double measured, ecm, roofline;
    double predicted; /* both models give bounds, so this is the slower one */
    LevelKind limit;  /* the term that the prediction hangs on most; LEVEL_L1 is the core */
    Outcome outcome;
    LevelKind suspect; /* if it is slower or faster: the term that is off */
} Case;

typedef struct {
    const Machine *machine; /* borrowed */
    GArray *cases;          /* Case: by stencil, then by cores, then by size */
    double start, seconds;
    bool disturbed;
} Check;

/* Takes some 15 s, and all the cores of the bench. progress may be NULL. */
Check *check_run(Bench *bench, const Machine *machine, Progress *progress, GError **error);
void check_free(Check *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Check, check_free)

/* Adds predictions and outcomes to measured cases. Pure. */
void check_judge(GArray *cases, const Machine *machine, int vector_bytes);

/* The measured rate over the predicted one. */
static inline double case_ratio(const Case *c)
{
    return c->predicted / c->measured;
}

static inline bool case_deviates(const Case *c)
{
    return c->outcome == OUTCOME_SLOWER || c->outcome == OUTCOME_FASTER;
}

/* Turns the node's record into that of a job with a region for each case. */
void check_record(const Check *check, const Bench *bench, const char *id);
