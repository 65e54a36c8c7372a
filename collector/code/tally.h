/* SPDX-License-Identifier: GPL-3.0-or-later */
/* CPU seconds, flops and bytes, by the metric that they become. */
#pragma once

#include "collector/code/pace.h"
#include "common/metric.h"

typedef struct {
    double amounts[METRIC_COUNT];
} Tally;

/* The step's metrics that need only samples, and those that need the decoder too. Each list ends
 * with METRIC_COUNT. */
extern const Metric time_metrics[], loop_metrics[];

/* The time of one loop. That in the kernel is for its page faults. */
typedef struct {
    double user, kernel;
} LoopTime;

/* Adds the time to each kind that the loop is of and, if its rate is known, the work done. */
void tally_loop(Tally *tally, const Loop *loop, const Estimate *estimate, LoopTime time);
