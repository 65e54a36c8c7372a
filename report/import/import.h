/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Foreign data. An importer turns files into records and does nothing else. */
#pragma once

#include "common/record.h"

/* Called with the records (Record *) of one job, which are freed afterwards. False stops the
 * import. */
typedef bool (*ImportedJob)(GPtrArray *records, void *data, GError **error);

/* Reads files or folders in any known format and calls back for each job in them. Files that
 * describe one run (LIKWID's MEM_DP, L2 and L3 of one program) make one job. A job's id follows
 * from its data, so importing twice gives the same records under the same names. */
bool import_paths(const char *const *paths, ImportedJob callback, void *data, GError **error);
