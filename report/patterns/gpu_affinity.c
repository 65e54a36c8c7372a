/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static bool detect(Case *c, Finding *finding)
{
    const double remote = value(c, METRIC_GPU_REMOTE);
    if (!(remote >= limit(c, "bad-affinity.remote_gpus")) || c->gpus.working == 0)
        return false;
    /* Only launches and transfers get slower, and they cost only while the GPU waits. */
    finding->weight = remote * (1 - c->gpus.busy) * limit(c, "bad-affinity.remote_gpu_cost");
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence = say(c,
                            "For %s of their time in use, the GPUs were driven from cores of "
                            "another socket.",
                            percent(remote).text);
    finding->advice = "Launches and transfers then cross the link between the sockets. Ask for "
                      "cores near the GPUs, and give each task the nearest one.";
    finding->paste = "--gres-flags=enforce-binding --gpu-bind=closest";
    return true;
}

const Pattern gpu_affinity_pattern = {
    {"bad-affinity", "Tasks run on cores that are far from their GPU.", KIND_PARALLEL},
    JUDGE_JOB,
    detect,
};
