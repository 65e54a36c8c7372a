/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a report draws: timelines, the heat map, the top functions and the pinning. */
#pragma once

#include "report/analysis/figures.h"

void views_add(const Analysis *analysis, const Course *course);
