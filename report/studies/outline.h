/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a study says, in the order in which it says it. Every format is written from this. */
#pragma once

#include "common/units.h"
#include "report/render/table.h"
#include "report/studies/trials.h"

typedef struct {
    const char *kind; /* for programs */
    Tone tone;
    char *text;
} Statement;

typedef struct {
    const char *list, *tag; /* the elements for programs */
    const char *heading;    /* NULL if it is for programs only */
    char *explanation;      /* or NULL */
    Table *table;
    Table *brief; /* or NULL: what a terminal shows in its place */
} Section;

typedef struct {
    char *title, *subtitle;
    char *headline;
    Tone tone;
    GArray *statements; /* Statement */
    GArray *sections;   /* Section */
    const Trials *trials;
} Outline;

Outline *outline_new(const Trials *trials);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

void outline_say(Outline *outline, const char *kind, Tone tone, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Takes over the section's explanation and tables. */
void outline_add(Outline *outline, Section section);

GString *outline_text(const Outline *outline, bool colour);

/* Adds the statements, the tables and what was left out, as children of the root. */
void outline_elements(const Outline *outline, Document *root);

/* A page with the statements in a card and the tables below. The caller puts a plot into *beside,
 * which is next to the card, and others into *below. */
Document *outline_page(const Outline *outline, Node **beside, Node **below);

/* "81.2%" */
Text fine_percent(double share);

/* "1.85x" */
Text times(double factor);
Cell *table_add_factor(Table *table, double factor);
