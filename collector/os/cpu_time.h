/* SPDX-License-Identifier: GPL-3.0-or-later */
/* CPU time of the step, of each task and on each CPU, and where each task's threads ran. */
#pragma once

#include "collector/os/family.h"
#include "collector/source.h"

typedef struct cpu_time CpuTime;

CpuTime *cpu_time_new(const Step *step);
void cpu_time_free(CpuTime *cpu_time);

/* Returns the CPUs that were busy, on average; NAN if that is more than the node has. */
double cpu_time_sample(CpuTime *cpu_time, const Family *family, double seconds);

/* These set step.application and bind.seen from all samples so far. */
void cpu_time_set_application(const CpuTime *cpu_time);
void cpu_time_set_seen(const CpuTime *cpu_time);
