/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Figures, phases and findings of a course. */
#pragma once

#include "report/analysis/figures.h"

/* Splits the course into phases, judges each and weighs them into the findings of the part that it
 * returns. With an array for the phases (Part *), the course is a whole job, whose requests are
 * judged too; the array stays empty if the job behaves the same throughout. */
Part *assess(const Analysis *analysis, const Course *course, const char *name, GPtrArray *phases);
