/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a job's folder keeps when its records are pruned: a file with the summary of each run, and
 * the names of the records that they stand for. Such a record is ignored if it is still there. */
#pragma once

#include "report/analysis/summary.h"

#define KEPT_FILE "summary.json.gz"

enum {
    KEPT_VERSION = 1
};

typedef struct {
    GPtrArray *runs;     /* Summary *, oldest first */
    GHashTable *records; /* a set of file names */
} Kept;

/* Empty for a folder that was never pruned. Machines go into the table from kept_machines_new(),
 * which must outlive the summaries. */
Kept *kept_load(const char *folder, GHashTable *machines, GError **error);
GHashTable *kept_machines_new(void);
void kept_free(Kept *kept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kept, kept_free)

/* Replaces the file. When this succeeds, the file is on disk and has been read back. */
bool kept_save(const Kept *kept, const char *folder, GError **error);

/* Makes a kept summary that of one of its steps. False if it has no such step. */
bool kept_narrow(Summary *summary, const char *step);
