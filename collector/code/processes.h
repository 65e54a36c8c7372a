/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The step's processes and their executable memory. It is built from the kernel's events, so it
 * also knows processes that have ended by the time their samples are read. */
#pragma once

#include "collector/code/image.h"

typedef struct {
    pid_t pid;
    int task; /* the one that it descends from, or -1 */
    char program[16];
    int threads;
    GArray *mappings;     /* Mapping, in order */
    bool shares_mappings; /* with the other side of a fork */
    int64_t reread;       /* when /proc was last asked */
} Process;

typedef struct processes Processes;

Processes *processes_new(Images *images, const pid_t *tasks, int task_count);
void processes_free(Processes *processes);

/* Follows any event but a sample. */
void processes_update(Processes *processes, const Event *event);

/* The process of a sample. It lasts until the next update. */
Process *processes_get(Processes *processes, pid_t pid);

/* What holds the sample's instruction, or NULL. It asks /proc where an event was missed. */
const Mapping *processes_locate(Processes *processes, Process *process, const Event *sample);
