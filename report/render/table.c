/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/table.h"

#include "report/render/page.h"
#include "report/render/wording.h"

#include <string.h>

enum {
    CSV_DIGITS = 8,
    HTML_MAX_CELL = 200, /* characters */
};

struct table {
    GArray *columns; /* TableColumn */
    GArray *cells;   /* Cell */
    GStringChunk *strings;
};

Table *table_new(const TableColumn *columns, size_t count)
{
    Table *table = g_new(Table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(TableColumn));
    table->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    table->strings = g_string_chunk_new(4096);
    g_array_append_vals(table->columns, columns, count);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->strings);
    g_free(table);
}

void table_add_column(Table *table, TableColumn column)
{
    g_assert(table->cells->len == 0);
    g_array_append_val(table->columns, column);
}

size_t table_rows(const Table *table)
{
    return table->cells->len / MAX(table->columns->len, 1);
}

static const TableColumn *column_at(const Table *table, size_t column)
{
    return &g_array_index(table->columns, TableColumn, column);
}

static const Cell *cell_at(const Table *table, size_t row, size_t column)
{
    return &g_array_index(table->cells, Cell, row * table->columns->len + column);
}

static Cell *last_cell(Table *table)
{
    return &g_array_index(table->cells, Cell, table->cells->len - 1);
}

Cell *table_add_text(Table *table, const char *text)
{
    Cell cell = {.value = NAN};
    if (text && *text)
        cell.text = g_string_chunk_insert(table->strings, text);
    g_array_append_val(table->cells, cell);
    return last_cell(table);
}

Cell *table_add_number(Table *table, double value, const char *text)
{
    Cell *cell = table_add_text(table, isfinite(value) ? text : NULL);
    cell->value = value;
    return cell;
}

Cell *table_add_quantity(Table *table, double value, const char *unit)
{
    return table_add_number(table, value, quantity(value, unit).text);
}

Cell *table_add_share(Table *table, double share)
{
    return table_add_number(table, share, percent(share).text);
}

Cell *table_add_time(Table *table, double seconds)
{
    Cell *cell = table_add_text(table, local_time(seconds).text);
    if (cell->text)
        cell->exact = g_string_chunk_insert(table->strings, utc_time(seconds).text);
    return cell;
}

Cell *table_add_part(Table *table, const Part *part)
{
    g_autofree char *name = g_strconcat(part->name, part->outlier ? " outlier" : NULL, NULL);
    Cell *cell = table_add_text(table, name);
    cell->tone = part->outlier ? TONE_BAD : TONE_PLAIN;
    return cell;
}

Cell *table_add_figure(Table *table, const Part *part, Metric metric)
{
    return table_add_number(table, part_value(part, metric), figure_text(part, metric).text);
}

Cell *table_add_pattern(Table *table, const PatternInfo *pattern)
{
    Cell *cell = table_add_text(table, pattern->name);
    cell->tone = pattern_tone(pattern);
    return cell;
}

void table_link(Table *table, const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    last_cell(table)->link = g_string_chunk_insert(table->strings, escaped);
}

/* size_t: the columns that people see. */
static GArray *shown_columns(const Table *table)
{
    GArray *shown = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t column = 0; column < table->columns->len; column++) {
        const ColumnFlags flags = column_at(table, column)->flags;
        bool wanted = !(flags & COLUMN_OPTIONAL);
        for (size_t row = 0; row < table_rows(table) && !wanted; row++)
            wanted = cell_at(table, row, column)->text != NULL;
        if (wanted && !(flags & COLUMN_DATA))
            g_array_append_val(shown, column);
    }
    return shown;
}

static char *terminal_text(const TableColumn *column, const Cell *cell)
{
    return text_shorten(cell->text ? cell->text : "-", column->width ? column->width : G_MAXINT);
}

static int column_width(const Table *table, size_t column)
{
    int width = text_width(column_at(table, column)->heading);
    for (size_t row = 0; row < table_rows(table); row++) {
        g_autofree char *text =
            terminal_text(column_at(table, column), cell_at(table, row, column));
        width = MAX(width, text_width(text));
    }
    return width;
}

/* Row -1 is the headings. */
static void write_text_row(const Table *table, Terminal *terminal, const GArray *shown,
                           const int *widths, gssize row)
{
    int blanks = 0;
    for (guint i = 0; i < shown->len; i++) {
        const size_t index = g_array_index(shown, size_t, i);
        const TableColumn *column = column_at(table, index);
        g_autofree char *text =
            row < 0 ? g_strdup(column->heading) : terminal_text(column, cell_at(table, row, index));
        const int spare = widths[i] - text_width(text);
        const bool right = column->flags & COLUMN_NUMERIC;
        g_string_append_printf(terminal->text, "%*s", blanks + (right ? spare : 0), "");
        terminal_put(terminal, row < 0 ? TONE_FAINT : cell_at(table, row, index)->tone, text);
        blanks = 2 + (right ? 0 : spare);
    }
    g_string_append_c(terminal->text, '\n');
}

void table_write_text(const Table *table, Terminal *terminal, const char *indent)
{
    g_autoptr(GArray) shown = shown_columns(table);
    g_autofree int *widths = g_new(int, shown->len);
    for (guint i = 0; i < shown->len; i++)
        widths[i] = column_width(table, g_array_index(shown, size_t, i));
    for (gssize row = -1; row < (gssize)table_rows(table); row++) {
        terminal_put(terminal, TONE_PLAIN, indent);
        write_text_row(table, terminal, shown, widths, row);
    }
}

static void append_csv_text(GString *csv, const char *text)
{
    g_autoptr(GString) field = g_string_new(NULL);
    g_autofree char *printable = text_printable(text, false);
    const char first = printable[strspn(printable, " ")];
    g_string_printf(field, "%s%s", first && strchr("=+-@", first) ? "'" : "", printable);
    /* Where ";" separates fields, an unquoted one would start a new cell. */
    const char *quote = strpbrk(field->str, ",;\"") ? "\"" : "";
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(csv, "%s%s%s", quote, field->str, quote);
}

GString *table_csv(const Table *table)
{
    GString *csv = g_string_new(NULL);
    const size_t columns = table->columns->len;
    for (size_t column = 0; column < columns; column++) {
        append_csv_text(csv, column_at(table, column)->key);
        g_string_append_c(csv, column + 1 < columns ? ',' : '\n');
    }
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < columns; column++) {
            const Cell *cell = cell_at(table, row, column);
            if (isfinite(cell->value))
                g_string_append(csv, plain_number(cell->value, CSV_DIGITS).text);
            else if (cell->text)
                append_csv_text(csv, cell->exact ? cell->exact : cell->text);
            g_string_append_c(csv, column + 1 < columns ? ',' : '\n');
        }
    }
    return csv;
}

static void write_html_cell(Node *row, const TableColumn *column, const Cell *cell)
{
    const char *class = column->flags & COLUMN_NUMERIC ? "number" : column->width ? "long" : NULL;
    Node *node = node_add(row, "td", class);
    node_set_number(node, "data-value", cell->value);
    if (cell->link) {
        node = node_add(node, "a", NULL);
        node_set(node, "href", cell->link);
    }
    if (cell->text && cell->tone != TONE_PLAIN)
        node = node_add(node, "span", tone_class(cell->tone));
    g_autofree char *text = text_shorten(cell->text ? cell->text : "\u2013", HTML_MAX_CELL);
    node_append(node, text);
}

void table_write_html(const Table *table, Node *parent)
{
    g_autoptr(GArray) shown = shown_columns(table);
    Node *element = node_add(node_add(parent, "div", "scroll"), "table", "sortable");
    Node *headings = node_add(node_add(element, "thead", NULL), "tr", NULL);
    for (guint i = 0; i < shown->len; i++) {
        const TableColumn *column = column_at(table, g_array_index(shown, size_t, i));
        node_add_text(headings, "th", column->flags & COLUMN_NUMERIC ? "number" : NULL,
                      column->heading);
    }
    Node *body = node_add(element, "tbody", NULL);
    for (size_t row = 0; row < table_rows(table); row++) {
        Node *line = node_add(body, "tr", NULL);
        for (guint i = 0; i < shown->len; i++) {
            const size_t column = g_array_index(shown, size_t, i);
            write_html_cell(line, column_at(table, column), cell_at(table, row, column));
        }
    }
}

void table_write_elements(const Table *table, Node *list, const char *tag)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        Node *node = node_add(list, tag, NULL);
        for (size_t column = 0; column < table->columns->len; column++) {
            const Cell *cell = cell_at(table, row, column);
            const char *key = column_at(table, column)->key;
            if (isfinite(cell->value))
                node_set_number(node, key, cell->value);
            else
                node_set(node, key, cell->exact ? cell->exact : cell->text);
        }
    }
}
