/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The figures that follow from the measured ones. */
#pragma once

#include "report/analysis/figures.h"

/* Also drops a measured rate that is far above its ceiling. */
void derive_figures(const Analysis *analysis, const Course *course, const Measurement *measured);

/* Only those that are ratios of the part's own figures and ceilings, such as the intensity. */
void derive_ratios(Part *part);
