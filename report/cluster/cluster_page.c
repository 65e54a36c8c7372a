/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/formats.h"

#include "report/cluster/phrases.h"
#include "report/render/page.h"
#include "report/render/wording.h"

enum {
    CHOSEN_ROWS = 1000,
    OTHER_ROWS = 100,
    OPEN_ADVICE = 1, /* entries that are unfolded at first */
};

/* It takes the table. */
static void add_table(Node *parent, Table *table)
{
    table_write_html(table, node_add(parent, "div", "tall"));
    table_free(table);
}

static void add_share_tile(Node *tiles, const char *label, double part, double whole,
                           const char *meaning)
{
    g_autofree char *words = g_strdup_printf("%s %s", amount(part).text, meaning);
    page_tile(tiles, label, percent(part / whole).text, words);
}

static void add_totals(Node *body, const Overview *overview)
{
    const Sums *sums = &overview->total->sums;
    const Coverage *coverage = &overview->coverage;
    Node *tiles = node_add(body, "div", "tiles");
    g_autofree char *jobs = g_strdup_printf("in %s", counted(sums->jobs, "job").text);
    page_tile(tiles, "Core-hours", amount(sums->core_hours).text, jobs);
    add_share_tile(tiles, "Lost", sums->lost, sums->core_hours,
                   "core-hours were given to jobs and not used for their work");
    add_share_tile(tiles, "Tunable", sums->tunable, sums->core_hours,
                   "core-hours at most could be saved by better code");
    add_share_tile(tiles, "At a hardware limit", overview->at_limit, sums->core_hours,
                   "core-hours went to jobs that use the hardware well");
    if (sums->gpu_hours > 0) {
        g_autofree char *words = g_strdup_printf("of %s GPU-hours", amount(sums->gpu_hours).text);
        add_share_tile(tiles, "Idle GPUs", sums->idle_gpu_hours, sums->gpu_hours, words);
    }
    if (coverage->core_hours > 0)
        page_tile(tiles, "Coverage", percent(coverage->measured / coverage->core_hours).text,
                  "of the core-hours in Slurm's accounting were measured");
    else
        page_tile(tiles, "Coverage", "Unknown", "Only jobs that opted in are counted");
}

static void add_examples(Node *parent, const Advice *advice)
{
    Node *line = node_add_text(parent, "p", "explain", "Examples: ");
    for (guint e = 0; e < advice->examples->len; e++) {
        const Run *run = advice->examples->pdata[e];
        node_append(line, e ? ", " : NULL);
        node_set(node_add_text(line, run->page ? "a" : "span", NULL, run_title(run)), "href",
                 run->page);
    }
}

static void add_advice(Node *section, const Advice *advice, guint rank)
{
    const PatternInfo *pattern = advice->cause->pattern;
    const Remedy *remedy = ((const Run *)advice->examples->pdata[0])->remedy;
    g_autofree char *name = text_shorten(advice->group->name, 40);
    g_autofree char *stakes = phrase_stakes(advice), *finding = phrase_finding(advice);
    g_autofree char *evidence = phrase_evidence(advice);
    Node *entry = node_add(section, "details", "advice");
    node_set(entry, "open", rank < OPEN_ADVICE || !*name ? "" : NULL);
    Node *summary = node_add(entry, "summary", NULL);
    if (*name)
        node_add_printf(summary, "strong", NULL, "%s ", name);
    node_add_text(summary, "span", tone_class(pattern_tone(pattern)), pattern->name);
    node_add_printf(summary, "small", "explain", " %s", stakes);
    node_add_text(entry, "p", "stakes", finding);
    node_add_text(entry, "p", NULL, evidence);
    node_add_text(entry, "p", NULL, remedy->advice);
    if (*remedy->paste)
        node_add_text(entry, "pre", NULL, remedy->paste);
    add_examples(entry, advice);
}

static void add_advice_list(Node *parent, const char *heading, const GArray *list)
{
    Node *section =
        page_section(parent, heading,
                     list->len ? "Ranked by lost core-hours plus a tenth of the tunable ones."
                               : "No finding puts core-hours at stake.");
    for (guint a = 0; a < list->len; a++)
        add_advice(section, &g_array_index(list, Advice, a), a);
}

static void add_slow_nodes(Node *body, const Overview *overview)
{
    const guint compared = g_hash_table_size(overview->node_histories);
    g_autofree char *words =
        compared == 0 ? g_strdup("No job ran on three or more nodes that could be compared.")
        : overview->slow_nodes->len == 0
            ? g_strdup_printf("None of the %u nodes that could be compared keeps falling behind.",
                              compared)
            : g_strdup(
                  "These nodes were behind the other nodes in most of their jobs. Speed is the "
                  "node's work in a job over that of the job's median node.");
    Node *section = page_section(body, "Nodes slower than their peers", words);
    if (overview->slow_nodes->len > 0)
        add_table(section, slow_nodes_table(overview));
}

static void add_listing(Node *body, const Overview *overview, int by, guint limit)
{
    g_autofree char *heading = g_strconcat("Core-hours by ", by_words(by), NULL);
    const bool is_linked = overview->jobs->len > 0 && ((Run *)overview->jobs->pdata[0])->page;
    const char *on_jobs = is_linked ? "Each leads to its own report."
                                    : "\"nperf report JOB\" explains each, and \"nperf cluster -o "
                                      "DIR\" writes this page with links to their reports.";
    Node *section = by == BY_JOB
                        ? page_section(body, "Jobs, those with most to gain first", on_jobs)
                        : page_section(body, heading, NULL);
    add_table(section, by == BY_JOB ? jobs_table(overview, limit, false)
                                    : groups_table(overview, (Dimension)by, limit, false));
}

static void add_listings(Node *body, const Overview *overview, int chosen)
{
    if (chosen != BY_JOB)
        add_listing(body, overview, BY_JOB, CHOSEN_ROWS);
    for (Dimension d = 0; d < DIMENSION_COUNT; d++) {
        if ((int)d != chosen && d != BY_PATTERN && overview->groups[d]->len > 1)
            add_listing(body, overview, (int)d, OTHER_ROWS);
    }
}

static void add_sections(Node *body, const Overview *overview, int by)
{
    if (by != BY_NOTHING)
        add_listing(body, overview, by, CHOSEN_ROWS);
    if (overview_reader(overview)) {
        add_advice_list(body, "What to change", overview->for_causes);
    } else {
        Node *columns = node_add(body, "div", "columns");
        add_advice_list(columns, "Users to talk to", overview->for_users);
        add_advice_list(columns, "Applications to look at", overview->for_applications);
    }
    if (by != BY_PATTERN)
        add_listing(body, overview, BY_PATTERN, OTHER_ROWS);
    cluster_add_trend(body, overview);
    cluster_add_rooflines(body, overview);
    cluster_add_requests(body, overview);
    if (!overview_reader(overview))
        add_slow_nodes(body, overview);
    add_listings(body, overview, by);
}

static void add_about(Node *body, const Overview *overview)
{
    Node *section = page_section(body, "About these figures", NULL);
    g_autofree char *coverage = phrase_coverage(overview);
    node_add_text(section, "p", NULL, coverage);
    node_add_text(section, "p", NULL, LOST_MEANING " " TUNABLE_MEANING);
    for (guint n = 0; n < overview->notes->len; n++)
        node_add_text(section, "p", "caveat", overview->notes->pdata[n]);
    if (overview->problem_count > 0) {
        node_add_printf(section, "p", "caveat", "%s could not be read in full.",
                        counted(overview->problem_count, "job").text);
        add_table(section, problems_table(overview));
    }
}

Document *cluster_page(const Overview *overview, int by)
{
    Node *body;
    g_autofree char *title = phrase_title(overview), *scope = phrase_scope(overview);
    Document *page = page_new(title, scope, &body);
    if (overview->total->sums.jobs > 0) {
        add_totals(body, overview);
        add_sections(body, overview, by);
    }
    add_about(body, overview);
    return page;
}
