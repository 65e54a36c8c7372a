/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the hardware events of one architecture mean, and which of them nperf counts together.
 * docs/counters.md describes the files. */
#pragma once

#include "common/metric.h"

#include <glib.h>

enum {
    EVENTSET_MAX_PARTS = 16,
    EVENTSET_MAX_COUNTERS = 64, /* that are in use at one time */
};

typedef struct {
    char *name;    /* LIKWID's */
    char *options; /* like ":UMASK=0x18", or "" */
} Event;

typedef struct {
    const Event *event;
    double weight;
    bool divides; /* the term stands below the fraction bar */
} Term;

/* One way to get a metric, or one of the parts that add up to it, from counts. */
typedef struct {
    Metric metric;
    int part;      /* from 0, or -1 for the whole metric */
    GArray *terms; /* Term */
} Sum;

/* An event on a counter. */
typedef struct {
    const Event *event;
    char counter[16];
    bool socket_wide;
    int channel; /* the memory channel, where each has a counter of its own; otherwise -1 */
} Counter;

/* The counters of the cores, or those of the socket. */
typedef struct {
    GArray *always;   /* Counter */
    GPtrArray *turns; /* GArray of Counter: the groups that take turns; at least one, maybe empty */
} Wheel;

typedef struct {
    char *name;              /* the file's, such as "icelake" */
    GStrv likwid_names;      /* LIKWID's "CPU short" and "CPU type" */
    GRegex *cpu_models;      /* NULL if no model names this architecture */
    int channels;            /* of a socket; 0 where counters and channels do not pair up */
    bool numa_channels;      /* a socket's NUMA domains have its channels in equal, ordered runs */
    double socket_bandwidth; /* B/s that no socket exceeds */
    double flops_per_cycle;  /* that no core exceeds */
    GArray *control_registers; /* guint32: the MSRs that say what a CPU counts */
    GHashTable *events;        /* the file's short name to Event */
    GArray *sums;              /* Sum, those to prefer first */
    int part_counts[METRIC_COUNT];
    Wheel core, socket;
} EventSet;

/* All EventSets in the installation's share/nperf/events, by name. */
GPtrArray *eventsets_load(GError **error);

/* One file, with those that it includes from its own folder. */
EventSet *eventset_load(const char *path, GError **error);
void eventset_free(EventSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventSet, eventset_free)

/* The set for LIKWID's "CPU short" or "CPU type", or for a CPU's model name. NULL if none fits. */
const EventSet *eventsets_find(const GPtrArray *sets, const char *text);

/* The sums that the events cover: for each metric the best whole one, or else the best for each
 * of its parts. They belong to the set. */
GPtrArray *eventset_sums(const EventSet *set, const Event *const *events, size_t count);

/* The sum for these counts of the events. Counts of one event add up, as on memory channels.
 * NAN where it divides by zero. */
double sum_evaluate(const Sum *sum, const Event *const *events, const double *counts, size_t count);
