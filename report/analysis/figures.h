/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a window of a course to the figures of a part. */
#pragma once

#include "report/analysis/balance.h"
#include "report/analysis/roofs.h"
#include "report/analysis/thresholds.h"

/* What all stages of one job's analysis need. */
typedef struct {
    Summary *summary; /* keeps the text */
    const Thresholds *thresholds;
} Analysis;

/* A part with its figures, and what else the patterns ask about it. */
typedef struct {
    Part *part; /* the caller's to free; without findings */
    Window window;
    Roofs roofs;
    Balance balance;
    double coverage; /* of the use of the CPUs */
} Measurement;

Measurement figures_measure(const Analysis *analysis, const Course *course, Window window,
                            const char *name);

/* One metric from its best origin, with estimates scaled up to all of the time. It is cheap enough
 * for every bin of a timeline, and has neither note nor reason. CPU_UTILIZATION is a share. */
Figure figure_read(const Thresholds *thresholds, const Course *course, Metric metric,
                   Window window);

/* The flop ceiling for the part's mix of precisions. */
double part_flop_peak(const Part *part);
