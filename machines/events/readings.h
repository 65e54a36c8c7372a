/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Metrics from a table of counts that likwid-perfctr printed. */
#pragma once

#include "machines/events/eventset.h"

/* One row of the table, for one CPU. */
typedef struct {
    const char *event;
    const char *counter; /* a row with options here, as in "PMC0:EDGEDETECT", is ignored */
    double count;        /* NAN where LIKWID gave none: the row is ignored */
} Reading;

/* Whether the reading has a count of one of the set's events. */
bool readings_knows(const EventSet *set, const Reading *reading);

/* What the readings amount to over their whole time, in the metric's unit times seconds: flops,
 * bytes, instructions, cycles, joules. Two exceptions: a top-down metric is the share itself, and
 * METRIC_UNHALTED is in cycles of the nominal clock. NAN if events are lacking; but flops of one
 * precision do give the flop metrics, and some of the channels give METRIC_MEMORY_BANDWIDTH. */
double readings_amount(const EventSet *set, Metric metric, const Reading *readings, size_t count);

/* How many of a socket's memory channels the readings count; 0 if none, or if one cannot tell. */
int readings_channels(const EventSet *set, const Reading *readings, size_t count);

/* The set that knows most of the events, for a table that does not name its CPU. NULL if none
 * knows any, or if several do equally well and disagree on what the counts mean. */
const EventSet *readings_guess_set(const GPtrArray *sets, const Reading *readings, size_t count);
