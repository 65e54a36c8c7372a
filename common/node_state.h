/* SPDX-License-Identifier: GPL-3.0-or-later */
/* This node's layout and state, as a record holds them. */
#pragma once

#include "common/record.h"

#include <hwloc.h>

typedef struct hwloc_topology Topology;
typedef struct hwloc_bitmap_s Bitmap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, hwloc_topology_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bitmap, hwloc_bitmap_free)

/* All of the node, whatever this process is confined to. It sets an environment variable for a
 * moment, so call it before any thread is made. */
Topology *node_load_topology(GError **error);

void node_add_cpus(Record *record, Topology *topology);

/* Sets the facts that begin "node.", with the clock settings of the given CPU. A name that is
 * already there is kept. */
void node_set_facts(Record *record, Topology *topology, int cpu);
