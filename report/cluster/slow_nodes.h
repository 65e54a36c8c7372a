/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Nodes that fall behind the other nodes of the same jobs, again and again. In a single job, that
 * may as well be an uneven share of the work. */
#pragma once

#include "report/cluster/run.h"

typedef struct {
    double jobs, slow_jobs;
    double speed_sum;
    double slowest; /* its least speed, and the place of that run */
    guint32 slowest_run;
    const Run *example; /* that run, if the report shows it */
    char name[];
} NodeHistory;

/* Names to NodeHistory. */
GHashTable *node_histories_new(void);
void node_histories_add(GHashTable *histories, const Run *run, guint32 place);

/* The slow ones (NodeHistory *, borrowed), the slowest first. */
GPtrArray *slow_nodes_find(GHashTable *histories);
