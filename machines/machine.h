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

/* The streaming loops whose bandwidths the node models use. */
typedef enum {
    STREAM_LOAD,   /* reads one array */
    STREAM_COPY,   /* moves two lines in for each line out, with the write-allocate */
    STREAM_UPDATE, /* one in for each out */
    STREAM_TRIAD,  /* four in for each out */
    STREAM_COUNT
} Stream;

/* From the core outwards. A level's link is the one towards the core. */
typedef enum {
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_MEMORY,
    LEVEL_COUNT
} LevelKind;

/* What one loop moves over a level's link, with write-allocate, on cores of one NUMA domain. */
typedef struct {
    LevelKind level;
    Stream stream;
    int cores;
    double value; /* B/s */
    char *source;
} Bandwidth;

/* A level of the memory hierarchy as the ECM model sees it. Numbers are 0 where unknown. */
typedef struct {
    LevelKind kind;
    bool described;
    double size;            /* bytes in one such cache */
    int shared_by;          /* cores */
    double width;           /* B/cycle; memory has none, as its bandwidth stands in for it */
    bool full_duplex;       /* lines go in and out at the same time */
    bool overlaps;          /* its transfers run beside those of the other levels */
    double loads_per_cycle; /* L1 only */
    double load_penalty;    /* further cycles for each line in */
    double store_penalty;   /* and for each line out */
    char *source;
} Level;

typedef struct {
    char *name;
    char *cpu_model;
    char *
        gpu_model; /* a pattern with * for the driver's names. It makes this the type of one GPU. */
    double memory_peak; /* of a GPU: the theoretical B/s; 0 if unknown */
    int sockets;
    int cores; /* physical, in the node */
    int numa_domains;
    int memory_channels; /* a socket; 0 if unknown */
    bool measured;       /* by "nperf machine measure"; otherwise from published figures */
    GArray *ceilings;    /* Ceiling */
    double clock;        /* Hz; 0 if unknown */
    Level levels[LEVEL_COUNT];
    GArray *bandwidths; /* Bandwidth */
    char *path;         /* of the file that it was read from; or NULL */
} Machine;

Machine *machine_new(const char *name);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

void machine_add_ceiling(Machine *machine, CeilingKind kind, int cores, double value,
                         const char *source);

void machine_add_bandwidth(Machine *machine, LevelKind level, Stream stream, int cores,
                           double value, const char *source);

/* The cores of one NUMA domain; at least 1. */
int machine_domain_cores(const Machine *machine);

/* The ceiling for that many cores, filled domain by domain; NAN if the machine has none of the
 * kind, or its memory was measured on too few cores to tell. Up to the cores of one NUMA domain, it
 * is what they reach within that domain. */
double machine_ceiling(const Machine *machine, CeilingKind kind, int cores);

/* Likewise for one loop. Where the machine has no figures for it, this is the level's ceiling. */
double machine_bandwidth(const Machine *machine, LevelKind level, Stream stream, int cores);

/* "flops_dp", "memory" and so on. */
const char *ceiling_name(CeilingKind kind);
const char *ceiling_unit(CeilingKind kind);
const char *level_name(LevelKind level);
const char *stream_name(Stream stream);

static inline CeilingKind level_ceiling(LevelKind level)
{
    return (CeilingKind)(CEILING_L1 + (int)level);
}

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

/* All machines (const Machine *), in the order in which they are matched. If problems is not
 * NULL, it gets the message (char *) of each file that cannot be read. The catalog owns both
 * arrays. */
const GPtrArray *catalog_all(Catalog *catalog, const GPtrArray **problems);

/* The folder of the user's own machine files. The caller frees it. */
char *catalog_user_folder(void);

/* A CPU model without trade marks, clock and core count: "intel-xeon-platinum-8360y". Two models
 * match if these are equal. The caller frees it. */
char *cpu_model_key(const char *cpu_model);
