/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Carries out a Binding on the node. */
#pragma once

#include "spank/binding.h"
#include "spank/collector.h"

#include <hwloc.h>

typedef struct {
    Binding binding;
    hwloc_topology_t topology; /* NULL if nothing is to be bound */
} Affinity;

/* Reads the topology, if the binding needs it. */
void affinity_prepare(Affinity *affinity, const Binding *binding);
void affinity_release(Affinity *affinity);

/* Binds tasks that Slurm has set up and not yet let run, and tells the collector the outcome. It
 * uses only CPUs that are both in the list and open to one of the tasks. */
void affinity_bind_tasks(const Affinity *affinity, const char *step_cpus, const pid_t *pids,
                         int tasks, Collector *collector);

/* Whether a task that has been through the above gets OMP_PLACES and OMP_PROC_BIND. */
bool affinity_pins_threads(const Affinity *affinity, pid_t pid);
