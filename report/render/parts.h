/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Steps, phases, regions and members, as reports for people list them. */
#pragma once

#include "report/analysis/summary.h"

/* At most limit of the parts (Part *, borrowed), in their own order. Outliers are chosen first,
 * and then those with the most core-time. */
GPtrArray *parts_choose(const GPtrArray *parts, size_t limit);

typedef struct {
    double least, median, greatest;
} Spread;

/* Of a metric or, for METRIC_COUNT, of the elapsed time. NAN if no part has it. */
Spread parts_spread(const GPtrArray *parts, Metric metric);

/* "97 memory-bandwidth, 3 idle", commonest first. The caller frees it. */
char *parts_verdicts(const GPtrArray *parts);
