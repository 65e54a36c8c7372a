/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/machine/check_report.h"

#include "report/machine/describe.h"
#include "report/render/wording.h"

#include <string.h>

static const char *const OUTCOMES[] = {"matches", "slower", "faster", "transition"};
static const char *const TERMS[LEVEL_COUNT] = {"core", "L1-L2", "L2-L3", "memory"};

static const char *const CAUSES[][LEVEL_COUNT] = {
    [OUTCOME_SLOWER] =
        {
            "These stencils are already slow with their data in L1: the model counts only loads "
            "and multiply-adds, or the clock is lower than the machine file says.",
            "The loss appears once data comes from L2.",
            "The loss appears once data comes from L3, which other work may be sharing.",
            "The loss appears only with data in memory: it is slower than the machine file says, "
            "one core keeps too few misses in flight, or the caches hold fewer layers than their "
            "size promises.",
        },
    [OUTCOME_FASTER] =
        {
            "The core is faster than the machine file says, as with a higher clock.",
            "L2 is faster than the machine file says, or transfers overlap more.",
            "L3 is faster than the machine file says, or transfers overlap more.",
            "Memory is faster than the machine file says, or stores skip the write-allocate.",
        },
};

static void add_case(Table *table, const Case *c)
{
    table_add_text(table, c->grid.stencil->name);
    table_add_quantity(table, (double)c->grid.edge, "1");
    table_add_quantity(table, (double)c->grid.layers, "1");
    table_add_quantity(table, c->cores, "1");
    table_add_text(table, level_name(c->home));
    table_add_quantity(table, c->rate, "1/s");
    table_add_quantity(table, c->terms.compute, "1");
    for (LevelKind level = 0; level < LEVEL_COUNT; level++)
        table_add_quantity(table, c->terms.levels[level], "1");
    const double saturation = ecm_saturation(&c->terms);
    table_add_quantity(table, isinf(saturation) ? NAN : saturation, "1");
    table_add_quantity(table, c->ecm, "1");
    table_add_quantity(table, c->roofline, "1");
    table_add_quantity(table, c->measured, "1");
    table_add_share(table, case_ratio(c))->tone = case_deviates(c) ? TONE_WARNING : TONE_PLAIN;
    table_add_text(table, OUTCOMES[c->outcome]);
    table_add_text(table, case_deviates(c) ? TERMS[c->suspect] : NULL);
}

Table *check_table(const Check *check, bool all)
{
    const ColumnFlags wide = all ? 0 : COLUMN_DATA;
    const TableColumn columns[] = {
        {"stencil", "Stencil", 0, 0},
        {"edge", "N", COLUMN_NUMERIC, 0},
        {"layers", NULL, COLUMN_DATA, 0},
        {"cores", "Cores", COLUMN_NUMERIC, 0},
        {"data", "Data in", 0, 0},
        {"updates", NULL, COLUMN_DATA, 0},
        {"t_ol", "T_OL", COLUMN_NUMERIC | wide, 0},
        {"t_nol", "T_nOL", COLUMN_NUMERIC | wide, 0},
        {"t_l1l2", "T_L1L2", COLUMN_NUMERIC | wide, 0},
        {"t_l2l3", "T_L2L3", COLUMN_NUMERIC | wide, 0},
        {"t_mem", "T_Mem", COLUMN_NUMERIC | wide, 0},
        {"saturation", NULL, COLUMN_DATA, 0},
        {"ecm", "ECM", COLUMN_NUMERIC, 0},
        {"roofline", "Roofline", COLUMN_NUMERIC, 0},
        {"measured", "Measured", COLUMN_NUMERIC, 0},
        {"ratio", "Rate", COLUMN_NUMERIC, 0},
        {"outcome", "Outcome", wide, 0},
        {"term", "Off", COLUMN_OPTIONAL, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < check->cases->len; i++) {
        const Case *c = &g_array_index(check->cases, Case, i);
        if (all || c->in_scaling || (case_deviates(c) && c->home == LEVEL_MEMORY))
            add_case(table, c);
    }
    return table;
}

static char *describe_overall(const Check *check)
{
    int counts[G_N_ELEMENTS(OUTCOMES)] = {0}, total = 0;
    for (guint i = 0; i < check->cases->len; i++) {
        const Case *c = &g_array_index(check->cases, Case, i);
        counts[c->outcome] += c->home == LEVEL_MEMORY;
        total += c->home == LEVEL_MEMORY;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d of %d runs with data in memory are within %s of the prediction.",
                    counts[OUTCOME_MATCHES], total, percent(CHECK_TOLERANCE).text);
    if (counts[OUTCOME_TRANSITION] > 0)
        g_string_append_printf(text, " A cache's limit nearby explains %d more.",
                               counts[OUTCOME_TRANSITION]);
    return g_string_free(text, FALSE);
}

/* NULL if no case deviates in that way. */
static char *describe_term(const Check *check, LevelKind term, Outcome outcome)
{
    const Case *worst = NULL;
    int count = 0;
    for (guint i = 0; i < check->cases->len; i++) {
        const Case *c = &g_array_index(check->cases, Case, i);
        if (c->outcome != outcome || c->suspect != term)
            continue;
        count++;
        if (!worst || fabs(case_ratio(c) - 1) > fabs(case_ratio(worst) - 1))
            worst = c;
    }
    if (!worst)
        return NULL;
    const bool hidden = worst->limit < term && check->machine->levels[worst->limit].overlaps;
    const char *cause = hidden ? "The models hide these transfers behind other work, but the core "
                                 "waits for them."
                               : CAUSES[outcome][term];
    return g_strdup_printf("The %s term is off in %s, which %s %s than predicted; most of all %s "
                           "with N=%zu on %s, at %s cycles instead of %s. %s",
                           TERMS[term], counted(count, "run").text, count == 1 ? "is" : "are",
                           OUTCOMES[outcome], worst->grid.stencil->name, worst->grid.edge,
                           counted(worst->cores, "core").text, quantity(worst->measured, "1").text,
                           quantity(worst->predicted, "1").text, cause);
}

GPtrArray *check_findings(const Check *check)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(findings, describe_overall(check));
    if (check->disturbed)
        g_ptr_array_add(findings, g_strdup("Other work competed for the cores during the check. "
                                           "Repeat it on an idle node before you rely on it."));
    for (int term = LEVEL_MEMORY; term >= LEVEL_L1; term--) {
        for (Outcome outcome = OUTCOME_SLOWER; outcome <= OUTCOME_FASTER; outcome++) {
            char *finding = describe_term(check, term, outcome);
            if (finding)
                g_ptr_array_add(findings, finding);
        }
    }
    return findings;
}

GList *check_state(const Record *node)
{
    g_autoptr(GList) facts = g_hash_table_get_keys(node->facts);
    GList *state = NULL;
    for (const GList *fact = facts; fact; fact = fact->next)
        if (g_str_has_prefix(fact->data, "node."))
            state = g_list_insert_sorted(state, fact->data, (GCompareFunc)strcmp);
    return state;
}

GString *check_text(const Check *check, const Record *node, bool colour)
{
    Terminal terminal = {g_string_new(NULL), colour};
    g_autofree char *words = machine_words(check->machine);
    terminal_wrap(&terminal, TONE_STRONG, "", "Check of %s against %s",
                  record_fact(node, FACT_NODE_NAME), check->machine->name);
    terminal_wrap(&terminal, TONE_PLAIN, "", "%s", words);

    g_autoptr(GPtrArray) findings = check_findings(check);
    g_string_append_c(terminal.text, '\n');
    for (guint i = 0; i < findings->len; i++)
        terminal_wrap(&terminal, i == 0 ? TONE_STRONG : TONE_PLAIN, i == 0 ? "" : "- ", "%s",
                      (const char *)findings->pdata[i]);

    g_string_append_c(terminal.text, '\n');
    terminal_wrap(&terminal, TONE_FAINT, "",
                  "Cycles for 8 updates, and the measured rate over that of the slower model. "
                  "The other formats have all %u runs, and HTML plots them.",
                  check->cases->len);
    g_autoptr(Table) table = check_table(check, false);
    table_write_text(table, &terminal, "");
    return terminal.text;
}

Document *check_document(const Check *check, const Record *node)
{
    Document *document = document_new("check");
    node_set_number(document, "version", 1);
    node_set(document, "id", record_fact(node, FACT_JOB_ID));
    node_set(document, "machine", check->machine->name);
    node_set_time(document, "start", check->start);
    node_set_number(document, "elapsed", check->seconds);
    node_set_number(document, "clock", check->machine->clock);
    node_set_flag(document, "disturbed", check->disturbed);

    g_autoptr(GPtrArray) findings = check_findings(check);
    Node *list = node_add_list(document, "findings");
    for (guint i = 0; i < findings->len; i++)
        node_add_text(list, "finding", NULL, findings->pdata[i]);

    g_autoptr(Table) table = check_table(check, true);
    table_write_elements(table, node_add_list(document, "runs"), "run");

    g_autoptr(GList) state = check_state(node);
    list = node_add_list(document, "state");
    for (const GList *name = state; name; name = name->next) {
        Node *fact = node_add(list, "fact", NULL);
        node_set(fact, "name", name->data);
        node_set(fact, "value", record_fact(node, name->data));
    }
    return document;
}
