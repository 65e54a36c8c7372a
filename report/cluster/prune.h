/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Replacing old jobs' records by their summaries. */
#pragma once

#include "report/analysis/analyzer.h"
#include "report/cluster/workers.h"

/* A job that is old enough. */
typedef struct {
    char *path; /* below the store */
    double end;
    double records, bytes;
    char *problem; /* why it is left as it is; or NULL */
} Pruned;

/* Pruned, by path: the jobs that ended before the time. Root's run covers all users, and anybody
 * else's their own jobs. Nothing is changed unless act is set. */
GArray *prune_store(const Workers *workers, Analyzer *analyzer, double before, bool act,
                    GError **error);
