/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/machine/describe.h"

#include "report/render/page.h"
#include "report/render/roofline.h"
#include "report/render/wording.h"

#include <math.h>

static const char *const CEILING_HEADINGS[CEILING_COUNT] = {
    "Double", "Single", "Scalar", "L1", "L2", "L3", "Memory",
};

static double positive(double value)
{
    return value > 0 ? value : NAN;
}

Table *machines_table(const GPtrArray *machines, const Machine *this_node)
{
    static const TableColumn columns[] = {
        {"name", "Name", 0, 0},
        {"cpu_model", NULL, COLUMN_DATA, 0},
        {"cores", "Cores", COLUMN_NUMERIC, 0},
        {"flops_dp", "Peak", COLUMN_NUMERIC, 0},
        {"memory", "Memory", COLUMN_NUMERIC, 0},
        {"figures", "Figures", 0, 0},
        {"note", "Matches", COLUMN_OPTIONAL, 0},
        {"path", NULL, COLUMN_DATA, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < machines->len; i++) {
        const Machine *machine = machines->pdata[i];
        table_add_text(table, machine->name);
        table_add_text(table, machine->cpu_model);
        table_add_quantity(table, machine->cores, "1");
        table_add_quantity(table, machine_ceiling(machine, CEILING_FLOPS_DP, machine->cores),
                           "flop/s");
        table_add_quantity(table, machine_ceiling(machine, CEILING_MEMORY, machine->cores), "B/s");
        table_add_text(table, machine->measured ? "measured" : "published");
        table_add_text(table, machine == this_node ? "this node" : NULL)->tone = TONE_GOOD;
        table_add_text(table, machine->path);
    }
    return table;
}

Table *ceilings_table(const Machine *machine)
{
    static const TableColumn columns[] = {
        {"name", "Ceiling", 0, 0},
        {"cores", "Cores", COLUMN_NUMERIC, 0},
        {"value", "Value", COLUMN_NUMERIC, 0},
        {"source", "Source", COLUMN_OPTIONAL, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < machine->ceilings->len; i++) {
        const Ceiling *ceiling = &g_array_index(machine->ceilings, Ceiling, i);
        table_add_text(table, ceiling_name(ceiling->kind));
        table_add_quantity(table, ceiling->cores, "1");
        table_add_quantity(table, ceiling->value, ceiling_unit(ceiling->kind));
        table_add_text(table, ceiling->source);
    }
    return table;
}

static bool is_worth_a_row(const Machine *machine, int cores)
{
    for (guint i = 0; i < machine->ceilings->len; i++)
        if (g_array_index(machine->ceilings, Ceiling, i).cores == cores)
            return true;
    return cores == 1 || cores == machine_domain_cores(machine) || cores == machine->cores;
}

/* In G of the unit, so that all seven fit a terminal. */
static Table *curve_table(const Machine *machine)
{
    Table *table = table_new(&(TableColumn){.heading = "Cores", .flags = COLUMN_NUMERIC}, 1);
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        table_add_column(table,
                         (TableColumn){.heading = CEILING_HEADINGS[kind], .flags = COLUMN_NUMERIC});
    for (int cores = 1; cores <= machine->cores; cores++) {
        if (!is_worth_a_row(machine, cores))
            continue;
        table_add_quantity(table, cores, "1");
        for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
            table_add_quantity(table, machine_ceiling(machine, kind, cores) / 1e9, "1");
    }
    return table;
}

static Table *levels_table(const Machine *machine)
{
    static const TableColumn columns[] = {
        {"name", "Level", 0, 0},
        {"size", "Size", COLUMN_NUMERIC, 0},
        {"shared_by", "Cores", COLUMN_NUMERIC, 0},
        {"loads_per_cycle", "Loads/cycle", COLUMN_NUMERIC, 0},
        {"width", "B/cycle", COLUMN_NUMERIC, 0},
        {"duplex", "Duplex", 0, 0},
        {"transfers", "Transfers", 0, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (LevelKind kind = 0; kind < LEVEL_COUNT; kind++) {
        const Level *level = &machine->levels[kind];
        if (!level->described)
            continue;
        table_add_text(table, level_name(kind));
        table_add_quantity(table, positive(level->size), "B");
        table_add_quantity(table, level->size > 0 ? MAX(level->shared_by, 1) : NAN, "1");
        table_add_quantity(table, positive(level->loads_per_cycle), "1");
        table_add_quantity(table, positive(level->width), "1");
        table_add_text(table, kind == LEVEL_L1 ? NULL : level->full_duplex ? "full" : "half");
        table_add_text(table, level->overlaps ? "overlap" : "add up");
    }
    return table;
}

char *machine_words(const Machine *machine)
{
    GString *words = g_string_new(machine->cpu_model);
    g_string_append_printf(
        words, "%s%s, %s, %s", words->len ? ": " : "", counted(machine->sockets, "socket").text,
        counted(machine->cores, "core").text, counted(machine->numa_domains, "NUMA domain").text);
    if (machine->clock > 0)
        g_string_append_printf(words, ", %s", quantity(machine->clock, "Hz").text);
    return g_string_free(words, FALSE);
}

static void write_table(Terminal *terminal, const char *heading, Table *given)
{
    g_autoptr(Table) table = given;
    if (table_rows(table) == 0)
        return;
    g_string_append_c(terminal->text, '\n');
    terminal_wrap(terminal, TONE_STRONG, "", "%s", heading);
    table_write_text(table, terminal, "  ");
}

static const char CURVE_HEADING[] = "Ceilings in Gflop/s and GB/s, with write-allocate";

GString *machine_text(const Machine *machine, bool with_details, bool colour)
{
    Terminal terminal = {g_string_new(NULL), colour};
    g_autofree char *words = machine_words(machine);
    terminal_line(&terminal, TONE_STRONG, "", machine->name);
    terminal_wrap(&terminal, TONE_PLAIN, "", "%s", words);
    if (machine->path)
        terminal_line(&terminal, TONE_FAINT, "", machine->path);
    write_table(&terminal, CURVE_HEADING, curve_table(machine));
    if (with_details) {
        write_table(&terminal, "Sources", ceilings_table(machine));
        write_table(&terminal, "ECM model", levels_table(machine));
    }
    return terminal.text;
}

Document *machine_document(const Machine *machine)
{
    Document *document = document_new("machine");
    node_set(document, "name", machine->name);
    node_set(document, "cpu_model", machine->cpu_model);
    node_set_number(document, "sockets", machine->sockets);
    node_set_number(document, "cores", machine->cores);
    node_set_number(document, "numa_domains", machine->numa_domains);
    node_set_number(document, "clock", positive(machine->clock));
    node_set_flag(document, "measured", machine->measured);
    g_autoptr(Table) ceilings = ceilings_table(machine);
    table_write_elements(ceilings, node_add_list(document, "ceilings"), "ceiling");
    g_autoptr(Table) levels = levels_table(machine);
    table_write_elements(levels, node_add_list(document, "levels"), "level");
    return document;
}

static void add_table(Node *body, const char *heading, Table *given)
{
    g_autoptr(Table) table = given;
    if (table_rows(table) > 0)
        table_write_html(table, page_section(body, heading, NULL));
}

Document *machine_page(const Machine *machine)
{
    g_autofree char *words = machine_words(machine);
    Node *body;
    Document *page = page_new(machine->name, words, &body);
    Roof roofs[CEILING_COUNT];
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        roofs[kind] = (Roof){
            .label = CEILING_HEADINGS[kind],
            .value = machine_ceiling(machine, kind, machine->cores),
            .is_bandwidth = kind >= CEILING_L1,
            .role = kind == CEILING_FLOPS_DP || kind == CEILING_MEMORY ? ROOF_MAIN : ROOF_MINOR,
        };
    roofline_add(page_section(body, "Roofline of the whole node", NULL), roofs, CEILING_COUNT, NULL,
                 0);
    add_table(body, CURVE_HEADING, curve_table(machine));
    add_table(body, "Sources", ceilings_table(machine));
    add_table(body, "ECM model", levels_table(machine));
    return page;
}
