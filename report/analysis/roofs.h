/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ceilings with the same scope as the values beside them: for the cores and NUMA domains in use. */
#pragma once

#include "report/analysis/course.h"

typedef struct {
    double in_use[CEILING_COUNT];   /* summed over nodes; NAN unless all of them have one */
    double allocated_memory;        /* the bandwidth that all allocated cores could reach */
    double most_memory, most_flops; /* what no job on these nodes and cores can exceed */
    int cores_in_use, domains_in_use;
} Roofs;

Roofs roofs_measure(const Course *course, Window window);

/* The share of its node type's memory channels that the digest's counters saw. */
double counted_channel_share(const Digest *digest);
