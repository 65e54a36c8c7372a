/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A comparison in words, tables and plots. */
#pragma once

#include "report/studies/comparison.h"
#include "report/studies/outline.h"

enum {
    SHOWN_VARIANTS = 16, /* that get a column or a sentence for people */
};

Tone change_tone(Change change);

/* Sets the outline's title and headline, and adds its statements. */
void comparison_describe(const Comparison *comparison, Outline *outline);

/* Only programs get a row for each kernel in each variant. */
Outline *comparison_outline(const Comparison *comparison, bool for_programs);

/* What etc/compare.xsd describes. */
Document *comparison_document(const Comparison *comparison, const Outline *outline);

/* A row for each variant as a whole, and then for each kernel in each. */
GString *comparison_csv(const Comparison *comparison);

Document *comparison_page(const Comparison *comparison, const Outline *outline);
