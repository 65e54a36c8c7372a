/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One run of a job as a cluster report counts it: its entry, corrected by what Slurm charged. */
#pragma once

#include "report/cluster/accounting.h"
#include "report/cluster/index.h"

typedef enum {
    BY_USER,
    BY_ACCOUNT,
    BY_PARTITION,
    BY_APPLICATION,
    BY_MACHINE,
    BY_PATTERN,
    BY_STATE,
    DIMENSION_COUNT
} Dimension;

/* "user", "account" and so on. */
const char *dimension_name(Dimension dimension);

typedef struct {
    double since, until;           /* NAN: no limit */
    char **names[DIMENSION_COUNT]; /* those that pass; NULL: all */
} Filter;

typedef struct {
    IndexRow row;
    const Charge *charge;               /* or NULL */
    const char *names[DIMENSION_COUNT]; /* "" if unknown */
    double start, span, elapsed, time_limit;
    double core_hours, lost, tunable; /* never NAN */

    /* Of the few runs that a report shows. */
    Remedy *remedy;
    char *page; /* its own page, if one was written */
} Run;

/* Takes the run's charge from the accounts, which may be NULL. */
const Charge *run_claim(const IndexRow *row, Accounting *accounting, uid_t store_owner);

/* Fills in what follows from row and charge. A run belongs to the owner of its folder, unless
 * owner_is_trusted(). */
void run_resolve(Run *run, uid_t store_owner);

void run_free(Run *run);

static inline double run_value(const Run *run, Value value)
{
    return run->row.entry.numbers.values[value];
}

/* The id that its user knows. */
const char *run_title(const Run *run);

bool filter_passes_run(const Filter *filter, const Run *run);

/* By time, user, account and partition: accounts know nothing of the others. */
bool filter_passes_charge(const Filter *filter, const Charge *charge);

bool filter_passes_name(const Filter *filter, Dimension dimension, const char *name);

/* The user, if it lets only one pass; otherwise NULL. */
const char *filter_only_user(const Filter *filter);
