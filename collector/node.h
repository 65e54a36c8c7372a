/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node's layout and state, as a record holds them. */
#pragma once

#include "common/record.h"

#include <hwloc.h>

/* All of the node, whatever this process is confined to. Call it before any thread is made. */
hwloc_topology_t node_load_topology(GError **error);

void node_add_cpus(Record *record, hwloc_topology_t topology);

/* Sets the facts that begin "node.", with the clock settings of the given CPU. A name that the
 * launcher gave is kept. */
void node_set_facts(Record *record, hwloc_topology_t topology, int cpu);
