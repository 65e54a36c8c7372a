/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Foreign data. An importer turns files into records and does nothing else. */
#pragma once

#include "common/record.h"

/* Called with the records (Record *) of one job, which are freed afterwards. False stops the
 * import. */
typedef bool (*ImportedJob)(GPtrArray *records, void *data, GError **error);

/* Reads files or folders in any known format and calls back for each job in them. Files that
 * describe one run (LIKWID's MEM_DP, L2 and L3 of one program) make one job. A job's id follows
 * from its data, so importing twice gives the same records under the same names.
 *
 * In a folder, files of no known format are passed over. Any other that cannot be read fails the
 * import, and so does a folder with nothing to read. */
bool import_paths(const char *const *paths, ImportedJob callback, void *data, GError **error);

typedef struct {
    ImportedJob job;
    /* Told of a path that cannot be read, after which the import goes on. Or NULL. */
    void (*skipped)(const char *message, void *data);
    /* Called after each file. Or NULL. */
    void (*progress)(size_t done, size_t total, void *data);
    void *data;
} ImportObserver;

/* The same, for a caller that outlasts damaged files or shows progress. */
bool import_observed(const char *const *paths, const ImportObserver *observer, GError **error);
