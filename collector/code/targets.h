/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What to attach timers to, so that they see the step's processes and no others. */
#pragma once

#include "collector/source.h"

/* Beyond this many pairs of a task and a CPU, opening timers would hold the tasks too long. */
enum {
    TARGETS_MAX_PAIRS = 256
};

typedef struct {
    pid_t pid; /* a task */
    int cpu;   /* with all its descendants while they are on this CPU; -1: its first thread alone */
} Target;

/* Every task on every CPU of the step. Where those are too many, a task is watched on the CPUs
 * that it is bound to or, if it is not bound, through its first thread: then *partial is set. */
GArray *targets_of_tasks(const Step *step, bool *partial);

/* From a task's /proc/PID/cgroup, the path of the version 2 cgroup in which Slurm keeps all tasks
 * of that step and nothing else; NULL if there is none. */
char *targets_step_cgroup(const char *membership);

/* Opens the folder of that cgroup for the step, or returns -1. */
int targets_open_cgroup(const Step *step);
