/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/gpus.h"
#include "report/patterns/pattern.h"

enum {
    MAX_NAMED = 4
};

static bool is_idle(const Case *c, const GpuUse *gpu)
{
    return gpu->values[GPU_FIGURE_UTILIZATION] < limit(c, "gpu-idle.utilization");
}

GpuActivity gpu_activity(const Case *c, Window window)
{
    GpuActivity activity = {0};
    if (c->part->kernels_only)
        return (GpuActivity){.working = 1, .busy = 1};
    if (c->part->gpus == 0)
        return activity;
    g_autoptr(GArray) gpus = gpus_list(c->course, window);
    for (guint i = 0; i < gpus->len; i++) {
        const GpuUse *gpu = &g_array_index(gpus, GpuUse, i);
        const double utilization = gpu->values[GPU_FIGURE_UTILIZATION];
        if (is_idle(c, gpu)) {
            activity.idle++;
        } else if (!isnan(utilization)) {
            activity.working++;
            activity.busy += (fmin(utilization, 1) - activity.busy) / activity.working;
        }
    }
    return activity;
}

static const char *name_idle(const Case *c)
{
    g_autoptr(GArray) gpus = gpus_list(c->course, c->measured->window);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0, named = 0; i < gpus->len && named < MAX_NAMED; i++) {
        const GpuUse *gpu = &g_array_index(gpus, GpuUse, i);
        if (is_idle(c, gpu))
            g_string_append_printf(names, "%s%.12s on %s", named++ ? ", " : "", gpu->name,
                                   gpu->node);
    }
    return say(c, "%s%s", names->str, c->gpus.idle > MAX_NAMED ? " and more" : "");
}

static void advise(const Case *c, Finding *finding)
{
    const GpuActivity overall = gpu_activity(c, course_whole(c->course));
    const int needed = c->part->gpus - overall.idle, nodes = c->part->nodes;
    if (overall.idle == 0) {
        finding->advice = "The GPUs wait while the job does something else. Move that part into a "
                          "job of its own without GPUs, or overlap it with their work.";
    } else if (needed <= 0) {
        finding->advice = "Check that the program was built for GPUs and finds them. If it needs "
                          "none, submit it without.";
    } else {
        finding->advice = "Give each task a GPU of its own with --gpus-per-task=1, or ask for "
                          "only as many as the program uses.";
        finding->paste = say(c, "--gpus-per-node=%d", (needed + nodes - 1) / nodes);
    }
}

static bool detect(Case *c, Finding *finding)
{
    if (c->gpus.idle == 0)
        return false;
    finding->weight = (double)c->gpus.idle / c->part->gpus;
    finding->confidence = CONFIDENCE_HIGH;
    finding->evidence =
        say(c, "%d of %d GPUs ran kernels for under %s of the time: %s.", c->gpus.idle,
            c->part->gpus, percent(limit(c, "gpu-idle.utilization")).text, name_idle(c));
    advise(c, finding);
    return true;
}

const Pattern gpu_idle_pattern = {
    {"gpu-idle", "The job leaves GPUs unused.", KIND_ALLOCATION},
    JUDGE_PHASE,
    detect,
};
