/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From what a user names to summaries. */
#pragma once

#include "report/analysis/job.h"

/* The store, the machines and the thresholds. Summaries point to its machines, so it must outlive
 * them. */
typedef struct analyzer Analyzer;

/* machine is what --machine gave, or NULL to match each job's nodes. The configuration must
 * outlive the analyzer. */
Analyzer *analyzer_new(const Config *config, const char *machine, GError **error);
void analyzer_free(Analyzer *analyzer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analyzer, analyzer_free)

/* One job. names ends with NULL and holds one id in any spelling, "last" or a job's folder; or
 * record files; or foreign files of one run. Of several runs under one id it gives the last, and a
 * note on the others. A damaged record among sound ones becomes a note too. */
Summary *analyzer_summarize(Analyzer *analyzer, const char *const *names, GError **error);

/* The same for a job's folder, in as much detail as is needed. */
Summary *analyzer_summarize_folder(Analyzer *analyzer, const char *folder, Detail detail,
                                   GError **error);

/* Each run (Summary *) in a job's folder, oldest first. If a file had to be left out, the cause is
 * in *damage; if that leaves no run, the result is empty. */
GPtrArray *analyzer_summarize_runs(Analyzer *analyzer, const char *folder, Detail detail,
                                   GError **damage);

/* Reads the machine files now, for a process that will lose the right to. */
void analyzer_preload(Analyzer *analyzer);

/* A checksum of all that decides a summary besides the records: this program, the thresholds and
 * the machine files. The caller frees it. */
char *analyzer_fingerprint(Analyzer *analyzer);

/* One job whose records (Record *) are in memory. */
Summary *analyzer_summarize_records(Analyzer *analyzer, GPtrArray *records, GError **error);

/* The folders (char *) of the user's own jobs or of all that the user may read, newest first.
 * Empty if the store is not there. */
GPtrArray *analyzer_list_jobs(const Analyzer *analyzer, bool all_users, GError **error);
