/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/formats.h"

#include "report/cluster/phrases.h"

enum {
    CLUSTER_DOCUMENT_VERSION = 1,
    OTHER_ROWS = 1000, /* of the dimensions that --by does not name */
};

/* It takes the table. */
static void add_rows(Node *parent, const char *list_tag, const char *tag, Table *table)
{
    table_write_elements(table, node_add_list(parent, list_tag), tag);
    table_free(table);
}

static void set_totals(Node *root, const Overview *overview)
{
    const Sums *sums = &overview->total->sums;
    node_set_number(root, "version", CLUSTER_DOCUMENT_VERSION);
    node_set_number(root, "jobs", sums->jobs);
    node_set_number(root, "core_hours", sums->core_hours);
    node_set_number(root, "lost_core_hours", sums->lost);
    node_set_number(root, "tunable_core_hours", sums->tunable);
    node_set_number(root, "limit_core_hours", overview->at_limit);
    node_set_number(root, "gpu_hours", sums->gpu_hours);
    node_set_number(root, "idle_gpu_hours", sums->idle_gpu_hours);
    node_set_number(root, "cpu_utilization", mean_value(sums->cpu_utilization));
    node_set_number(root, "memory_used", mean_value(sums->memory_used));
    node_set_number(root, "time_used", mean_value(sums->time_used));
    node_set_time(root, "first", overview->first);
    node_set_time(root, "last", overview->last);
    node_set_number(root, "unreadable_jobs", overview->problem_count);
}

static void add_filter(Node *root, const Filter *filter)
{
    Node *node = node_add(root, "filter", NULL);
    node_set_time(node, "since", filter->since);
    node_set_time(node, "until", filter->until);
    for (Dimension d = 0; d < DIMENSION_COUNT; d++) {
        g_autofree char *names = filter->names[d] ? g_strjoinv(",", filter->names[d]) : NULL;
        node_set(node, dimension_name(d), names);
    }
}

static void add_coverage(Node *root, const Overview *overview)
{
    const Coverage *coverage = &overview->coverage;
    g_autofree char *words = phrase_coverage(overview);
    Node *node = node_add_text(root, "coverage", NULL, words);
    node_set_flag(node, "known", overview->question->accounting != NULL);
    if (!overview->question->accounting)
        return;
    node_set(node, "source", overview->question->accounting_source);
    node_set_number(node, "share", coverage->measured / coverage->core_hours);
    node_set_number(node, "jobs", coverage->jobs);
    node_set_number(node, "core_hours", coverage->core_hours);
    node_set_number(node, "measured_jobs", coverage->measured_jobs);
    node_set_number(node, "measured_core_hours", coverage->measured);
    node_set_number(node, "uncharged_jobs", coverage->uncharged_jobs);
}

static void add_advice(Node *list, const char *about, const Advice *advice)
{
    const Cause *cause = advice->cause;
    const Remedy *remedy = ((const Run *)advice->examples->pdata[0])->remedy;
    Node *node = node_add(list, "fix", NULL);
    node_set(node, "for", about);
    node_set(node, "name", *advice->group->name ? advice->group->name : NULL);
    node_set(node, "pattern", cause->pattern->name);
    node_set_number(node, "jobs", cause->jobs);
    node_set_number(node, "core_hours", cause->core_hours);
    node_set_number(node, "lost_core_hours", cause->lost);
    node_set_number(node, "tunable_core_hours", cause->tunable);
    node_add_text(node, "evidence", NULL, remedy->evidence);
    node_add_text(node, "advice", NULL, remedy->advice);
    if (*remedy->paste)
        node_add_text(node, "paste", NULL, remedy->paste);
    Node *examples = node_add_list(node, "examples");
    for (guint e = 0; e < advice->examples->len; e++) {
        const Run *run = advice->examples->pdata[e];
        Node *example = node_add(examples, "example", NULL);
        node_set(example, "id", run_title(run));
        node_set(example, "folder", run->row.path);
    }
}

static void add_advice_list(Node *list, const char *about, const GArray *advice)
{
    for (guint a = 0; a < advice->len; a++)
        add_advice(list, about, &g_array_index(advice, Advice, a));
}

static void add_cloud(Node *list, const Cloud *cloud)
{
    static const char *const roofs[ROOF_COUNT] = {"flops_dp", "flops_sp", "flops_scalar", "memory"};
    Node *node = node_add(list, "roofline", NULL);
    node_set(node, "machine", cloud->machine);
    node_set_number(node, "jobs", cloud->jobs);
    node_set_number(node, "core_hours", cloud->core_hours);
    for (NodeRoof r = 0; r < ROOF_COUNT; r++)
        node_set_number(node, roofs[r], cloud->roofs[r]);
    Node *points = node_add_list(node, "points");
    for (guint s = 0; s < cloud->specks->len; s++) {
        const Speck *speck = &g_array_index(cloud->specks, Speck, s);
        Node *point = node_add(points, "point", NULL);
        node_set_number(point, "intensity", speck->intensity);
        node_set_number(point, "flop_rate", speck->flop_rate);
        node_set_number(point, "jobs", speck->jobs);
        node_set_number(point, "core_hours", speck->core_hours);
        node_set(point, "verdict", speck->pattern->name);
        node_set(point, "example", speck->example ? run_title(speck->example) : NULL);
    }
}

Document *cluster_document(const Overview *overview, int by)
{
    Document *root = document_new("cluster");
    set_totals(root, overview);
    add_filter(root, &overview->question->filter);
    add_coverage(root, overview);
    for (Dimension d = 0; d < DIMENSION_COUNT; d++) {
        g_autofree char *plural = g_strconcat(dimension_name(d), "s", NULL);
        add_rows(root, plural, dimension_name(d),
                 groups_table(overview, d, (int)d == by ? MAX_DATA_ROWS : OTHER_ROWS, false));
    }
    Node *fixes = node_add_list(root, "fixes");
    add_advice_list(fixes, "user", overview->for_users);
    add_advice_list(fixes, "application", overview->for_applications);
    add_advice_list(fixes, "all", overview->for_causes);
    add_rows(root, "trend", "period", trend_table(overview));
    add_rows(root, "requests", "used", use_table(overview));
    Node *rooflines = node_add_list(root, "rooflines");
    for (guint c = 0; c < overview->clouds->len; c++)
        add_cloud(rooflines, overview->clouds->pdata[c]);
    add_rows(root, "slow_nodes", "node", slow_nodes_table(overview));
    add_rows(root, "top_jobs", "job", jobs_table(overview, G_MAXUINT, false));
    add_rows(root, "problems", "problem", problems_table(overview));
    Node *notes = node_add_list(root, "notes");
    for (guint n = 0; n < overview->notes->len; n++)
        node_add_text(notes, "note", NULL, overview->notes->pdata[n]);
    return root;
}
