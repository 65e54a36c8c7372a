/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the other users of the counters. */
#pragma once

#include "collector/owner/cpus.h"

/* Whose processes to look into: those of a job's user that are no older than the job. */
typedef struct {
    uid_t uid;
    double since; /* in the kernel's ticks after boot */
} Suspect;

/* For the step whose collector has this process id. */
Suspect rivals_suspect(uid_t uid, pid_t collector);

/* The CPUs that such a process may run on: LIKWID's tools, whoever runs them, and the suspects'
 * processes that hold a perf event or the CPUs' registers open. */
cpu_set_t rivals_find(const GArray *suspects);

/* Whether LIKWID's lock file gives the counters to another user. */
bool rivals_hold_lock(void);
