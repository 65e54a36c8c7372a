/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the owner reads and changes on the node, apart from the counters. */
#pragma once

#include "collector/owner/cpus.h"

/* The kernel's NMI watchdog holds a counter on every CPU. A file in the folder says that we have
 * turned it off, so that the next owner turns it on again if this one is killed. */
void watchdog_suspend(int folder);
void watchdog_resume(int folder);

typedef struct {
    guint64 ticks[MAX_CPUS];
    gint64 read_at;
} UserTime;

/* The CPUs that ran user code for most of the time since the last call. */
cpu_set_t user_time_busy_cpus(UserTime *time);
