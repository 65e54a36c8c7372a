/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sorting runs into variants, each of which holds the repeats of one thing. */
#pragma once

#include "report/studies/trials.h"

typedef struct {
    char *name;        /* unique */
    GPtrArray *trials; /* Trial, borrowed: at least one, and no copies */
    guint copies;      /* that were dropped */
} Variant;

/* Variant: in the order of their first runs. Runs are repeats if they have the same cores and
 * recorded state, and the same label or else the same command, name and folder but for a repeat's
 * number. If that makes all of them repeats, each job or file is a variant. */
GPtrArray *variants_find(const Trials *trials);

/* Finds the variant that has this name, or a run with this id, label or file; or else the only one
 * whose name holds the text. Returns how many fit, and sets the index of the first. */
guint variants_match(const GPtrArray *variants, const char *text, guint *index);

static inline const Trial *variant_first(const Variant *variant)
{
    return variant->trials->pdata[0];
}

/* The value that all its runs have for a fact; NULL if they differ or have none. */
const char *variant_fact(const Variant *variant, const char *name);

/* The names (const char *) of the facts in which some variants differ, in order. */
GPtrArray *variants_differences(const GPtrArray *variants);
