/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/summary.h"

const Metric GPU_FIGURES[GPU_FIGURE_COUNT] = {METRIC_GPU_UTILIZATION, METRIC_GPU_MEMORY_USED,
                                              METRIC_GPU_BANDWIDTH, METRIC_POWER_GPU};

GPtrArray *part_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)part_free);
}

Summary *summary_new(void)
{
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){
        .start = NAN,
        .span = NAN,
        .core_hours = NAN,
        .memory_limit = NAN,
        .time_limit = NAN,
        .whole = part_new("job"),
        .steps = part_array_new(),
        .regions = part_array_new(),
        .phases = part_array_new(),
        .members = part_array_new(),
        .timelines = g_array_new(FALSE, FALSE, sizeof(Timeline)),
        .heatmap = g_array_new(FALSE, FALSE, sizeof(HeatRow)),
        .functions = g_array_new(FALSE, FALSE, sizeof(FunctionShare)),
        .gpus = g_array_new(FALSE, FALSE, sizeof(GpuUse)),
        .placement.cpus = g_array_new(FALSE, FALSE, sizeof(Cpu)),
        .placement.plan = g_ptr_array_new(),
        .placement.seen = g_ptr_array_new(),
        .node_state = g_array_new(FALSE, FALSE, sizeof(Fact)),
        .node_speeds = g_array_new(FALSE, FALSE, sizeof(NodeSpeed)),
        .notes = g_ptr_array_new(),
        .strings = g_string_chunk_new(4096),
    };
    return summary;
}

void summary_free(Summary *summary)
{
    if (!summary)
        return;
    part_free(summary->whole);
    g_ptr_array_unref(summary->steps);
    g_ptr_array_unref(summary->regions);
    g_ptr_array_unref(summary->phases);
    g_ptr_array_unref(summary->members);
    g_array_unref(summary->timelines);
    g_array_unref(summary->heatmap);
    g_array_unref(summary->functions);
    g_array_unref(summary->gpus);
    g_array_unref(summary->placement.cpus);
    g_ptr_array_unref(summary->placement.plan);
    g_ptr_array_unref(summary->placement.seen);
    g_array_unref(summary->node_state);
    g_array_unref(summary->node_speeds);
    g_ptr_array_unref(summary->notes);
    g_string_chunk_free(summary->strings);
    g_free(summary);
}

const char *summary_keep(Summary *summary, const char *text)
{
    return text ? g_string_chunk_insert(summary->strings, text) : NULL;
}

const char *summary_printf(Summary *summary, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return summary_keep(summary, text);
}

void summary_note(Summary *summary, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(summary->notes, (char *)summary_keep(summary, text));
}

void summary_name_step(Summary *summary, const char *step)
{
    summary->id = summary_printf(summary, "%s.%s", summary->id, step);
    if (summary->alias)
        summary->alias = summary_printf(summary, "%s.%s", summary->alias, step);
}

bool state_is_open(const char *state)
{
    return state && g_ascii_strncasecmp(state, "running", strlen("running")) == 0;
}

bool summary_ended_well(const Summary *summary)
{
    return summary->state && g_ascii_strcasecmp(summary->state, "completed") == 0;
}

Part *part_new(const char *name)
{
    Part *part = g_new0(Part, 1);
    part->name = name;
    part->elapsed = NAN;
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        part->ceilings[kind] = part->gpu_ceilings[kind] = NAN;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        part->figures[metric].value = NAN;
    part->findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    return part;
}

void part_free(Part *part)
{
    if (!part)
        return;
    g_array_unref(part->findings);
    g_free(part);
}

const char *confidence_name(Confidence confidence)
{
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}
