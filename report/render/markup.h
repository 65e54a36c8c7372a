/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A tree of elements, for XML, HTML and SVG alike. libxml2 writes every byte, and any text may be
 * given: what markup cannot hold becomes U+FFFD. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>
#include <stdbool.h>

typedef xmlNode Node;

/* The root of a tree, which owns all that is added below it. */
typedef Node Document;

Document *document_new(const char *tag);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

GString *document_xml(Document *document);
GString *document_html(Document *document);

/* An element becomes an object with its attributes, its children by tag and its "text". A list
 * becomes an array, and a series the array "values". Numbers and flags keep their types. */
GString *document_json(const Document *document);

/* A new last child. The class may be NULL. */
Node *node_add(Node *parent, const char *tag, const char *class);

/* The same, with text in it. */
Node *node_add_text(Node *parent, const char *tag, const char *class, const char *text);
Node *node_add_printf(Node *parent, const char *tag, const char *class, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* A child for elements that may repeat. JSON needs every such element to stand in a list. */
Node *node_add_list(Node *parent, const char *tag);

/* A child that holds numbers with blanks between them, "NaN" where one is not known. */
Node *node_add_series(Node *parent, const char *tag, const float *values, int count);

/* Appends text; nothing for NULL. */
void node_append(Node *node, const char *text);

/* Attributes. A NULL text or a number that is not finite leaves the attribute out. */
void node_set(Node *node, const char *name, const char *text);
void node_set_printf(Node *node, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
void node_set_number(Node *node, const char *name, double value);
void node_set_flag(Node *node, const char *name, bool value);

/* With all its digits. A count of none is left out. */
void node_set_count(Node *node, const char *name, int count);

/* Seconds since 1970 as "2027-01-02T10:00:00Z". */
void node_set_time(Node *node, const char *name, double seconds);
