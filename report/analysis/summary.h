/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All that is known about a job after analysis. Every format is written from this alone.
 * A double that is not known is NAN, and a string is NULL. Strings are valid UTF-8 but may hold
 * anything that a user can type. The summary owns all that it points to, but for machines. */
#pragma once

#include "common/record.h"
#include "machines/machine.h"

typedef enum {
    CONFIDENCE_LOW,
    CONFIDENCE_MEDIUM,
    CONFIDENCE_HIGH,
} Confidence;

typedef enum {
    KIND_LIMIT,      /* at a limit of the hardware: a good job */
    KIND_BELOW_ROOF, /* busy, below the roofs */
    KIND_PARALLEL,   /* a fault of the parallel execution */
    KIND_ALLOCATION, /* the allocation is not used */
    KIND_NONE,       /* no verdict */
} PatternKind;

typedef struct {
    const char *name;  /* "memory-bandwidth" */
    const char *title; /* one plain sentence: "The job runs as fast as memory can feed it." */
    PatternKind kind;
} PatternInfo;

typedef struct {
    const PatternInfo *pattern;
    Confidence confidence;
    double weight;        /* the share of the core-time that it costs or, at a limit, explains */
    double core_hours;    /* at stake */
    double speedup;       /* the most that the roofline allows a cure to gain */
    const char *evidence; /* whole sentences; never NULL */
    const char *advice;   /* whole sentences; never NULL */
    const char *paste;    /* options or a line to paste: "--cpus-per-task=1" */
} Finding;

typedef struct {
    double value;
    Origin origin;
    const char *missing; /* the reason; NULL where there is a value or the metric does not apply */
    const char *note;    /* a qualification: "estimated from cache misses" */
} Figure;

/* The whole job or a piece of it: a step, a phase, a region, or a member of an array. */
typedef struct {
    const char *name;    /* a step's or member's id, a region's name, a phase's number */
    const char *command; /* of a step */
    double start;        /* seconds after the job's start */
    double elapsed;      /* without suspended time */
    int nodes, cores, tasks;
    const Machine *machine;
    double ceilings[CEILING_COUNT];     /* for this part's own cores and NUMA domains */
    int gpus;                           /* devices and MIG slices, on all nodes */
    const Machine *gpu;                 /* their type */
    double gpu_ceilings[CEILING_COUNT]; /* of them all */
    bool kernels_only; /* a profile of GPU kernels: the CPUs' figures and ceilings are the GPU's */
    Figure figures[METRIC_COUNT]; /* summed over nodes, averaged over time */
    GArray *findings;             /* Finding: never empty; the first is the verdict */
    bool outlier;                 /* a member that differs from its peers */
} Part;

enum {
    TIMELINE_MAX_BINS = 240,
    HEATMAP_MAX_ROWS = 128,
};

/* One metric of the whole job in equal bins from its start to its end. */
typedef struct {
    Metric metric;
    Origin origin;
    float values[TIMELINE_MAX_BINS];
} Timeline;

/* How busy, from 0 to 1, a core was or, in a larger job, a node or a run of nodes. */
typedef struct {
    const char *name;
    float values[TIMELINE_MAX_BINS];
} HeatRow;

typedef struct {
    const char *name;
    double share; /* of the sampled time */
} FunctionShare;

typedef struct {
    const char *name;
    const char *value;
} Fact;

/* How fast a node got its work done, where the median of the job's nodes is 1. */
typedef struct {
    const char *name;
    double speed;
} NodeSpeed;

typedef enum {
    GPU_FIGURE_UTILIZATION,
    GPU_FIGURE_MEMORY,
    GPU_FIGURE_BANDWIDTH,
    GPU_FIGURE_POWER,
    GPU_FIGURE_COUNT
} GpuFigure;

extern const Metric GPU_FIGURES[GPU_FIGURE_COUNT];

/* One GPU or MIG slice, with means over time. */
typedef struct {
    const char *node, *name;
    double values[GPU_FIGURE_COUNT];
} GpuUse;

/* The pinning of the job's main step on its first node. */
typedef struct {
    const char *node, *step, *decision;
    GArray *cpus;          /* Cpu: all of the node's */
    const char *allocated; /* a list of CPUs */
    GPtrArray *plan;       /* char *: a list of CPUs for each task; empty if nothing was bound */
    GPtrArray *seen;       /* char *: where each task ran; empty if unknown */
} Placement;

typedef struct {
    const char *id, *alias, *name, *user, *account, *partition, *cluster, *label, *application;
    const char *origin; /* "slurm", "run" or an importer's name */
    const char *state;  /* "running or interrupted", "completed", "failed", or sacct's word */
    int restart;
    double start; /* seconds since 1970 */
    double span;  /* seconds from start to end, with suspended time */
    double core_hours;
    double memory_limit; /* bytes a node */
    double time_limit;
    int measured_nodes; /* of whole->nodes */

    Part *whole;
    GPtrArray *steps, *regions; /* Part */
    GPtrArray *phases;          /* Part: empty for a job that behaves the same throughout */
    GPtrArray *members;         /* Part: of an array or a heterogeneous job; otherwise empty */

    int bins;          /* in use in each timeline and row; 0 without a course over time */
    GArray *timelines; /* Timeline: only metrics that were measured */
    GArray *heatmap;   /* HeatRow */
    GArray *functions; /* FunctionShare, greatest first */
    GArray *gpus;      /* GpuUse */
    Placement placement;
    GArray *node_state;  /* Fact, by name, of the first node */
    GArray *node_speeds; /* NodeSpeed: empty unless at least three nodes can be compared */
    GPtrArray *notes;    /* char *: whole sentences on gaps, dropped samples, differing nodes */

    GStringChunk *strings;
} Summary;

/* Empty: all arrays exist, and whole is a new part. */
Summary *summary_new(void);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

/* A copy of the text that lives as long as the summary; NULL for NULL. */
const char *summary_keep(Summary *summary, const char *text);
const char *summary_printf(Summary *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);

void summary_note(Summary *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the id and the alias those of a step: "42_3" becomes "42_3.0". */
void summary_name_step(Summary *summary, const char *step);

/* Whether a job's state, which may be NULL, says that it has not been seen to end. */
bool state_is_open(const char *state);

/* Whether the job ran to its end and succeeded. */
bool summary_ended_well(const Summary *summary);

/* A part with nothing known. The summary's arrays free the parts in them. */
Part *part_new(const char *name);
void part_free(Part *part);
GPtrArray *part_array_new(void);

static inline const Finding *part_verdict(const Part *part)
{
    return &g_array_index(part->findings, Finding, 0);
}

static inline double part_value(const Part *part, Metric metric)
{
    return part->figures[metric].value;
}

/* "low", "medium" or "high". */
const char *confidence_name(Confidence confidence);
