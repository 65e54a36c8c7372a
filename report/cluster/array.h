/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A chore spread over a Slurm job array. The tasks and their replies travel as files, in a folder
 * that the compute nodes must see. */
#pragma once

#include "report/cluster/workers.h"

typedef struct {
    int size;                   /* at most this many array tasks */
    const char *const *command; /* with one more argument, it calls array_serve() on that */
    const char *fingerprint;
} ArrayPlan;

/* Like workers_run(), but waits for the array. The folder is made, and removed afterwards. If a
 * part is missing, the others are still taken before it fails. */
bool array_run(const ArrayPlan *plan, const char *folder, const Chore *chore, const GArray *folders,
               Progress progress, GError **error);

/* Does one array task's share of the chore, whose take function is not used. */
bool array_serve(const char *argument, const char *fingerprint, const Workers *workers,
                 const Chore *chore, GError **error);
