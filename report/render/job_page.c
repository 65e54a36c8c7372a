/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A job's page: the verdict and the roofline first, and then the evidence, from coarse to fine. */
#include "report/render/job.h"
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/table.h"
#include "report/render/wording.h"

#include <string.h>

enum {
    MAX_TITLE_WIDTH = 80,
    MAX_NOTES = 100,
    MAX_NAMED_GAPS = 8, /* for one reason */
};

static void add_advice(Node *parent, const Finding *finding)
{
    if (*finding->advice)
        node_add_text(parent, "p", NULL, finding->advice);
    if (finding->paste)
        node_add_text(parent, "pre", NULL, finding->paste);
    g_autofree char *stakes = finding_stakes(finding);
    if (stakes)
        node_add_text(parent, "p", "stakes", stakes);
}

void add_finding_text(Node *parent, const Finding *finding)
{
    node_add_text(parent, "p", "explain", finding->evidence);
    add_advice(parent, finding);
}

static void add_badges(Node *parent, const Finding *finding)
{
    Node *badges = node_add(parent, "div", "badges");
    node_add_text(badges, "span", tone_class(pattern_tone(finding->pattern)),
                  finding->pattern->name);
    if (finding->pattern->kind != KIND_NONE)
        node_add_printf(badges, "span", "neutral", "%s confidence",
                        confidence_name(finding->confidence));
}

static Node *add_verdict(Node *parent, const Finding *verdict)
{
    static const char *const kinds[] = {
        [KIND_LIMIT] = "A good job: it is at a limit of the hardware",
        [KIND_BELOW_ROOF] = "Busy, but below what the hardware can do",
        [KIND_PARALLEL] = "Time is lost in running in parallel",
        [KIND_ALLOCATION] = "The allocation is not put to use",
        [KIND_NONE] = "No verdict",
    };
    Node *card = node_add(parent, "section", NULL);
    node_set_printf(card, "class", "card verdict %s", tone_class(pattern_tone(verdict->pattern)));
    node_add_text(card, "p", "kind", kinds[verdict->pattern->kind]);
    node_add_text(card, "h2", NULL, verdict->pattern->title);
    add_badges(card, verdict);
    if (*verdict->evidence)
        node_add_text(card, "p", NULL, verdict->evidence);
    if (*verdict->advice || verdict->paste)
        node_add_text(card, "h3", NULL, "What to do");
    add_advice(card, verdict);
    return card;
}

static void add_other_findings(Node *parent, const GArray *findings)
{
    if (findings->len < 2)
        return;
    Node *list = node_add(page_section(parent, "Also found", NULL), "div", "columns");
    for (guint i = 1; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        Node *entry = node_add(list, "div", NULL);
        node_add_text(entry, "h3", NULL, finding->pattern->title);
        add_badges(entry, finding);
        Finding shown = *finding;
        shown.advice = finding_advice(finding, &g_array_index(findings, Finding, 0));
        add_finding_text(entry, &shown);
    }
}

static void add_headlines(Node *parent, const Part *part)
{
    Node *tiles = node_add(parent, "div", "tiles");
    for (const Headline *headline = HEADLINES; headline < HEADLINES + HEADLINE_COUNT; headline++) {
        const Figure *figure = &part->figures[headline->metric];
        if (!isfinite(figure->value))
            continue;
        Node *tile = page_tile(tiles, headline->label, figure_text(part, headline->metric).text,
                               headline->meaning);
        if (figure->note || figure->origin == ORIGIN_SAMPLED)
            node_add_text(tile, "p", "caveat",
                          figure->note ? figure->note : origin_words(figure->origin));
    }
}

static void add_gauges(Node *parent, const Part *part)
{
    static const Metric shares[] = {METRIC_CPU_UTILIZATION, METRIC_MEMORY_ROOF_SHARE,
                                    METRIC_FLOP_ROOF_SHARE, METRIC_GPU_UTILIZATION};
    Node *bars = node_add(parent, "div", "bars gauges");
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        const Figure *figure = &part->figures[shares[i]];
        if (isfinite(figure->value))
            page_bar(bars, metric_label(shares[i]), figure->value,
                     figure_text(part, shares[i]).text,
                     figure->origin == ORIGIN_SAMPLED ? "accent estimated" : "accent");
    }
}

static void add_all_figures(Node *section, const Part *part)
{
    static const TableColumn columns[] = {
        {.heading = "Figure"},
        {.heading = "Value", .flags = COLUMN_NUMERIC},
        {.heading = "Source"},
        {.heading = "Name in XML and JSON"},
        {.heading = "Note", .flags = COLUMN_OPTIONAL, .width = TERMINAL_WIDTH},
    };
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!isfinite(part_value(part, metric)))
            continue;
        table_add_text(table, metric_info(metric)->description);
        table_add_figure(table, part, metric);
        table_add_text(table, origin_words(part->figures[metric].origin));
        table_add_text(table, metric_info(metric)->name);
        table_add_text(table, part->figures[metric].note);
    }
    if (table_rows(table) > 0)
        table_write_html(table, page_details(section, "All figures, and where each came from"));
}

static void add_gap(Node *list, const Gap *gap)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    for (int i = 0; i < MIN(gap->count, MAX_NAMED_GAPS); i++)
        g_string_append_printf(labels, "%s%s", i > 0 ? " \u00b7 " : "",
                               metric_label(gap->metrics[i]));
    if (gap->count > MAX_NAMED_GAPS)
        g_string_append_printf(labels, ", and %d more", gap->count - MAX_NAMED_GAPS);
    Node *item = node_add(list, "li", NULL);
    node_add_printf(item, "strong", NULL, "Not measured, because %s: ", missing_words(gap->reason));
    node_append(item, labels->str);
}

static void add_measurement(Node *parent, const Summary *summary)
{
    Node *section = page_section(parent, "What was measured, and what was not",
                                 "A figure that could not be measured is left out; it is never "
                                 "shown as zero. A figure with ~ is estimated from samples of the "
                                 "running code.");
    Node *list = node_add(section, "ul", NULL);
    for (guint i = 0; i < MIN(summary->notes->len, MAX_NOTES); i++)
        node_add_text(list, "li", NULL, summary->notes->pdata[i]);
    if (summary->notes->len > MAX_NOTES)
        node_add_printf(list, "li", NULL, "The XML and JSON summaries hold %s.",
                        counted((int)summary->notes->len - MAX_NOTES, "more note").text);
    g_autoptr(GArray) gaps = part_gaps(summary->whole, false);
    for (guint i = 0; i < gaps->len; i++)
        add_gap(list, &g_array_index(gaps, Gap, i));
    add_all_figures(section, summary->whole);
}

static void add_amount(Node *facts, const char *name, double value, const char *unit)
{
    if (value > 0 && isfinite(value))
        page_fact(facts, name, quantity(value, unit).text);
}

static void add_job_facts(Node *parent, const Summary *summary)
{
    Node *facts = node_add(page_section(parent, "The job", NULL), "dl", NULL);
    page_fact(facts, "Id", summary->id);
    page_fact(facts, "Name", summary->name);
    page_fact(facts, "Label", summary->label);
    page_fact(facts, "Program", summary->application);
    if (summary->steps->len == 1)
        page_fact(facts, "Command", ((const Part *)summary->steps->pdata[0])->command);
    page_fact(facts, "User", summary->user);
    page_fact(facts, "Account", summary->account);
    page_fact(facts, "Cluster", summary->cluster);
    page_fact(facts, "Partition", summary->partition);
    page_fact(facts, "Start", utc_time(summary->start).text);
    page_fact(facts, "State", summary->state);
    add_amount(facts, "Restarts", summary->restart, "1");
    add_amount(facts, "Tasks", summary->whole->tasks, "1");
    add_amount(facts, "Nodes with data", summary->measured_nodes, "1");
    add_amount(facts, "Memory limit of a node", summary->memory_limit, "B");
    add_amount(facts, "Time limit", summary->time_limit, "s");
}

/* "numa_balancing" as "NUMA balancing". The caller frees it. */
static char *fact_label(const char *name)
{
    static const char *const acronyms[] = {"cpu", "gpu", "numa", "smt", NULL};
    g_auto(GStrv) words = g_strsplit(name, "_", -1);
    for (char **word = words; *word; word++) {
        const bool is_acronym = g_strv_contains(acronyms, *word);
        for (char *c = *word; *c && (is_acronym || c == words[0]); c++)
            *c = g_ascii_toupper(*c);
    }
    return g_strjoinv(" ", words);
}

static void add_node_fact(Node *facts, const Fact *fact)
{
    g_autofree char *label = fact_label(fact->name);
    if (strcmp(fact->name, "memory") == 0)
        add_amount(facts, label, g_ascii_strtod(fact->value, NULL), "B");
    else if (g_str_has_prefix(fact->name, "clock_"))
        add_amount(facts, label, g_ascii_strtod(fact->value, NULL), "Hz");
    else
        page_fact(facts, label, fact->value);
}

static void add_machine_facts(Node *parent, const Summary *summary)
{
    const Machine *machine = summary->whole->machine;
    if (!machine && summary->node_state->len == 0)
        return;
    Node *facts = node_add(page_section(parent, "The machine", NULL), "dl", NULL);
    if (machine) {
        page_fact(facts, "Node type", machine->name);
        page_fact(facts, "Its limits", machine->measured ? "measured" : "from published figures");
    }
    if (summary->whole->gpu && summary->whole->gpu != machine)
        page_fact(facts, "GPU type", summary->whole->gpu->name);
    for (guint i = 0; i < summary->node_state->len; i++)
        add_node_fact(facts, &g_array_index(summary->node_state, Fact, i));
}

static Document *job_page_new(const Summary *summary, Node **body)
{
    g_autofree char *full =
        g_strconcat("Job ", job_title(summary), summary->name ? ": " : NULL, summary->name, NULL);
    g_autofree char *title = text_shorten(full, MAX_TITLE_WIDTH);
    g_autofree char *size = job_size(summary);
    const Text start = local_time(summary->start);
    const char *const details[] = {summary->user, start.text, summary->state};
    g_autoptr(GString) subtitle = g_string_new(size);
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
        if (details[i] && *details[i])
            g_string_append_printf(subtitle, " \u00b7 %s", details[i]);
    return page_new(title, subtitle->str, body);
}

Document *render_page(const Summary *summary)
{
    Node *body;
    Document *page = job_page_new(summary, &body);
    Node *first_screen = node_add(body, "div", "columns");
    add_gauges(add_verdict(first_screen, part_verdict(summary->whole)), summary->whole);
    const bool on_gpus = add_gpu_roofline_section(first_screen, summary);
    if (!on_gpus)
        add_roofline_section(first_screen, summary);
    add_other_findings(body, summary->whole->findings);
    add_headlines(body, summary->whole);
    add_gpu_section(body, summary);
    if (on_gpus && !summary->whole->kernels_only &&
        part_value(summary->whole, METRIC_INTENSITY) > 0)
        add_roofline_section(node_add(body, "div", "columns"), summary);
    add_course_sections(body, summary);
    add_time_sections(node_add(body, "div", "columns"), summary);
    add_part_sections(body, summary);
    add_placement_section(body, &summary->placement);
    add_measurement(body, summary);
    Node *facts = node_add(body, "div", "columns");
    add_job_facts(facts, summary);
    add_machine_facts(facts, summary);
    return page;
}
