/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The frame of every HTML page: one file with its style and script, which fetches nothing.
 * page.css lists the classes that elements may take. */
#pragma once

#include "report/render/markup.h"
#include "report/render/terminal.h"

/* A page with a heading and, unless NULL, a line below it. Content goes into *body. Write it with
 * document_html(). */
Document *page_new(const char *title, const char *subtitle, Node **body);

/* A card with a heading and, unless NULL, a paragraph that explains it. */
Node *page_section(Node *parent, const char *heading, const char *explanation);

/* A block that opens on a click. */
Node *page_details(Node *parent, const char *summary);

/* One large figure, in a parent of class "tiles". */
Node *page_tile(Node *tiles, const char *label, const char *value, const char *explanation);

/* A labelled bar filled to a share from 0 to 1, in a parent of class "bars". */
void page_bar(Node *bars, const char *label, double share, const char *value, const char *class);

/* A name and its value, in a "dl". Nothing for a NULL or empty value. */
void page_fact(Node *list, const char *name, const char *value);

/* An entry in a parent of class "legend", with a swatch of the class's colour. */
void page_legend(Node *legend, const char *class, const char *label);

/* The class that gives an element a tone, and the one for the n-th colour of a series. */
const char *tone_class(Tone tone);
const char *series_class(size_t n);
