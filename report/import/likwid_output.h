/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tables that likwid-perfctr and likwid-mpirun print, as text or CSV, amid any other output. */
#pragma once

#include "report/import/input.h"

/* A column of the tables. likwid-perfctr names no host or rank; they are "" and 0. */
typedef struct {
    const char *host;
    int rank;
    int cpu;
} LikwidThread;

typedef struct {
    const char *name;
    const char *counter; /* of an event; "" if there is none */
    double *values;      /* one a thread; NAN for "-" and "nan" */
} LikwidRow;

/* What one group of events counted, in one marker region or in the whole run. */
typedef struct {
    char *region; /* or NULL */
    int group;
    unsigned line;
    GArray *threads; /* LikwidThread */
    GArray *events;  /* LikwidRow */
    GArray *derived; /* LikwidRow: LIKWID's own metrics, the run time and the number of calls */
    const double *seconds; /* one a thread; 0 for one that never entered the region */
    const double *calls;   /* or NULL */
} LikwidBlock;

typedef struct {
    GPtrArray *blocks;    /* LikwidBlock */
    const char *cpu_name; /* or NULL */
    const char *cpu_type; /* or NULL */
    double clock;         /* nominal, in Hz; NAN if unknown */
} LikwidRun;

bool likwid_has_table(const char *text);

/* The runs (LikwidRun) in the order of the file; at least one. Their text belongs to the input. */
GPtrArray *likwid_parse(Input *input, GError **error);

/* The values of the row with this name in any letter case, or NULL. */
const double *likwid_find_row(const GArray *rows, const char *name);
