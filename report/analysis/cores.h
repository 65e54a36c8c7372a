/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which physical cores and NUMA domains a record's CPUs are. */
#pragma once

#include "common/record.h"
#include "machines/machine.h"

#include <hwloc.h>

/* Reads a list like "0-3,8". False for NULL, for an empty one and beyond RECORD_MAX_CPUS. */
bool parse_cpus(const char *list, hwloc_bitmap_t cpus);

typedef struct {
    int id;
    int domain;
} Core;

typedef struct {
    GArray *cores; /* Core: by id, each once, never empty */
    int cpu_count; /* hardware threads */
} CoreSet;

/* The core of each of a node's CPUs. */
typedef struct {
    GArray *by_cpu; /* Core; empty where the record has no topology */
    const Machine *machine;
    int domains; /* in the node */
} CoreMap;

/* Without a topology, CPUs are taken to be numbered as most x86 nodes do it: core by core and
 * domain by domain of the machine (which may be NULL), then their second threads. */
CoreMap core_map_new(const Record *record, const Machine *machine);
void core_map_clear(CoreMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CoreMap, core_map_clear)

Core core_of_cpu(const CoreMap *map, int cpu);

/* The cores of the CPUs that a fact lists. Without that list, those of the step; without that,
 * as many as the other facts suggest. */
CoreSet core_set_new(const Record *record, const char *fact, const CoreMap *map);
void core_set_clear(CoreSet *set);

/* Adds the cores of another set. */
void core_set_merge(CoreSet *set, const CoreSet *other);
bool core_sets_intersect(const CoreSet *a, const CoreSet *b);

/* The place of a core in the set, or -1. */
int core_set_find(const CoreSet *set, int id);
