/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The control groups, version 1 or 2, that Slurm has made for a step. */
#pragma once

#include "collector/os/procfs.h"

typedef struct cgroup Cgroup;

/* Takes the text of /proc/PID/cgroup of a task and of the collector. A controller is used only if
 * the task is in or below a group "step_*" that the collector is outside of. Any other group holds
 * more than the step. For a controller that is not used, the calls below give nothing, NAN or
 * false. */
Cgroup *cgroup_new(const char *of_task, const char *of_collector, const GArray *mounts);
void cgroup_free(Cgroup *cgroup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cgroup, cgroup_free)

/* Appends the processes (pid_t) of the step. */
void cgroup_list_members(const Cgroup *cgroup, GArray *pids);

double cgroup_cpu_seconds(Cgroup *cgroup);
bool cgroup_is_frozen(Cgroup *cgroup);

/* Bytes. */
typedef struct {
    double used;    /* anonymous and shared */
    double cache;   /* of files */
    double charged; /* all, with the kernel's own */
    double peak;    /* of charged, since the start; NAN in version 2 before Linux 5.19 */
} CgroupMemory;

bool cgroup_read_memory(Cgroup *cgroup, CgroupMemory *memory);
