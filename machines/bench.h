/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The benchmark's harness: this node's cores, memory for them, and teams of pinned threads. */
#pragma once

#include "common/node_state.h"
#include "machines/kernels.h"

/* Hears how much of a long measurement is done, from 0 to 1, and what comes next. */
typedef void Progress(double done, const char *doing);

typedef struct {
    Record *node;     /* the node's facts and CPUs, and no samples */
    Machine *layout;  /* its model, counts and cache sizes, and no figures */
    GArray *cores;    /* Cpu: one of each core that this process may use, domain by domain */
    int domain_cores; /* how many of them are in the first domain, which has the most */
    const KernelSet *kernels;
    int runs, disturbed_runs; /* the latter never had their cores to themselves */

    Topology *topology;
    double *memory; /* an arena for each domain in use; NULL until bench_allocate() */
    size_t arena_bytes;
    int arenas;
} Bench;

/* Looks at the node, which is quick. */
Bench *bench_new(GError **error);
void bench_free(Bench *bench);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* Whether this process may use every core of the node. */
bool bench_has_node(const Bench *bench);

/* The numbers of cores worth measuring (int, rising): a curve over the first domain, and then the
 * whole node if this process has it. */
GArray *bench_core_counts(const Bench *bench);

/* Gets memory that no cache can hold, local to each domain and filled with ones. */
bool bench_allocate(Bench *bench, GError **error);

/* How many doubles each thread of a team of that size has to itself. */
size_t bench_slice(const Bench *bench, int cores);

typedef struct {
    /* Called on every thread of the team, with that thread's slice. */
    void (*work)(const void *task, double *slice, long repetitions);
    const void *task;
    int cores;
    int trials; /* in each run; 0 does the work just once */

    long repetitions; /* in a trial; begins as 0, and is found by the first run */
    double best;      /* repetitions a second of each thread, in the best trial of all runs */
    bool undisturbed; /* some run had its cores to itself, and only such runs count */
} Probe;

/* Noise only ever slows a trial, and comes in bursts. So trials are short, the best one counts,
 * and callers run each probe several times, with the other probes in between. */
bool bench_run(Bench *bench, Probe *probe, GError **error);

/* Whether other work has competed for the cores so much that the figures are in doubt. */
bool bench_was_disturbed(const Bench *bench);
