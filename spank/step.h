/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One step's life in slurmstepd, a function for each of Slurm's callbacks. Nothing here can fail
 * the step, and until step_begin has been called the others do nothing. */
#pragma once

#include "spank/settings.h"

#include <slurm/spank.h>

/* As root, before slurmstepd enters the job's cgroups. The settings must outlive the step. */
void step_begin(spank_t spank, const Settings *settings, const char *option_text);

/* As root, for each task in turn. No task runs before the last call has returned. */
void step_task_forked(spank_t spank);

/* As the user, in the task, just before its program starts. */
void step_task_starts(spank_t spank);

void step_task_ended(spank_t spank);

/* As root, after slurmstepd has left the job's cgroups. */
void step_end(spank_t spank);
