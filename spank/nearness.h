/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Puts tasks on the cores near their GPUs. */
#pragma once

#include <hwloc.h>

/* Task i drives the GPU that Slurm numbers gpus[i]. Exchanges the tasks' masks until no exchange
 * brings more of their CPUs near their GPUs. What is near stands in the driver's and the kernel's
 * files below root, which is "" but in tests; without them nothing changes. */
void nearness_arrange(const char *root, const int gpus[], hwloc_cpuset_t masks[], int tasks);
