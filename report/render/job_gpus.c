/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The GPUs of a job's page: their roofline, and each device. */
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/parts.h"
#include "report/render/roofline.h"
#include "report/render/table.h"
#include "report/render/wording.h"

#include <string.h>

enum {
    MAX_DEVICES = 256,
    MAX_KERNELS = 30,
    MAX_LABEL_WIDTH = 22,
};

/* From the multiprocessors outwards, so that a kernel's points run from left to right. */
static const struct {
    const char *name;
    Metric intensity;
    CeilingKind ceiling;
} levels[] = {
    {"L1", METRIC_GPU_L1_INTENSITY, CEILING_L1},
    {"L2", METRIC_GPU_L2_INTENSITY, CEILING_L2},
    {"Memory", METRIC_GPU_INTENSITY, CEILING_MEMORY},
};

enum {
    MEMORY = G_N_ELEMENTS(levels) - 1
};

static void add_points(GArray *points, GPtrArray *strings, const Part *part, const char *name)
{
    name += g_str_has_prefix(name, "void ") ? strlen("void ") : 0;
    g_autofree char *bare = g_strndup(name, MAX(strcspn(name, "<("), 1));
    char *label = text_shorten(bare, MAX_LABEL_WIDTH);
    g_ptr_array_add(strings, label);
    const guint first = points->len;
    for (size_t level = 0; level <= MEMORY; level++) {
        char *title = g_strdup_printf("%s, %s", label, levels[level].name);
        g_ptr_array_add(strings, title);
        const RooflinePoint point = {
            .intensity = part_value(part, levels[level].intensity),
            .flop_rate = part_value(part, METRIC_GPU_FLOP_RATE),
            .label = level == MEMORY ? label : NULL,
            .name = title,
            .class = series_class(MEMORY - level),
            .estimated = !part->kernels_only,
            .joined = points->len > first,
        };
        if (roofline_can_place(&point))
            g_array_append_val(points, point);
    }
}

static void draw(Node *section, const Part *part, const GArray *points)
{
    const double *ceilings = part->gpu_ceilings;
    const bool single =
        part_value(part, METRIC_GPU_FLOP_RATE_SP) > part_value(part, METRIC_GPU_FLOP_RATE) / 2;
    Roof roofs[] = {
        {"Memory", ceilings[CEILING_MEMORY], true, ROOF_MAIN, NULL},
        {"FP32", ceilings[CEILING_FLOPS_SP], false, single ? ROOF_MAIN : ROOF_MINOR, NULL},
        {"FP64", ceilings[CEILING_FLOPS_DP], false, single ? ROOF_MINOR : ROOF_MAIN, NULL},
        {NULL, NAN, true, ROOF_MINOR, NULL},
        {NULL, NAN, true, ROOF_MINOR, NULL},
    };
    Roof *cache = &roofs[G_N_ELEMENTS(roofs) - MEMORY];
    for (size_t level = 0; level < MEMORY && part->kernels_only; level++)
        cache[level] = (Roof){levels[level].name, ceilings[levels[level].ceiling], true, ROOF_MINOR,
                              series_class(MEMORY - level)};
    roofline_add(node_add(section, "div", NULL), roofs, G_N_ELEMENTS(roofs),
                 (const RooflinePoint *)points->data, points->len);
    Node *legend = node_add(section, "div", "legend");
    for (size_t level = 0; level <= MEMORY && part->kernels_only; level++)
        page_legend(legend, series_class(MEMORY - level), levels[level].name);
}

bool add_gpu_roofline_section(Node *parent, const Summary *summary)
{
    const Part *whole = summary->whole;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(RooflinePoint));
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) kernels = parts_choose(summary->regions, MAX_KERNELS);
    for (guint i = 0; whole->kernels_only && i < kernels->len; i++)
        add_points(points, strings, kernels->pdata[i], ((const Part *)kernels->pdata[i])->name);
    if (!whole->kernels_only)
        add_points(points, strings, whole, "This job");
    if (points->len == 0)
        return false;

    Node *section = page_section(parent, "Roofline: how close to the GPU's limits?", NULL);
    draw(section, whole, points);
    node_add_text(section, "p", "explain",
                  whole->kernels_only
                      ? "Each kernel has a point for each level of memory, under that level's "
                        "roof. The further apart they are, the more data the caches reuse. The "
                        "roofs on the chip are for the clock at which the kernels were profiled."
                      : "The flop rate is an upper estimate from the activity of the FP64 and FP32 "
                        "pipes. It leaves out the work of the tensor cores.");
    return true;
}

static void add_device_table(Node *section, const GArray *gpus)
{
    static const char *const headings[GPU_FIGURE_COUNT] = {
        [GPU_FIGURE_UTILIZATION] = "Time with work",
        [GPU_FIGURE_MEMORY] = "Memory in use",
        [GPU_FIGURE_BANDWIDTH] = "Memory bandwidth",
        [GPU_FIGURE_POWER] = "Power",
    };
    const TableColumn columns[] = {{.heading = "Node"}, {.heading = "Device"}};
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    for (int f = 0; f < GPU_FIGURE_COUNT; f++)
        table_add_column(table, (TableColumn){.heading = headings[f],
                                              .flags = COLUMN_NUMERIC | COLUMN_OPTIONAL});
    for (guint i = 0; i < MIN(gpus->len, MAX_DEVICES); i++) {
        const GpuUse *gpu = &g_array_index(gpus, GpuUse, i);
        table_add_text(table, gpu->node);
        table_add_text(table, gpu->name);
        for (int f = 0; f < GPU_FIGURE_COUNT; f++)
            table_add_number(table, gpu->values[f],
                             metric_text(GPU_FIGURES[f], gpu->values[f]).text);
    }
    table_write_html(table, section);
    if (gpus->len > MAX_DEVICES)
        node_add_printf(section, "p", "explain", "The XML and JSON summaries hold all %u.",
                        gpus->len);
}

static void add_kernel_table(Node *section, const GPtrArray *regions)
{
    static const Metric metrics[] = {METRIC_GPU_MEMORY_PEAK_SHARE, METRIC_GPU_MEMORY_ROOF_SHARE,
                                     METRIC_GPU_L1_INTENSITY,      METRIC_GPU_L2_INTENSITY,
                                     METRIC_GPU_INTENSITY,         METRIC_GPU_OCCUPANCY,
                                     METRIC_GPU_WARP_EFFICIENCY};
    g_autoptr(Table) table = table_new(&(TableColumn){.heading = "Kernel"}, 1);
    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
        table_add_column(table, (TableColumn){.heading = metric_label(metrics[m]),
                                              .flags = COLUMN_NUMERIC | COLUMN_OPTIONAL});
    g_autoptr(GPtrArray) kernels = parts_choose(regions, MAX_KERNELS);
    for (guint i = 0; i < kernels->len; i++) {
        table_add_part(table, kernels->pdata[i]);
        for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++)
            table_add_figure(table, kernels->pdata[i], metrics[m]);
    }
    table_write_html(table, section);
}

void add_gpu_section(Node *parent, const Summary *summary)
{
    static const Metric shares[] = {
        METRIC_GPU_MEMORY_PEAK_SHARE, METRIC_GPU_MEMORY_ROOF_SHARE, METRIC_GPU_SM_ACTIVE,
        METRIC_GPU_OCCUPANCY,         METRIC_GPU_FP64_ACTIVE,       METRIC_GPU_FP32_ACTIVE,
        METRIC_GPU_INTEGER_ACTIVE,    METRIC_GPU_TENSOR_ACTIVE,     METRIC_GPU_THROTTLED};
    const Part *whole = summary->whole;
    if (summary->gpus->len == 0 && !whole->kernels_only)
        return;
    const char *explanation =
        isnan(part_value(whole, METRIC_GPU_MEMORY_PEAK_SHARE))
            ? NULL
            : "No program reaches the theoretical bandwidth of a GPU's memory. The measured one is "
              "what a plain streaming kernel gets.";
    Node *section = page_section(parent, "The GPUs", explanation);
    Node *bars = node_add(section, "div", "bars gauges");
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        if (isfinite(part_value(whole, shares[i])))
            page_bar(bars, metric_label(shares[i]), part_value(whole, shares[i]),
                     figure_text(whole, shares[i]).text, "accent");
    }
    if (whole->kernels_only)
        add_kernel_table(section, summary->regions);
    else
        add_device_table(section, summary->gpus);
}
