/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Records of jobs that never ran, with the columns that the collector writes. */
#pragma once

#include "common/record.h"
#include "machines/machine.h"

typedef struct behaviour Behaviour;

/* NULL if there is none of that name. */
const Behaviour *behaviour_find(const char *name);
const Behaviour *behaviour_at_random(GRand *random);

/* "memory-bound, compute-bound, ...". The caller frees it. */
char *behaviour_names(void);

typedef enum {
    SOURCE_OS,       /* the operating system alone */
    SOURCE_COUNTERS, /* and hardware counters */
    SOURCE_SAMPLES,  /* and code samples */
} Sources;

/* One step. Its tasks have a core each, from the node's first core on. */
typedef struct {
    const Behaviour *behaviour;
    const Machine *machine;
    Sources sources;
    int tasks; /* on each node */
    double seconds;
    double interval; /* 0: it grows as the collector's does */
} Workload;

/* The step on one node: CPUs, samples, and the facts about the node and the pinning. */
Record *synthetic_record(const Workload *workload, GRand *random);
