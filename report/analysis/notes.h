/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a reader must know to trust the figures: gaps, dropped samples, and nodes that differ. */
#pragma once

#include "report/analysis/figures.h"

/* Adds the summary's notes, node_state and node_speeds. Its whole must be assessed. */
void notes_add(const Analysis *analysis, const Course *course);
