/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From LIKWID's counts to nperf's metrics. The event sets say what the counts mean. For events
 * that they do not know, LIKWID's own figures are taken. */
#pragma once

#include "common/metric.h"
#include "report/import/likwid_output.h"

typedef enum {
    PRECISION_DOUBLE = 1 << 0,
    PRECISION_SINGLE = 1 << 1,
} Precisions;

typedef struct {
    /* One a thread, over the thread's own time, and NAN where its count was impossible. NULL for a
     * metric that the group does not give. */
    double *values[METRIC_COUNT];
    unsigned *dropped;     /* impossible counts, by thread */
    Precisions precisions; /* of the flops counted */
    int channels;          /* as in FACT_COUNTED_CHANNELS; 0 if all, or unknown */
    char *channel_events;  /* with channels: the names of their events, between blanks */
    bool extrapolated;     /* the memory bandwidth is LIKWID's, from some channels to more */
} LikwidRates;

/* The event sets, and what was worked out for the groups seen so far. */
typedef struct likwid_formulas LikwidFormulas;

LikwidFormulas *likwid_formulas_new(GError **error);
void likwid_formulas_free(LikwidFormulas *formulas);

/* It replaces the block's impossible counts with NAN. */
LikwidRates *likwid_rates_new(LikwidFormulas *formulas, const LikwidRun *run, LikwidBlock *block);
void likwid_rates_free(LikwidRates *rates);
