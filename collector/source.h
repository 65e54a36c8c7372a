/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The interface between nperf-collect and what it measures. A source is one constant Source and
 * one line in sources.c. All calls come from the main thread. A source that has work between
 * samples adds a timer or a descriptor to GLib's default main context. No call may wait without
 * a deadline of a few milliseconds. */
#pragma once

#include "common/config.h"
#include "common/options.h"
#include "common/record.h"

#include <hwloc.h>
#include <sys/types.h>

/* Lives as long as the sources do. */
typedef struct {
    const Config *config;
    Options options;
    uid_t uid;                     /* of the job's user */
    bool under_slurm;              /* false for "nperf run", whose CPUs are not reserved for it */
    hwloc_topology_t topology;     /* the whole node, without I/O devices */
    hwloc_const_bitmap_t cpus;     /* the step's on this node */
    hwloc_const_bitmap_t job_cpus; /* the job's on this node */
    const pid_t *tasks;
    int task_count;
    GHashTable *environment; /* what the launcher passed on of the job's; untrusted */
    Record *record;          /* already holds the launcher's facts and the node's CPUs */
} Step;

typedef struct {
    const char *name;

    /* Runs while the tasks are held and, under Slurm, as root: it opens what needs privilege,
     * reads nothing that the user controls, and returns within milliseconds. Returns the source's
     * state, or NULL after record_set_missing() has said why there is nothing to measure. */
    void *(*open)(const Step *step);

    /* Optional. Runs once the ids are dropped, as the tasks begin. */
    void (*start)(void *state);

    /* Puts values into the record's last row, which covers the given seconds. It may add columns.
     * The last call comes after the tasks have been reaped. */
    void (*sample)(void *state, double seconds);

    /* Sets final facts and frees the state. The record is saved afterwards. */
    void (*close)(void *state);
} Source;

extern const Source os_source;
extern const Source counters_source;
extern const Source code_source;
extern const Source gpu_source;
extern const Source node_source;
