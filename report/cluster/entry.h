/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The little that a cluster report needs of one run of a job, as a flat string of bytes: a worker
 * sends it, the index stores it, and a report reads a million of them without allocating. */
#pragma once

#include "report/analysis/summary.h"

/* Better code may save time, but unused cores are lost for certain. When both are weighed, the most
 * that better code could save counts for this share. */
#define TUNABLE_WEIGHT 0.1

typedef enum {
    ROOF_FLOPS_DP,
    ROOF_FLOPS_SP,
    ROOF_FLOPS_SCALAR,
    ROOF_MEMORY,
    ROOF_COUNT
} NodeRoof;

typedef enum {
    VALUE_SPAN,
    VALUE_ELAPSED,
    VALUE_TIME_LIMIT,
    VALUE_NODES,
    VALUE_CORES,
    VALUE_GPUS,
    VALUE_MEMORY_LIMIT, /* these five are for one node */
    VALUE_MEMORY_PEAK,
    VALUE_FLOP_RATE,
    VALUE_BANDWIDTH,
    VALUE_BANDWIDTH_CEILING,
    VALUE_INTENSITY,
    VALUE_ROOF_SHARE, /* its flop rate over the roof of the cores that it used */
    VALUE_ROOFS,      /* + NodeRoof: of a whole node of its type */

    /* From here on, shares from 0 to 1. */
    VALUE_CPU_UTILIZATION = VALUE_ROOFS + ROOF_COUNT,
    VALUE_GPU_UTILIZATION,
    VALUE_LOST,    /* of its core-hours: given to the job, and not used for its work */
    VALUE_TUNABLE, /* likewise: the most that better code could save */
    VALUE_COUNT
} Value;

typedef enum {
    TEXT_ID,
    TEXT_ALIAS,
    TEXT_NAME,
    TEXT_USER, /* as the records claim */
    TEXT_ACCOUNT,
    TEXT_PARTITION,
    TEXT_APPLICATION,
    TEXT_MACHINE,
    TEXT_STATE,
    TEXT_VERDICT,
    TEXT_CAUSE,
    TEXT_REQUESTS, /* its findings that cost no core-time, with a blank after each */
    TEXT_COUNT
} EntryText;

/* Each is NAN, or finite and not negative. */
typedef struct {
    double start, core_hours;
    float values[VALUE_COUNT];
    guint32 node_count; /* of nodes whose speeds were compared */
    guint8 by_slurm, estimated;
} EntryNumbers;

/* It points into the bytes that it was decoded from. */
typedef struct {
    EntryNumbers numbers;
    const char *texts[TEXT_COUNT]; /* "" if unknown; any bytes */
    const PatternInfo *verdict;
    const PatternInfo *cause; /* the finding whose cure saves most, or else the verdict */
    const char *speeds, *node_names;
} Entry;

#define ENTRY_TYPE "(ay(sss))"

/* A floating ENTRY_TYPE: the bytes, and the evidence, advice and line to paste of the cause. */
GVariant *entry_encode(const Summary *summary);

/* False for bytes that entry_encode() cannot have made. */
bool entry_decode(const void *bytes, size_t size, Entry *entry);

/* The nodes in turn. For the first, the name must be NULL; afterwards, as the last call left it. */
void entry_next_node(const Entry *entry, guint32 n, NodeSpeed *node);
