/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const GpuPipe pipe = busiest_gpu_pipe(c);
    if (!gpus_are_fed(c) || !(pipe.share >= limit(c, "gpu-compute.share")))
        return false;
    finding->weight = take_gpus(c);
    finding->confidence =
        pipe.share >= limit(c, "gpu-compute.sure_share") ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->evidence = say(c, "The kernels reach %s of %s.", percent(pipe.share).text, pipe.name);
    finding->advice =
        pipe.share == during_kernels(c, METRIC_GPU_INTEGER_ACTIVE)
            ? "If this is arithmetic on indices, use 32 bits and move divisions out of the loops. "
              "Otherwise the job gets faster only with more GPUs or fewer operations."
            : "The job uses the hardware well. It gets faster only with more GPUs, with a lower "
              "precision, or with an algorithm that needs fewer operations.";
    return true;
}

const Pattern gpu_compute_pattern = {
    {"gpu-compute", "The GPUs compute about as fast as they can.", KIND_LIMIT},
    JUDGE_PHASE,
    detect,
};
