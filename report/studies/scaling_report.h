/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A scaling study in words, tables and plots. */
#pragma once

#include "report/studies/outline.h"
#include "report/studies/scaling.h"

/* "ideal", "losing-locality" and so on. */
const char *shape_name(Shape shape);
Tone shape_tone(Shape shape);

/* "18 cores" */
Text scaling_size(const Scaling *scaling, const Stage *stage);

/* Sets the outline's title and headline, and adds its statements. */
void scaling_describe(const Scaling *scaling, Outline *outline);

Outline *scaling_outline(const Scaling *scaling);

/* What etc/scaling.xsd describes. */
Document *scaling_document(const Scaling *scaling, const Outline *outline);

/* A row for each size of the workload, and then of each kernel. */
GString *scaling_csv(const Scaling *scaling);

Document *scaling_page(const Scaling *scaling, const Outline *outline);
