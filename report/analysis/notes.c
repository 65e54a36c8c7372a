/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/notes.h"

#include "common/median.h"
#include "common/units.h"

#include <string.h>

enum {
    MAX_NAMED = 4,
    MAX_PASSED_ON = 20,
    LEAST_PEERS = 3,
};

/* A few names and the number of the rest: "n1, n2, n3, n4 and 9 more". */
typedef struct {
    const char *first[MAX_NAMED];
    guint count;
} Names;

static void names_add(Names *names, const char *name)
{
    if (names->count < MAX_NAMED)
        names->first[names->count] = name;
    names->count++;
}

static const char *names_text(Summary *summary, const Names *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->count, MAX_NAMED); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", names->first[i]);
    if (names->count > MAX_NAMED)
        g_string_append_printf(text, " and %u more", names->count - MAX_NAMED);
    return summary_keep(summary, text->str);
}

static void note_unmeasured(Summary *summary, const Course *course)
{
    if (summary->measured_nodes < summary->whole->nodes)
        summary_note(
            summary,
            "%d of the %d nodes had a record; the figures are for those alone. The others "
            "ran no job step, or their records were lost: start programs on them with srun.",
            summary->measured_nodes, summary->whole->nodes);
    Names cut = {0};
    for (guint i = 0; i < course->digests->len; i++) {
        const Digest *digest = course->digests->pdata[i];
        if (!digest->complete)
            names_add(&cut, summary_printf(summary, "step %s on %s", digest->step, digest->node));
    }
    if (cut.count > 0)
        summary_note(summary, "The job still runs, or its measurement was cut short: %s.",
                     names_text(summary, &cut));
    if (!course->main->machine && digest_fact(course->main, FACT_NODE_CPU_MODEL))
        summary_note(summary,
                     "No ceilings are known for the %s. \"nperf machine measure\" on such a node "
                     "makes them.",
                     digest_fact(course->main, FACT_NODE_CPU_MODEL));
}

static bool node_has(const Host *node, Metric metric)
{
    for (guint i = 0; i < node->digests->len; i++) {
        if (digest_find(node->digests->pdata[i], metric))
            return true;
    }
    return false;
}

static void note_partial_metrics(Summary *summary, const Course *course)
{
    static const Metric watched[] = {
        METRIC_CPU_UTILIZATION, METRIC_FLOP_RATE, METRIC_MEMORY_BANDWIDTH, METRIC_MEMORY_USED,
        METRIC_TIME_SAMPLED,    METRIC_IO_READ,   METRIC_POWER_PACKAGE,    METRIC_GPU_UTILIZATION};
    for (size_t m = 0; m < G_N_ELEMENTS(watched); m++) {
        Names without = {0};
        for (guint n = 0; n < course->nodes->len; n++) {
            const Host *node = course->nodes->pdata[n];
            if (!node_has(node, watched[m]))
                names_add(&without, node->first->node);
        }
        if (without.count > 0 && without.count < course->nodes->len)
            summary_note(summary, "%s was not measured on %s.", metric_info(watched[m])->name,
                         names_text(summary, &without));
    }
}

static void note_channels(Summary *summary, const Digest *main)
{
    if (counted_channel_share(main) < 1 &&
        !isnan(part_value(summary->whole, METRIC_MEMORY_BANDWIDTH)))
        summary_note(
            summary,
            "Only %.0f of the %d memory channels of a socket were counted. The bandwidth is "
            "that of those channels, and is judged against their part of the ceiling.",
            digest_number(main, FACT_COUNTED_CHANNELS), main->machine->memory_channels);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* The names of a record's facts that begin with the prefix, in order. */
static GList *facts_named(const Digest *digest, const char *prefix)
{
    GList *names = NULL;
    GHashTableIter facts;
    g_hash_table_iter_init(&facts, digest->record->facts);
    for (void *name; g_hash_table_iter_next(&facts, &name, NULL);) {
        if (g_str_has_prefix(name, prefix))
            names = g_list_prepend(names, name);
    }
    return g_list_sort(names, compare_names);
}

static void pass_on_notes(Summary *summary, const Course *course)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    double dropped = 0;
    for (guint i = 0; i < course->digests->len; i++) {
        const Digest *digest = course->digests->pdata[i];
        g_autoptr(GList) counts = facts_named(digest, FACT_DROPPED);
        for (const GList *name = counts; name; name = name->next)
            dropped += fmax(digest_number(digest, name->data), 0);
        g_autoptr(GList) notes = facts_named(digest, FACT_NOTE);
        for (const GList *name = notes; name; name = name->next) {
            const char *note = digest_fact(digest, name->data);
            if (g_hash_table_size(seen) < MAX_PASSED_ON && g_hash_table_add(seen, (char *)note))
                summary_note(summary, "%s", note);
        }
    }
    if (dropped > 0)
        summary_note(summary, "Impossible samples were left out: %.0f.", dropped);
}

static void add_node_state(Summary *summary, const Digest *main)
{
    g_autoptr(GList) names = facts_named(main, "node.");
    if (digest_fact(main, FACT_STEP_MODULES))
        names = g_list_append(names, (char *)FACT_STEP_MODULES);
    for (const GList *name = names; name; name = name->next) {
        const Fact fact = {summary_keep(summary, strchr(name->data, '.') + 1),
                           summary_keep(summary, digest_fact(main, name->data))};
        g_array_append_val(summary->node_state, fact);
    }
}

/* The mean of a metric in the job's main step on a node; NAN if it was not counted there. */
static double mean_on(const Course *course, const Host *node, Metric metric, Origin worst)
{
    for (guint i = 0; i < node->digests->len; i++) {
        const Digest *digest = node->digests->pdata[i];
        const Series *series = digest_find(digest, metric);
        if (series && series->origin <= worst && strcmp(digest->step, course->main->step) == 0)
            return digest_mean(digest, series) / digest->step_cores.cores->len;
    }
    return NAN;
}

/* Tasks that wait for each other all have one flop rate. The slow node shows in needing more useful
 * time for it. */
static double node_speed(const Course *course, const Host *node)
{
    const double flops = mean_on(course, node, METRIC_FLOP_RATE, ORIGIN_COUNTER);
    const double useful = mean_on(course, node, METRIC_TIME_USEFUL, ORIGIN_SAMPLED);
    if (isnan(flops))
        return mean_on(course, node, METRIC_TIME_MPI, ORIGIN_SAMPLED) > 0 ? 1 / useful : NAN;
    return isnan(useful) ? flops : flops / useful;
}

static void compare_nodes(const Analysis *analysis, const Course *course)
{
    Summary *summary = analysis->summary;
    g_autoptr(GArray) speeds = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint n = 0; n < course->nodes->len; n++) {
        const Host *node = course->nodes->pdata[n];
        const NodeSpeed speed = {summary_keep(summary, node->first->node),
                                 node_speed(course, node)};
        if (isfinite(speed.speed)) {
            g_array_append_val(summary->node_speeds, speed);
            g_array_append_val(speeds, speed.speed);
        }
    }
    const double usual = median_of((double *)(void *)speeds->data, speeds->len);
    if (speeds->len < LEAST_PEERS || !(usual > 0))
        g_array_set_size(summary->node_speeds, 0);
    Names slow = {0};
    for (guint n = 0; n < summary->node_speeds->len; n++) {
        NodeSpeed *node = &g_array_index(summary->node_speeds, NodeSpeed, n);
        node->speed /= usual;
        if (node->speed < threshold(analysis->thresholds, "verdict.outlier"))
            names_add(&slow,
                      summary_printf(summary, "%s (%s)", node->name, percent(node->speed).text));
    }
    if (slow.count > 0)
        summary_note(summary,
                     "These nodes fall behind the pace of the others, by being slower or by having "
                     "other work to do: %s.",
                     names_text(summary, &slow));
}

void notes_add(const Analysis *analysis, const Course *course)
{
    Summary *summary = analysis->summary;
    note_unmeasured(summary, course);
    note_partial_metrics(summary, course);
    note_channels(summary, course->main);
    compare_nodes(analysis, course);
    pass_on_notes(summary, course);
    add_node_state(summary, course->main);
}
