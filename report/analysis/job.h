/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The summary of one run of one job. */
#pragma once

#include "report/analysis/digest.h"
#include "report/analysis/thresholds.h"

typedef enum {
    DETAIL_VERDICT, /* whole, phases and notes: enough for a line in a list */
    DETAIL_FULL,    /* steps, regions and what a report draws too */
} Detail;

/* run and start are as runs_split() gives them. With a step's id, only that step is summarized, on
 * its own cores; the result is NULL if the run has no such step. */
Summary *job_summarize(const GPtrArray *run, double start, const char *only_step, Detail detail,
                       const Thresholds *thresholds);
