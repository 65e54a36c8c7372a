/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The records under one job id may be of several runs: the job was requeued, or the id reused. */
#pragma once

#include "report/analysis/digest.h"

/* An array of runs, oldest first, each an array of digests by start. The digests stay the
 * caller's. Their start and until are set to seconds after their run's start, with each step's
 * nodes in line even where a node's clock was wrong. starts gets each run's start (double). */
GPtrArray *runs_split(GPtrArray *digests, GArray *starts);
