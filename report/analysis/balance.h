/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How evenly the work is spread over threads, tasks or cores. Each step is judged by itself. */
#pragma once

#include "report/analysis/course.h"

typedef struct {
    double balance; /* mean over greatest work, of all steps by their work; NAN if unknown */

    /* Of the step that did most. */
    WorkKind kind;
    int workers;      /* that took part */
    int tasks;        /* that the step was started with */
    double top_share; /* the busiest worker's share of the work */
    double top_work;  /* its work a second */
    const Digest *top_digest;
    const Worker *top;
} Balance;

/* busy_cores: how many were in use, so that threads that only spin count as workers too. */
Balance balance_measure(const Course *course, Window window, double busy_cores);

/* "task 3 on n07". The caller frees it. */
char *balance_top_name(const Balance *balance);

/* The work of each of the node's cores (as in node->cores) in the window, in core-seconds. NULL if
 * that was not measured. The caller frees it. */
double *node_core_work(const Course *course, const Host *node, Window window);
