/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static void explain_pauses(const Case *c, Finding *finding)
{
    finding->confidence = CONFIDENCE_HIGH;
    finding->speedup = 1 / c->gpus.busy;
    finding->evidence =
        say(c, "The GPUs in use ran kernels for %s of the time.", percent(c->gpus.busy).text);
    finding->advice = "They wait for the host. Look at input, transfers, synchronization and work "
                      "left on the CPU; overlap them with kernels, or give each launch more work.";
}

/* The first cause that the figures show; it adds them to the evidence. */
static const char *find_cause(const Case *c, GString *evidence)
{
    const double *ceilings = c->part->gpu_ceilings;
    const double cache = fmax(value(c, METRIC_GPU_L1_BANDWIDTH) / ceilings[CEILING_L1],
                              value(c, METRIC_GPU_L2_BANDWIDTH) / ceilings[CEILING_L2]);
    const double low = limit(c, "gpu-underused.low_share");
    const struct {
        double share;
        bool stands_out;
        const char *name, *advice;
    } causes[] = {
        {during_kernels(c, METRIC_GPU_SM_ACTIVE), during_kernels(c, METRIC_GPU_SM_ACTIVE) < low,
         "The share of multiprocessors with work",
         "The kernels are too small for this GPU. Use larger grids or batches, or a MIG slice."},
        {value(c, METRIC_GPU_WARP_EFFICIENCY), value(c, METRIC_GPU_WARP_EFFICIENCY) < low,
         "Warp efficiency",
         "Threads of a warp take different branches. Sort the work so that neighbours do the "
         "same."},
        {cache, cache >= low, "Use of the busiest cache's bandwidth",
         "The caches hold the kernels up. Coalesce accesses, and reuse data in registers."},
        {during_kernels(c, METRIC_GPU_OCCUPANCY), during_kernels(c, METRIC_GPU_OCCUPANCY) < low,
         "Occupancy",
         "Too few warps are there to hide latency. Use fewer registers or less shared memory."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (causes[i].stands_out) {
            g_string_append_printf(evidence, " %s is %s.", causes[i].name,
                                   percent(causes[i].share).text);
            return causes[i].advice;
        }
    }
    return "Nsight Compute's warp states show what the kernels wait for: often scattered accesses "
           "or dependent instructions.";
}

/* From a count of their instructions alone. A tensor pipe
 * stands beside at most 32 FP32 lanes, and no instruction holds it for over 128 cycles. */
static bool tensor_cores_may_be_busy(const Case *c)
{
    const double pipe_cycles = c->part->gpu_ceilings[CEILING_FLOPS_SP] / (2 * 32);
    const double most_cycles = 128 * value(c, METRIC_GPU_TENSOR_RATE);
    return isnan(value(c, METRIC_GPU_TENSOR_ACTIVE)) && most_cycles > 0 &&
           !(most_cycles < limit(c, "gpu-compute.share") * pipe_cycles);
}

static bool explain_kernels(const Case *c, Finding *finding)
{
    const double memory = during_kernels(c, METRIC_GPU_MEMORY_PEAK_SHARE);
    const GpuPipe pipe = busiest_gpu_pipe(c);
    if (isnan(memory) || isnan(pipe.share) || tensor_cores_may_be_busy(c))
        return false;
    g_autoptr(GString) evidence = g_string_new(NULL);
    g_string_printf(evidence, "The kernels reach %s of the theoretical bandwidth and %s of %s.",
                    percent(memory).text, percent(pipe.share).text, pipe.name);
    finding->advice = find_cause(c, evidence);
    finding->evidence = say(c, "%s", evidence->str);
    finding->confidence = CONFIDENCE_MEDIUM;
    return true;
}

static bool detect(Case *c, Finding *finding)
{
    if (c->gpus.working == 0 || c->gpus_explained)
        return false;
    finding->weight = take_gpus(c);
    if (gpus_are_fed(c))
        return explain_kernels(c, finding);
    explain_pauses(c, finding);
    return true;
}

const Pattern gpu_underused_pattern = {
    {"gpu-underused", "The GPUs work, but well below what they can do.", KIND_BELOW_ROOF},
    JUDGE_PHASE,
    detect,
};
