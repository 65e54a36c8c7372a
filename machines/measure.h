/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measuring this node's ceilings. */
#pragma once

#include "machines/bench.h"

/* Takes a few seconds, and all the cores of the bench. progress may be NULL. */
Machine *machine_measure(Bench *bench, Progress *progress, GError **error);

/* Writes the machine into the user's folder. Returns the file's path, which the caller frees. */
char *machine_keep(const Machine *machine, GError **error);

/* The known machine that describes the bench's node for all cores of the bench; or NULL. */
const Machine *machine_for_bench(Catalog *catalog, const Bench *bench);

bool inside_slurm_job(void);

/* Whether machine_ensure_known() would measure, so that the user can be told first. */
bool machine_needs_measuring(const Config *config);

/* If no machine file describes this node, measures it and keeps the file. Of several processes at
 * once, one measures and the others wait for it. Inside a Slurm job it does nothing. */
bool machine_ensure_known(const Config *config, GError **error);
