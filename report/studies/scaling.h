/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A scaling study: the trajectory of a workload, and those of its kernels. */
#pragma once

#include "report/studies/trajectory.h"

typedef struct {
    const Trials *trials; /* borrowed */
    const char *unit;     /* of the concurrency, in the singular: "core" */
    const char *heading;  /* of its column and axis: "Cores" */
    bool same_hardware;   /* as in Trajectory */
    guint runs;
    Trajectory *whole;
    GPtrArray *kernels; /* Trajectory: the longest first */
} Scaling;

/* Fails unless the trials are of one workload, at two sizes or more. */
Scaling *scaling_new(const Trials *trials, bool weak, const Thresholds *thresholds, GError **error);
void scaling_free(Scaling *scaling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scaling, scaling_free)
