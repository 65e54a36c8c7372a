/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/views.h"

#include "report/analysis/gpus.h"

enum {
    LEAST_BINS = 3,
    MAX_FUNCTIONS = 15,
};

static void add_timeline(const Analysis *analysis, const Course *course, Metric metric)
{
    const Figure *whole = &analysis->summary->whole->figures[metric];
    Timeline timeline = {.metric = metric, .origin = whole->origin};
    bool any = false;
    for (int bin = 0; bin < course->bins && !isnan(whole->value); bin++) {
        const Window window = {bin, bin + 1};
        Figure figure = figure_read(analysis->thresholds, course, metric, window);
        if (metric == METRIC_WAIT_SHARE) {
            figure = figure_read(analysis->thresholds, course, METRIC_TIME_WAITING, window);
            figure.value /=
                figure_read(analysis->thresholds, course, METRIC_TIME_SAMPLED, window).value;
        }
        timeline.values[bin] = isfinite(figure.value) ? (float)figure.value : NAN;
        any |= isfinite(figure.value);
    }
    if (any)
        g_array_append_val(analysis->summary->timelines, timeline);
}

static bool was_measured(const Host *node, double time)
{
    for (guint i = 0; i < node->digests->len; i++) {
        const Digest *digest = node->digests->pdata[i];
        if (!digest->complete && time > digest->start + digest->duration && time < digest->until)
            return false;
    }
    return true;
}

static double bin_middle(const Course *course, int bin)
{
    return course->start + course->span * (bin + 0.5) / course->bins;
}

static void add_node_rows(Summary *summary, const Course *course)
{
    const guint count = course->nodes->len, a_row = (count - 1) / HEATMAP_MAX_ROWS + 1;
    for (guint first = 0; first < count; first += a_row) {
        Host *const *nodes = (Host *const *)course->nodes->pdata + first;
        const guint in_row = MIN(a_row, count - first);
        HeatRow row = {.name = in_row == 1
                                   ? summary_keep(summary, nodes[0]->first->node)
                                   : summary_printf(summary, "%s to %s", nodes[0]->first->node,
                                                    nodes[in_row - 1]->first->node)};
        for (int bin = 0; bin < course->bins; bin++) {
            double busy = 0, cores = 0;
            for (guint n = 0; n < in_row; n++) {
                busy += nodes[n]->busy[bin];
                cores +=
                    was_measured(nodes[n], bin_middle(course, bin)) * nodes[n]->cores.cores->len;
            }
            row.values[bin] =
                cores > 0 ? (float)fmin(busy / cores / course->span * course->bins, 1) : NAN;
        }
        g_array_append_val(summary->heatmap, row);
    }
}

/* False if the node has no figures for its cores. */
static bool add_core_rows(Summary *summary, const Course *course, const Host *node)
{
    const guint first = summary->heatmap->len, count = node->cores.cores->len;
    g_array_set_size(summary->heatmap, first + count);
    HeatRow *rows = &g_array_index(summary->heatmap, HeatRow, first);
    for (int bin = 0; bin < course->bins; bin++) {
        g_autofree double *work = node_core_work(course, node, (Window){bin, bin + 1});
        if (!work)
            return false;
        const bool measured = was_measured(node, bin_middle(course, bin));
        for (guint c = 0; c < count; c++)
            rows[c].values[bin] =
                measured ? (float)fmin(work[c] / course->span * course->bins, 1) : NAN;
    }
    for (guint c = 0; c < count; c++) {
        const int id = g_array_index(node->cores.cores, Core, c).id;
        rows[c].name = course->nodes->len == 1
                           ? summary_printf(summary, "core %d", id)
                           : summary_printf(summary, "%s core %d", node->first->node, id);
    }
    return true;
}

static void add_heatmap(Summary *summary, const Course *course)
{
    if (isnan(part_value(summary->whole, METRIC_CPU_UTILIZATION)))
        return;
    bool by_core = course->cores <= HEATMAP_MAX_ROWS;
    for (guint n = 0; by_core && n < course->nodes->len; n++)
        by_core = add_core_rows(summary, course, course->nodes->pdata[n]);
    if (!by_core) {
        g_array_set_size(summary->heatmap, 0);
        add_node_rows(summary, course);
    }
}

static int compare_shares(const void *a, const void *b)
{
    const double x = ((const FunctionShare *)a)->share, y = ((const FunctionShare *)b)->share;
    return (x < y) - (x > y);
}

static void add_functions(Summary *summary, const Course *course)
{
    const double all = part_value(summary->whole, METRIC_TIME_SAMPLED) * summary->whole->elapsed;
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *shares = summary->functions;
    for (guint i = 0; all > 0 && i < course->digests->len; i++) {
        const GArray *functions = ((const Digest *)course->digests->pdata[i])->functions;
        for (guint f = 0; f < functions->len; f++) {
            const FunctionTime *function = &g_array_index(functions, FunctionTime, f);
            if (!g_hash_table_contains(places, function->name)) {
                g_hash_table_insert(places, (char *)function->name, GUINT_TO_POINTER(shares->len));
                g_array_append_vals(shares, &(FunctionShare){function->name, 0}, 1);
            }
            const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, function->name));
            g_array_index(shares, FunctionShare, place).share += function->seconds / all;
        }
    }
    g_array_sort(shares, compare_shares);
    g_array_set_size(shares, MIN(shares->len, MAX_FUNCTIONS));
    for (guint f = 0; f < shares->len; f++) {
        FunctionShare *function = &g_array_index(shares, FunctionShare, f);
        function->name = summary_keep(summary, function->name);
    }
}

static void add_cpu_lists(Summary *summary, GPtrArray *lists, const char *fact)
{
    g_auto(GStrv) tasks = g_strsplit(fact ? fact : "", ";", -1);
    for (char **task = tasks; *task; task++)
        g_ptr_array_add(lists, (char *)summary_keep(summary, *task));
}

static void add_placement(Summary *summary, const Digest *main)
{
    Placement *placement = &summary->placement;
    placement->node = summary_keep(summary, main->node);
    placement->step = summary_keep(summary, main->step);
    placement->decision = summary_keep(summary, digest_fact(main, FACT_BIND_DECISION));
    placement->allocated = summary_keep(summary, digest_fact(main, FACT_STEP_CPUS));
    g_array_append_vals(placement->cpus, main->record->cpus->data, main->record->cpus->len);
    add_cpu_lists(summary, placement->plan, digest_fact(main, FACT_BIND_PLAN));
    add_cpu_lists(summary, placement->seen, digest_fact(main, FACT_BIND_SEEN));
}

static void add_gpus(Summary *summary, const Course *course)
{
    g_autoptr(GArray) gpus = gpus_list(course, course_whole(course));
    for (guint i = 0; i < gpus->len; i++) {
        GpuUse gpu = g_array_index(gpus, GpuUse, i);
        gpu.node = summary_keep(summary, gpu.node);
        gpu.name = summary_keep(summary, gpu.name);
        g_array_append_val(summary->gpus, gpu);
    }
}

void views_add(const Analysis *analysis, const Course *course)
{
    Summary *summary = analysis->summary;
    add_functions(summary, course);
    add_gpus(summary, course);
    add_placement(summary, course->main);
    if (course->bins < LEAST_BINS)
        return;
    summary->bins = course->bins;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        add_timeline(analysis, course, metric);
    add_heatmap(summary, course);
}
