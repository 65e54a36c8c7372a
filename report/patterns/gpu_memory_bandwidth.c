/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double of_measured = during_kernels(c, METRIC_GPU_MEMORY_ROOF_SHARE);
    const double of_theory = during_kernels(c, METRIC_GPU_MEMORY_PEAK_SHARE);
    const double share =
        isnan(of_measured) ? of_theory / limit(c, "gpu-memory-bandwidth.attainable") : of_measured;
    if (!gpus_are_fed(c) || !(share >= limit(c, "gpu-memory-bandwidth.roof_share")))
        return false;
    finding->weight = take_gpus(c);
    finding->confidence = share >= limit(c, "gpu-memory-bandwidth.sure_roof_share")
                              ? CONFIDENCE_HIGH
                              : CONFIDENCE_MEDIUM;
    const char *measured = isnan(of_measured)
                               ? ""
                               : say(c, ", and %s of the measured peak", percent(of_measured).text);
    finding->evidence = say(c, "The kernels reach %s of the GPU memory's theoretical bandwidth%s.",
                            percent(of_theory).text, measured);
    finding->advice = "The job uses the hardware well. It gets faster only by moving fewer bytes: "
                      "fuse kernels, keep data in shared memory, or use a lower precision.";
    return true;
}

const Pattern gpu_memory_bandwidth_pattern = {
    {"gpu-memory-bandwidth", "The GPUs run as fast as their memory can feed them.", KIND_LIMIT},
    JUDGE_PHASE,
    detect,
};
