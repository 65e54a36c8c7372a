/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The summary for programs. etc/job.xsd and docs/report.md describe it. */
#include "report/render/job.h"
#include "report/render/wording.h"

enum {
    DOCUMENT_VERSION = 1
};

static Node *add_pattern(Node *parent, const char *tag, const Finding *finding)
{
    Node *node = node_add(parent, tag, NULL);
    node_set(node, "pattern", finding->pattern->name);
    node_set(node, "confidence", confidence_name(finding->confidence));
    return node;
}

static void add_finding(Node *list, const Finding *finding)
{
    Node *node = add_pattern(list, "finding", finding);
    node_set(node, "title", finding->pattern->title);
    node_set_number(node, "weight", finding->weight);
    node_set_number(node, "core_hours", finding->core_hours);
    node_set_number(node, "speedup", finding->speedup);
    node_set(node, "paste", finding->paste);
    g_autofree char *text =
        g_strjoin(" ", finding->evidence, finding->advice, finding->paste, NULL);
    node_append(node, g_strstrip(text));
}

static Node *name_metric(Node *node, const char *attribute, Metric metric)
{
    node_set(node, attribute, metric_info(metric)->name);
    node_set(node, "unit", metric_info(metric)->unit);
    return node;
}

static void add_metric(Node *list, const Part *part, Metric metric)
{
    const Figure *figure = &part->figures[metric];
    const char *missing = figure_missing(part, metric);
    if (!isfinite(figure->value) && !missing)
        return;
    Node *node = name_metric(node_add(list, "metric", NULL), "name", metric);
    node_set_number(node, "value", figure->value);
    node_set(node, "source", missing ? NULL : origin_name(figure->origin));
    node_set(node, "missing", missing);
    node_set(node, "note", figure->note);
}

static void render_part(Node *node, const Part *part)
{
    add_pattern(node, "verdict", part_verdict(part));
    Node *findings = node_add_list(node, "findings");
    for (guint i = 0; i < part->findings->len; i++)
        add_finding(findings, &g_array_index(part->findings, Finding, i));
    Node *metrics = node_add_list(node, "metrics");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        add_metric(metrics, part, metric);
    Node *ceilings = node_add_list(node, "ceilings");
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        if (!isfinite(part->ceilings[kind]))
            continue;
        Node *ceiling = node_add(ceilings, "ceiling", NULL);
        node_set(ceiling, "name", ceiling_name(kind));
        node_set_number(ceiling, "value", part->ceilings[kind]);
    }
}

static void set_extent(Node *node, const Part *part)
{
    node_set_number(node, "elapsed", part->elapsed);
    node_set_count(node, "nodes", part->nodes);
    node_set_count(node, "cores", part->cores);
    node_set_count(node, "tasks", part->tasks);
    node_set_count(node, "gpus", part->gpus);
    node_set(node, "gpu_type", part->gpu ? part->gpu->name : NULL);
    node_set(node, "machine", part->machine ? part->machine->name : NULL);
}

static void add_parts(Node *list, const char *tag, const char *key, const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        Node *node = node_add(list, tag, NULL);
        node_set(node, key, part->name);
        node_set_number(node, "offset", part->start);
        set_extent(node, part);
        node_set(node, "command", part->command);
        if (part->outlier)
            node_set_flag(node, "outlier", true);
        render_part(node, part);
    }
}

static void add_course(Node *job, const Summary *summary)
{
    Node *timelines = node_add_list(job, "timelines");
    for (guint i = 0; i < summary->timelines->len; i++) {
        const Timeline *timeline = &g_array_index(summary->timelines, Timeline, i);
        Node *node = node_add_series(timelines, "timeline", timeline->values, summary->bins);
        name_metric(node, "metric", timeline->metric);
        node_set(node, "source", origin_name(timeline->origin));
    }
    Node *heatmap = node_add_list(job, "heatmap");
    for (guint i = 0; i < summary->heatmap->len; i++) {
        const HeatRow *row = &g_array_index(summary->heatmap, HeatRow, i);
        node_set(node_add_series(heatmap, "row", row->values, summary->bins), "name", row->name);
    }
}

static void add_functions(Node *job, const Summary *summary)
{
    Node *list = node_add_list(job, "functions");
    for (guint i = 0; i < summary->functions->len; i++) {
        const FunctionShare *function = &g_array_index(summary->functions, FunctionShare, i);
        Node *node = node_add(list, "function", NULL);
        node_set(node, "name", function->name);
        node_set_number(node, "share", function->share);
    }
}

static void add_node_speeds(Node *job, const Summary *summary)
{
    Node *list = node_add_list(job, "node_speeds");
    for (guint i = 0; i < summary->node_speeds->len; i++) {
        const NodeSpeed *speed = &g_array_index(summary->node_speeds, NodeSpeed, i);
        Node *node = node_add(list, "node", NULL);
        node_set(node, "name", speed->name);
        node_set_number(node, "speed", speed->speed);
    }
}

static void add_gpus(Node *job, const Summary *summary)
{
    Node *list = node_add_list(job, "devices");
    for (guint i = 0; i < summary->gpus->len; i++) {
        const GpuUse *gpu = &g_array_index(summary->gpus, GpuUse, i);
        Node *node = node_add(list, "gpu", NULL);
        node_set(node, "node", gpu->node);
        node_set(node, "name", gpu->name);
        for (int f = 0; f < GPU_FIGURE_COUNT; f++)
            node_set_number(node, metric_info(GPU_FIGURES[f])->name, gpu->values[f]);
    }
}

static void add_placement(Node *job, const Placement *placement)
{
    if (!placement->node)
        return;
    Node *node = node_add(job, "placement", NULL);
    node_set(node, "node", placement->node);
    node_set(node, "step", placement->step);
    node_set(node, "cpus", placement->allocated);
    node_set(node, "decision", placement->decision);
    Node *tasks = node_add_list(node, "tasks");
    for (guint i = 0; i < MAX(placement->plan->len, placement->seen->len); i++) {
        Node *task = node_add(tasks, "task", NULL);
        node_set_number(task, "index", i);
        node_set(task, "plan", i < placement->plan->len ? placement->plan->pdata[i] : NULL);
        node_set(task, "seen", i < placement->seen->len ? placement->seen->pdata[i] : NULL);
    }
}

static void add_remarks(Node *job, const Summary *summary)
{
    Node *state = node_add_list(job, "node_state");
    for (guint i = 0; i < summary->node_state->len; i++) {
        const Fact *fact = &g_array_index(summary->node_state, Fact, i);
        Node *node = node_add(state, "fact", NULL);
        node_set(node, "name", fact->name);
        node_set(node, "value", fact->value);
    }
    Node *notes = node_add_list(job, "notes");
    for (guint i = 0; i < summary->notes->len; i++)
        node_add_text(notes, "note", NULL, summary->notes->pdata[i]);
}

static void set_identity(Node *job, const Summary *summary)
{
    node_set_number(job, "version", DOCUMENT_VERSION);
    node_set(job, "id", summary->id);
    node_set(job, "alias", summary->alias);
    node_set(job, "name", summary->name);
    node_set(job, "user", summary->user);
    node_set_time(job, "start", summary->start);
    set_extent(job, summary->whole);
    node_set_count(job, "measured_nodes", summary->measured_nodes);
    node_set_number(job, "span", summary->span);
    node_set_number(job, "core_hours", summary->core_hours);
    node_set(job, "origin", summary->origin);
    node_set(job, "state", summary->state);
    node_set_count(job, "restart", summary->restart);
    node_set(job, "account", summary->account);
    node_set(job, "partition", summary->partition);
    node_set(job, "cluster", summary->cluster);
    node_set(job, "label", summary->label);
    node_set(job, "application", summary->application);
    node_set_number(job, "memory_limit", summary->memory_limit);
    node_set_number(job, "time_limit", summary->time_limit);
}

Document *render_document(const Summary *summary)
{
    Document *job = document_new("job");
    set_identity(job, summary);
    render_part(job, summary->whole);
    add_parts(node_add_list(job, "steps"), "step", "id", summary->steps);
    add_parts(node_add_list(job, "regions"), "region", "name", summary->regions);
    add_parts(node_add_list(job, "phases"), "phase", "id", summary->phases);
    add_parts(node_add_list(job, "members"), "member", "id", summary->members);
    add_course(job, summary);
    add_functions(job, summary);
    add_node_speeds(job, summary);
    add_gpus(job, summary);
    add_placement(job, &summary->placement);
    add_remarks(job, summary);
    return job;
}
