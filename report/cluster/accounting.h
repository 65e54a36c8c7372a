/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Slurm's accounts: what was charged for each run of each job, measured or not. */
#pragma once

#include "report/import/input.h"

/* Numbers are NAN and names 0 where sacct's output does not have them. */
typedef struct {
    guint64 key;
    double start, core_hours;
    float span, elapsed, time_limit;
    GQuark user, account, partition, state;
    bool claimed; /* by a measured run */
} Charge;

typedef struct {
    GArray *charges; /* Charge, by key */
    bool has_aliases;
    unsigned skipped_lines, first_skipped;
} Accounting;

/* Reads what "sacct -P" prints, with its header, and consumes the input's text. Steps and jobs that
 * never ran are left out. */
Accounting *accounting_parse(Input *input, GError **error);

/* Asks sacct for the jobs of one user or, for NULL, of all. until may be NAN. */
Accounting *accounting_query(double since, double until, const char *user, double timeout,
                             GError **error);

void accounting_free(Accounting *accounting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accounting, accounting_free)

/* What identifies a measured run. */
typedef struct {
    const char *id, *alias;
    const char *user; /* NULL: any */
    double start;
    bool is_last; /* no later attempt was measured */
} Claim;

/* The charge for the run, which no other run can claim afterwards; or NULL. */
const Charge *accounting_claim(Accounting *accounting, const Claim *claim);

/* "42", "42_3" or "42+1" as a charge's key; 0 for anything else. */
guint64 charge_key(const char *id);

/* For the parser: an empty table, and sorting it when it is complete. */
Accounting *accounting_new(void);
void accounting_sort(Accounting *accounting);
