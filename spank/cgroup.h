/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Slurm tracks a step by its cgroup. A process left in there gets the step's signals, and holds up
 * its end or the removal of the job's cgroup. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* If the caller is in such a cgroup, makes the cgroup "nperf" beside those of Slurm's jobs, sets
 * the path of its cgroup.procs and returns true. */
bool cgroup_make_refuge(char procs[PATH_MAX]);

/* The folder for that cgroup, from one line of /proc/self/cgroup. False if the line names no
 * cgroup by which Slurm tracks processes. */
bool cgroup_find_refuge(const char *line, char folder[PATH_MAX]);
