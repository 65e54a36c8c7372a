/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A record in memory: what was measured of one step on one node. It has facts (text by name), the
 * node's CPUs, and one table of samples with a row per interval and a column per series.
 * record_file.h stores it; docs/formats.md describes the file. */
#pragma once

#include "common/facts.h"
#include "common/metric.h"

#include <glib.h>
#include <math.h>

enum {
    RECORD_MAX_CPUS = 16384,
    RECORD_MAX_COLUMNS = 65536,
    RECORD_MAX_LABEL = 511,  /* bytes; longer text is cut */
    RECORD_MAX_FACT = 65535, /* likewise */
};

/* What a column's value covers. Where a record has one metric and origin at several of the scopes
 * from STEP to CPU, the first of them gives the step's total and the others only its spread. */
typedef enum {
    SCOPE_STEP,     /* all of the step on this node */
    SCOPE_NODE,     /* the whole node, which the job owns; label: the device, if any */
    SCOPE_SOCKET,   /* index: as in Cpu */
    SCOPE_NUMA,     /* index: as in Cpu */
    SCOPE_GPU,      /* index: among the step's GPUs; label: its UUID */
    SCOPE_TASK,     /* index: among the tasks on this node; with all its descendants */
    SCOPE_CPU,      /* index: the kernel's number */
    SCOPE_THREAD,   /* index: in order of appearance; label: its name. Busy threads only. */
    SCOPE_FUNCTION, /* label: its name. The busiest only. */
    SCOPE_REGION,   /* label: its name; index: a CPU, or -1 for all of them. No part of a total. */
    SCOPE_COUNT
} Scope;

typedef struct {
    Metric metric;
    Origin origin;
    Scope scope;
    int index;
    const char *label; /* NULL when adding one means "", and it is never NULL in a record */
} Column;

/* A hardware thread. Equal numbers mean the same core, L3 cache, NUMA domain or socket. All are
 * from 0 to RECORD_MAX_CPUS - 1, and cores are numbered across the node. */
typedef struct {
    int cpu, core, l3, numa, socket;
} Cpu;

/* Read the fields freely; change them through the functions below. */
typedef struct {
    GHashTable *facts; /* char * to char * */
    GArray *cpus;      /* Cpu: all of the node's, or none where an importer does not know them */
    GArray *columns;   /* Column */
    GArray *times;     /* double: a row's end in seconds after step.start; rows have no gaps */
    float *samples;    /* row after row; NAN where nothing was measured */
    size_t stride;     /* floats from one row to the next */
    size_t row_capacity;
    GStringChunk *labels;
    unsigned layout_version; /* counts changes to facts, CPUs and columns */
} Record;

Record *record_new(void);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Facts. Bytes that are not UTF-8 become U+FFFD. While a step runs, each new value makes the
 * collector rewrite its file, so a source changes facts rarely. */
void record_set_fact(Record *record, const char *name, const char *value);
void record_set_number(Record *record, const char *name, double value);
const char *record_fact(const Record *record, const char *name); /* NULL if absent */
double record_number(const Record *record, const char *name);    /* NAN unless a finite number */

/* Why a metric is absent or has gaps: one of the MISSING_ reasons, or NULL if none was given. */
void record_set_missing(Record *record, Metric metric, const char *reason);
const char *record_missing(const Record *record, Metric metric);

void record_add_cpu(Record *record, Cpu cpu);

/* Returns the new column's number, or -1 beyond RECORD_MAX_COLUMNS. Earlier rows hold NAN in it. */
int record_add_column(Record *record, Column column);

/* Starts a row of NAN. The end must be later than that of the row before. */
void record_add_row(Record *record, double end);

/* Sets a value in the last row. It ignores column -1, and stores NAN for an infinity. */
void record_put(Record *record, int column, double value);

const char *scope_name(Scope scope);
bool scope_from_name(const char *name, Scope *scope);

static inline const Column *record_column(const Record *record, size_t column)
{
    return &g_array_index(record->columns, Column, column);
}

static inline float *record_row(const Record *record, size_t row)
{
    return record->samples + row * record->stride;
}

/* When a row begins. For the row after the last, that is the record's duration. */
static inline double record_row_start(const Record *record, size_t row)
{
    return row == 0 ? 0 : g_array_index(record->times, double, row - 1);
}

static inline double record_duration(const Record *record)
{
    return record_row_start(record, record->times->len);
}
