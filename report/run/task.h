/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command of "nperf run" as a step of one task, on the CPUs that this process may use. */
#pragma once

#include "common/options.h"
#include "report/run/collector.h"

/* The command's environment: this process's, with OpenMP's threads bound where the plugin would
 * bind them. The caller frees it with g_strfreev(). The collector may be NULL; it is told the CPUs
 * and what was decided. */
char **task_prepare(const char *program, BindMode mode, Collector *collector);
