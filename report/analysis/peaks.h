/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The most memory in use. Steps that run side by side add up; those that follow each other do
 * not. */
#pragma once

#include "report/analysis/course.h"

/* Of the digests together, between two times on the job's clock. NAN if none measured memory. */
double memory_peak(const GPtrArray *digests, double from, double to);
