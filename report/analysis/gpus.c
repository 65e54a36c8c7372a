/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/gpus.h"

#include "report/analysis/slices.h"

#include <string.h>

/* One device, as the steps on its node saw it one after the other. */
typedef struct {
    const char *name;
    double sums[GPU_FIGURE_COUNT], seconds[GPU_FIGURE_COUNT], until[GPU_FIGURE_COUNT];
} Tally;

static Tally *tally_of(GArray *tallies, const char *name)
{
    for (guint i = 0; i < tallies->len; i++) {
        if (strcmp(g_array_index(tallies, Tally, i).name, name) == 0)
            return &g_array_index(tallies, Tally, i);
    }
    g_array_append_vals(tallies, &(Tally){.name = name}, 1);
    return &g_array_index(tallies, Tally, tallies->len - 1);
}

static void tally_series(Tally *tally, int figure, const Digest *digest, const Series *series,
                         double from, double to)
{
    from = fmax(from, tally->until[figure]) - digest->start;
    to -= digest->start;
    for (int s = 0; s < digest->slices; s++) {
        const double overlap = MIN(to, digest->ends[s]) - MAX(from, slice_start(digest->ends, s));
        if (overlap > 0 && !isnan(series->values[s])) {
            tally->sums[figure] += series->values[s] * overlap;
            tally->seconds[figure] += overlap;
        }
    }
    tally->until[figure] = fmax(tally->until[figure], digest->until);
}

static void list_node(GArray *list, const Host *node, double from, double to)
{
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (guint d = 0; d < node->digests->len; d++) {
        const Digest *digest = node->digests->pdata[d];
        for (guint i = 0; i < digest->series->len; i++) {
            const Series *series = &g_array_index(digest->series, Series, i);
            for (int f = 0; series->device && f < GPU_FIGURE_COUNT; f++) {
                if (series->metric == GPU_FIGURES[f])
                    tally_series(tally_of(tallies, series->device), f, digest, series, from, to);
            }
        }
    }
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        GpuUse use = {.node = node->first->node, .name = tally->name};
        bool measured = false;
        for (int f = 0; f < GPU_FIGURE_COUNT; f++) {
            use.values[f] = tally->sums[f] / tally->seconds[f];
            measured |= tally->seconds[f] > 0;
        }
        if (measured)
            g_array_append_val(list, use);
    }
}

GArray *gpus_list(const Course *course, Window window)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(GpuUse));
    for (guint n = 0; n < course->nodes->len; n++)
        list_node(list, course->nodes->pdata[n], course_time(course, window.first),
                  course_time(course, window.end));
    return list;
}

/* Those that Slurm granted, whether or not they could be read. */
static int count_granted(const Course *course)
{
    const double most_a_node = 1024;
    int granted = 0;
    for (guint n = 0; n < course->nodes->len; n++) {
        const GPtrArray *digests = ((const Host *)course->nodes->pdata[n])->digests;
        double most = 0;
        for (guint d = 0; d < digests->len; d++)
            most = fmax(most, digest_number(digests->pdata[d], FACT_STEP_GPUS));
        granted += (int)fmin(most, most_a_node);
    }
    return granted;
}

/* NULL unless they are all of one type. */
static const Machine *common_type(const Course *course)
{
    const Machine *type = NULL;
    for (guint d = 0; d < course->digests->len; d++) {
        const Machine *own = ((const Digest *)course->digests->pdata[d])->gpu;
        if (own && type && own != type)
            return NULL;
        type = own ? own : type;
    }
    return type;
}

void gpus_measure(Part *part, const Course *course, Window window)
{
    g_autoptr(GArray) list = gpus_list(course, window);
    part->kernels_only = digest_number(course->main, FACT_STEP_KERNELS) == 1;
    part->gpus = part->kernels_only ? 1 : MAX((int)list->len, count_granted(course));
    part->gpu = part->gpus > 0 ? common_type(course) : NULL;
    if (!part->gpu)
        return;
    /* A profiler holds the clock down, and with it all that is on the chip. */
    const double clock = part_value(part, METRIC_GPU_CLOCK) / part->gpu->clock;
    const double pace = part->kernels_only && clock > 0 && isfinite(clock) ? clock : 1;
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        part->gpu_ceilings[kind] = machine_ceiling(part->gpu, kind, part->gpu->cores) *
                                   (list->len > 0 ? list->len : 1) *
                                   (kind == CEILING_MEMORY ? 1 : pace);
}

void gpus_stand_in(Part *part)
{
    part->machine = part->gpu;
    memcpy(part->ceilings, part->gpu_ceilings, sizeof part->ceilings);
    part->figures[METRIC_FLOP_RATE] = part->figures[METRIC_GPU_FLOP_RATE];
    part->figures[METRIC_FLOP_RATE_SP] = part->figures[METRIC_GPU_FLOP_RATE_SP];
    part->figures[METRIC_MEMORY_BANDWIDTH] = part->figures[METRIC_GPU_BANDWIDTH];
}
