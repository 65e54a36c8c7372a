/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A node type and its ceilings, as a machine file holds them. */
#pragma once

#include "common/config.h"

#include <glib.h>

typedef enum {
    CEILING_FLOPS_DP,
    CEILING_FLOPS_SP,
    CEILING_FLOPS_SCALAR,
    CEILING_L1,
    CEILING_L2,
    CEILING_L3,
    CEILING_MEMORY, /* the traffic that a counter would see, with write-allocate */
    CEILING_COUNT
} CeilingKind;

/* What the given number of physical cores reach together, filled domain by domain. */
typedef struct {
    CeilingKind kind;
    int cores;
    double value; /* flop/s or B/s */
    char *source;
} Ceiling;

typedef struct {
    char *name;
    char *cpu_model;
    int sockets;
    int cores; /* physical, in the node */
    int numa_domains;
    int memory_channels; /* a socket; 0 if unknown */
    bool measured;       /* by "nperf machine measure"; otherwise from published figures */
    GArray *ceilings;    /* Ceiling */
} Machine;

Machine *machine_new(const char *name);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

void machine_add_ceiling(Machine *machine, CeilingKind kind, int cores, double value,
                         const char *source);

/* The ceiling for that many cores, filled domain by domain; NAN if the machine has none of the
 * kind. Up to the cores of one NUMA domain, it is what they reach within that domain. */
double machine_ceiling(const Machine *machine, CeilingKind kind, int cores);

/* "flops_dp", "memory" and so on. */
const char *ceiling_name(CeilingKind kind);

/* The known machines: the site's, then the user's own, then the shipped ones. Files are read when
 * first needed, and the catalog owns the machines that it returns. */
typedef struct catalog Catalog;

Catalog *catalog_new(const Config *config);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* What --machine takes. The message for an unknown name lists the known ones. */
const Machine *catalog_get(Catalog *catalog, const char *name_or_path, GError **error);

/* The machine for a node's CPU model and physical cores (0: any number). NULL if there is none,
 * and then *error is set only if a damaged file may be the cause. */
const Machine *catalog_match(Catalog *catalog, const char *cpu_model, int cores, GError **error);
