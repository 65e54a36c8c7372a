/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/outline.h"

#include "report/render/page.h"

static void clear_statement(void *statement)
{
    g_free(((Statement *)statement)->text);
}

static void clear_section(void *data)
{
    const Section *section = data;
    g_free(section->explanation);
    table_free(section->table);
    table_free(section->brief);
}

Outline *outline_new(const Trials *trials)
{
    Outline *outline = g_new0(Outline, 1);
    outline->trials = trials;
    outline->statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    outline->sections = g_array_new(FALSE, FALSE, sizeof(Section));
    g_array_set_clear_func(outline->statements, clear_statement);
    g_array_set_clear_func(outline->sections, clear_section);
    return outline;
}

void outline_free(Outline *outline)
{
    if (!outline)
        return;
    g_free(outline->title);
    g_free(outline->subtitle);
    g_free(outline->headline);
    g_array_unref(outline->statements);
    g_array_unref(outline->sections);
    g_free(outline);
}

void outline_say(Outline *outline, const char *kind, Tone tone, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const Statement statement = {kind, tone, g_strdup_vprintf(format, args)};
    va_end(args);
    g_array_append_val(outline->statements, statement);
}

void outline_add(Outline *outline, Section section)
{
    g_array_append_val(outline->sections, section);
}

static bool is_shown(const Section *section)
{
    return section->heading && table_rows(section->table) > 0;
}

GString *outline_text(const Outline *outline, bool colour)
{
    Terminal terminal = {g_string_new(NULL), colour};
    terminal_wrap(&terminal, TONE_PLAIN, "", "%s: %s", outline->title, outline->subtitle);
    g_string_append_c(terminal.text, '\n');
    terminal_wrap(&terminal, outline->tone, "", "%s", outline->headline);
    for (guint i = 0; i < outline->statements->len; i++) {
        const Statement *statement = &g_array_index(outline->statements, Statement, i);
        terminal_wrap(&terminal, statement->tone, "- ", "%s", statement->text);
    }
    for (guint i = 0; i < outline->sections->len; i++) {
        const Section *section = &g_array_index(outline->sections, Section, i);
        if (!is_shown(section))
            continue;
        g_string_append_c(terminal.text, '\n');
        terminal_wrap(&terminal, TONE_STRONG, "", "%s", section->heading);
        table_write_text(section->brief ? section->brief : section->table, &terminal, "");
    }
    g_string_append_c(terminal.text, '\n');
    terminal_wrap(&terminal, TONE_FAINT, "", "For plots and all figures, add: -o study.html");
    return terminal.text;
}

void outline_elements(const Outline *outline, Document *root)
{
    node_set(root, "headline", outline->headline);
    Node *list = node_add_list(root, "findings");
    for (guint i = 0; i < outline->statements->len; i++) {
        const Statement *statement = &g_array_index(outline->statements, Statement, i);
        node_set(node_add_text(list, "finding", NULL, statement->text), "kind", statement->kind);
    }
    for (guint i = 0; i < outline->sections->len; i++) {
        const Section *section = &g_array_index(outline->sections, Section, i);
        table_write_elements(section->table, node_add_list(root, section->list), section->tag);
    }
    list = node_add_list(root, "left_out");
    for (guint i = 0; i < outline->trials->left_out->len; i++)
        node_add_text(list, "reason", NULL, outline->trials->left_out->pdata[i]);
}

static void add_card(Node *parent, const Outline *outline)
{
    Node *card = node_add(parent, "section", NULL);
    node_set_printf(card, "class", "card verdict %s", tone_class(outline->tone));
    node_add_text(card, "h2", NULL, outline->headline);
    Node *list = node_add(card, "ul", NULL);
    for (guint i = 0; i < outline->statements->len; i++) {
        const Statement *statement = &g_array_index(outline->statements, Statement, i);
        node_add_text(list, "li", statement->tone == TONE_PLAIN ? NULL : "stakes", statement->text);
    }
}

Document *outline_page(const Outline *outline, Node **beside, Node **below)
{
    Node *body;
    Document *page = page_new(outline->title, outline->subtitle, &body);
    *beside = node_add(body, "div", "columns");
    add_card(*beside, outline);
    *below = node_add(body, "div", "columns");
    for (guint i = 0; i < outline->sections->len; i++) {
        const Section *section = &g_array_index(outline->sections, Section, i);
        if (is_shown(section))
            table_write_html(section->table,
                             node_add(page_section(body, section->heading, section->explanation),
                                      "div", "tall"));
    }
    const GPtrArray *left_out = outline->trials->left_out;
    Node *list = left_out->len ? node_add(page_section(body, "Left out", NULL), "ul", NULL) : NULL;
    for (guint i = 0; i < left_out->len; i++)
        node_add_text(list, "li", NULL, left_out->pdata[i]);
    return page;
}

Text fine_percent(double share)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%.1f%%", 100 * share);
    return text;
}

Text times(double factor)
{
    Text text;
    if (factor >= 0.1 && factor < 9.995)
        g_snprintf(text.text, sizeof text.text, "%.2fx", factor);
    else
        g_snprintf(text.text, sizeof text.text, "%sx", quantity(factor, "1").text);
    return text;
}

Cell *table_add_factor(Table *table, double factor)
{
    return table_add_number(table, factor, times(factor).text);
}
