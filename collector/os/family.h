/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tasks of a step and all their descendants. */
#pragma once

#include "collector/os/cgroup.h"
#include "collector/os/process.h"

/* Read the first four fields freely. */
typedef struct {
    GPtrArray *processes; /* Process *, parents before their children */
    GPtrArray *departed;  /* Process *: those that have gone in the last interval */

    /* The tasks' parent, or NULL. It is no part of the step, but it waits for the tasks, so its
     * TALLY_CHILD_ changes are their last moments. */
    Process *launcher;

    Cgroup *cgroup; /* after the first update: tasks enter their groups as they start */

    GHashTable *by_pid;
    const GArray *mounts;
    int task_count;
    bool launcher_adopts;
    double first_start_ticks;
    unsigned updates;
    long newest_id;
    char *first_membership; /* /proc/PID/cgroup of a task that had not yet run */
    KernelFile loadavg_file;
} Family;

/* The tasks must not have run yet. launcher_adopts says that their parent is a subreaper which
 * starts nothing else. The mounts must outlive the family. */
Family *family_new(const pid_t *tasks, int task_count, bool launcher_adopts, const GArray *mounts);
void family_free(Family *family);

/* Ends an interval: reads all processes, finds the new ones and works out their changes. */
void family_update(Family *family);
