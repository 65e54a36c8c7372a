/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Steps that share CPUs of a node, such as a batch script and its sruns, read the same hardware
 * counters. This says whose readings count when. */
#pragma once

#include "report/analysis/digest.h"

typedef struct {
    double from, to;
} Interval;

/* For each of one node's digests, which are sorted by start, the intervals (a GArray, in order) in
 * which no step with more of the same cores was measured. */
GPtrArray *overlap_own_times(const GPtrArray *digests);
