/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One summary for an array or a heterogeneous job. */
#pragma once

#include "report/analysis/figures.h"

/* Moves a job's whole into the members of analysis->summary; the first gives it its identity.
 * The job is then fit only to be freed. */
void members_add(const Analysis *analysis, Summary *job);

/* Makes the whole, as if all members had started at once, and marks the outliers. */
void members_finish(const Analysis *analysis, const char *id);
