/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the reports of nperf-counters into a record's rows. Each value is the mean over the time
 * in which it was counted. */
#pragma once

#include "collector/counters/protocol.h"

typedef struct series_set SeriesSet;

SeriesSet *series_new(Record *record);

/* Records how many slices were dropped. */
void series_free(SeriesSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeriesSet, series_free)

void series_add(SeriesSet *set, const Report *report);

/* Puts what has arrived since the last call into the record's last row. A metric that is counted
 * in parts takes the latest rate of those parts that have not had their turn in that time. */
void series_put_row(SeriesSet *set);

/* Gives all counter metrics one of the MISSING_ reasons. */
void series_set_all_missing(Record *record, const char *reason);

const char *gap_reason(Gap gap);
