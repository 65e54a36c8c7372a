/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where a job's behaviour changes. */
#pragma once

#include "report/analysis/course.h"
#include "report/analysis/thresholds.h"

/* Windows (Window) that cover the course, in order; one if it behaves the same throughout. */
GArray *phases_find(const Course *course, const Thresholds *thresholds);
