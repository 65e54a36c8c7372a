/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A child process that makes every call to the driver, so that one that hangs or crashes takes
 * nothing else with it. It reads at its own pace, since most of NVML's figures are of a moment. */
#pragma once

#include "collector/gpu/claims.h"

/* One packet. The child is a copy of this program, so its pointers to constants hold here too. */
typedef struct {
    int index;     /* among the step's GPUs; -1 if the reading only says why one is missing */
    double period; /* seconds until the next */
    GpuReading reading;
} GpuReport;

typedef struct {
    pid_t pid;
    int socket; /* reports arrive here */
} Watcher;

bool watcher_start(Watcher *watcher, const Step *step, const Nvml *nvml);

/* Does not wait: a process within the driver may take any time to die. */
void watcher_stop(const Watcher *watcher);
