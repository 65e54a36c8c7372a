/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A folder of pages: the cluster's, and one for each job that it shows. */
#pragma once

#include "report/analysis/analyzer.h"
#include "report/cluster/overview.h"

#define SITE_PAGE "index.html"

/* Writes the jobs' pages into DIRECTORY/jobs, in place of those of an earlier report, and sets each
 * run's page. A new directory is private, since it tells of other people's jobs. */
bool site_write_jobs(Overview *overview, const char *directory, const Workers *workers,
                     Analyzer *analyzer, GError **error);
