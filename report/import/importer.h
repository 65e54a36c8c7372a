/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a format implements, and what the formats share. A new one is a file that defines an
 * Importer, a declaration below and a line in the table of import.c. */
#pragma once

#include "common/node_state.h"
#include "common/record.h"
#include "report/import/input.h"

/* Ten years. No run takes longer, so a longer time is a damaged one. */
#define IMPORT_MAX_SECONDS 3.2e8

typedef struct {
    const char *title; /* in the list of known formats */

    /* A folder that holds a file of this name is one job, read through that file alone. Or NULL. */
    const char *folder_file;

    bool (*recognizes)(const Input *input);

    /* Adds the input's jobs to the list, with importer_add_job(). It may cut up the input's text.
     * A message begins with the path, and the line if there is one. */
    bool (*read)(void *state, Input *input, GPtrArray *jobs, GError **error);

    /* All optional: what is kept from one file to the next, and the jobs that had to wait for the
     * last file. */
    void *(*new_state)(void);
    void (*finish)(void *state, GPtrArray *jobs);
    void (*free_state)(void *state);
} Importer;

extern const Importer caliper_importer;
extern const Importer clustercockpit_importer;
extern const Importer likwid_importer;
extern const Importer ncu_importer;

/* Appends a job without records to the list, which owns it. */
GPtrArray *importer_add_job(GPtrArray *jobs);

/* Appends a record of a finished step to the job, which owns it. */
Record *importer_add_record(GPtrArray *job, const char *origin, const char *job_id, unsigned step);

/* An id like "likwid-3fa2c91b0d" from a checksum of the measurements. The caller frees it. */
char *importer_job_id(const char *origin, GChecksum *measurements);

/* Adds a column with its value in the last row, unless that is NAN. */
void importer_put(Record *record, Column column, double value);

/* Sets a fact to a list like "0-3,8". */
void importer_set_cpus(Record *record, const char *fact, const Bitmap *cpus);
