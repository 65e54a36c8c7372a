/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One table, written as aligned text, CSV, HTML that sorts, or elements for XML and JSON. People
 * get a cell's text, and programs its value in base units. */
#pragma once

#include "report/analysis/summary.h"
#include "report/render/markup.h"
#include "report/render/terminal.h"

typedef enum {
    COLUMN_NUMERIC = 1 << 0,  /* aligned right */
    COLUMN_OPTIONAL = 1 << 1, /* people do not see it if all its cells are empty */
    COLUMN_DATA = 1 << 2,     /* for programs only */
} ColumnFlags;

typedef struct {
    const char *key;     /* for programs: "core_hours" */
    const char *heading; /* for people: "Core-hours" */
    ColumnFlags flags;
    int width; /* a terminal cuts longer text; 0 never does */
} TableColumn;

/* The functions below return the cell that they add, so that a link or a tone can be set. */
typedef struct {
    const char *text;  /* NULL: empty */
    const char *exact; /* the text for programs, if it differs */
    double value;      /* NAN unless it is a number */
    const char *link;
    Tone tone;
} Cell;

typedef struct table Table;

/* The columns are copied, but their strings must outlive the table. */
Table *table_new(const TableColumn *columns, size_t count);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* One more column, before the first cell is added. */
void table_add_column(Table *table, TableColumn column);

/* Cells fill the table row by row; text is copied. The result is valid until the next is added. */
Cell *table_add_text(Table *table, const char *text);
Cell *table_add_number(Table *table, double value, const char *text);
Cell *table_add_quantity(Table *table, double value, const char *unit);
Cell *table_add_share(Table *table, double share);
Cell *table_add_time(Table *table, double seconds);
Cell *table_add_part(Table *table, const Part *part); /* its name, marked if it is an outlier */
Cell *table_add_figure(Table *table, const Part *part, Metric metric);
Cell *table_add_pattern(Table *table, const PatternInfo *pattern);

/* Makes the last cell a link to a relative path, which is escaped here. */
void table_link(Table *table, const char *path);

size_t table_rows(const Table *table);

void table_write_text(const Table *table, Terminal *terminal, const char *indent);

/* RFC 4180. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
GString *table_csv(const Table *table);

void table_write_html(const Table *table, Node *parent);

/* An element for each row, with an attribute for each cell that is not empty. */
void table_write_elements(const Table *table, Node *list, const char *tag);
