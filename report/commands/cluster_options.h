/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The options of nperf cluster. */
#pragma once

#include "report/cluster/run.h"
#include "report/commands/command.h"

typedef struct {
    Filter filter;
    int by;      /* a dimension, BY_JOB or BY_NOTHING */
    int top;     /* jobs to list */
    char *sacct; /* a file, "none", or NULL to ask sacct */
    gboolean cached;
    int array; /* its size; or 0 */
    double timeout;
    char *part;        /* in a task of the array; otherwise NULL */
    bool to_directory; /* -o names one */
} ClusterOptions;

extern const GOptionEntry cluster_option_entries[];

/* What was typed, once main has parsed it. NULL if it makes no sense. */
const ClusterOptions *cluster_options(const Invocation *invocation, GError **error);
