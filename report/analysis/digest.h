/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the analysis keeps of a record. Its size does not grow with the step's length, so that
 * thousands of nodes fit in memory while records are read one at a time. */
#pragma once

#include "report/analysis/cores.h"
#include "report/analysis/summary.h"

/* One metric over the digest's slices: the step's total, or one device's value. */
typedef struct {
    Metric metric;
    Origin origin;
    const char *device; /* tells devices of one node apart; NULL unless OWNER_DEVICE */
    float *values;
} Series;

/* The ways to tell how work was spread, best first. */
typedef enum {
    WORK_THREADS, /* useful time of each thread */
    WORK_FLOPS,   /* flop rate of each core */
    WORK_TASKS,   /* CPU time of each task */
    WORK_CORES,   /* CPU time of each core */
    WORK_COUNT
} WorkKind;

typedef struct {
    int id;            /* of the core, task or thread */
    const char *label; /* of a thread */
    double total;      /* its work in the whole record */
    float *values;     /* over the digest's work slices; 0 where nothing was measured */
} Worker;

typedef struct {
    const char *name;
    double seconds;
} FunctionTime;

typedef struct digest {
    Record *record; /* its facts and CPUs, without samples */
    const char *node, *step;
    const Machine *machine; /* or NULL */
    const Machine *gpu;     /* the type of its GPUs; or NULL */
    int domains;            /* NUMA domains in the node */
    CoreSet step_cores, job_cores;
    int tasks;

    double start;    /* seconds on a clock that the job's digests share */
    double duration; /* measured */
    double until;    /* when the step ended; after start + duration if its collector died */
    bool complete;

    int slices;
    double *ends;
    GArray *series;      /* Series. CPU_UTILIZATION is here the number of cores in use. */
    float *memory_peaks; /* the most in each slice; or NULL */
    bool bandwidth_from_misses;
    double activity; /* busy CPUs on average, a little above 0 at least */

    int work_slices;
    double *work_ends;
    GArray *workers[WORK_COUNT]; /* Worker */

    GArray *functions;  /* FunctionTime */
    GPtrArray *regions; /* Digest: one for each region, named in region, with a single slice */
    const char *region;
    GStringChunk *strings;
} Digest;

/* work_slices limits the detail that is kept of each worker. */
Digest *digest_new(const Record *record, const Machine *machine, int work_slices);
void digest_free(Digest *digest);

/* For its regions too. */
void digest_set_gpu(Digest *digest, const Machine *gpu);

/* An array that frees the digests in it. */
GPtrArray *digest_array_new(void);

/* The first series of the metric, of any origin; or NULL. */
const Series *digest_find(const Digest *digest, Metric metric);

/* Over the time in which it has values. */
double digest_mean(const Digest *digest, const Series *series);

/* The integral over time of a worker's values, between two times on the job's clock. */
double digest_work(const Digest *digest, const Worker *worker, double from, double to);

static inline const char *digest_fact(const Digest *digest, const char *name)
{
    return record_fact(digest->record, name);
}

static inline double digest_number(const Digest *digest, const char *name)
{
    return record_number(digest->record, name);
}
