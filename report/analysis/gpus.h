/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A job's GPUs: one by one, and their figures under their ceilings. */
#pragma once

#include "report/analysis/figures.h"

/* GpuUse: each device that has any figure in the window. Its strings are the digests'. */
GArray *gpus_list(const Course *course, Window window);

/* Sets the part's number of GPUs, their type and their ceilings. Its figures must have been read.
 */
void gpus_measure(Part *part, const Course *course, Window window);

/* In a profile of kernels, the GPU's figures and ceilings stand under the usual names too. */
void gpus_stand_in(Part *part);
