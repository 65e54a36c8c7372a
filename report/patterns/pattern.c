/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

static double take(double *from, double wanted)
{
    const double got = CLAMP(wanted, 0, *from);
    *from -= got;
    return got;
}

double take_lost(Case *c, double share)
{
    const double waiting = take(&c->waiting, share);
    return waiting + take(&c->idle, share - waiting);
}

double take_useful(Case *c, double share)
{
    return take(&c->useful, share * c->all_useful);
}

double roofline_headroom(const Case *c)
{
    const double memory = value(c, METRIC_MEMORY_ROOF_SHARE);
    const double flops = value(c, METRIC_FLOP_ROOF_SHARE);
    return memory >= 0 && flops > 0 ? fmax(1 / fmax(memory, flops), 1) : NAN;
}

bool memory_is_saturated(const Case *c)
{
    return is_counted(c, METRIC_MEMORY_BANDWIDTH) &&
           value(c, METRIC_MEMORY_BANDWIDTH) / c->measured->roofs.allocated_memory >=
               limit(c, "memory-bandwidth.sure_roof_share");
}

bool works_on_one_core(const Case *c)
{
    const Balance *balance = &c->measured->balance;
    const double cores = c->all_useful * c->cores;
    if (!(cores >= limit(c, "serial.least_cores") && cores <= limit(c, "serial.most_cores")))
        return false;
    if (balance->top_share >= limit(c, "serial.top_share"))
        return true;
    /* One thread that moves between cores, or one short program after another. */
    return (balance->kind >= WORK_CORES || balance->top_work < cores / 2) &&
           !(value(c, METRIC_RUNQUEUE_WAIT) > cores / 2) &&
           !(value(c, METRIC_ACTIVE_THREADS) > limit(c, "serial.most_cores"));
}

bool gpus_are_fed(const Case *c)
{
    return c->gpus.busy >= limit(c, "gpu-underused.utilization");
}

double take_gpus(Case *c)
{
    if (c->gpus_explained)
        return 0;
    c->gpus_explained = true;
    return 1 - (double)c->gpus.idle / c->part->gpus;
}

double during_kernels(const Case *c, Metric share)
{
    const double utilization = c->part->kernels_only ? 1 : value(c, METRIC_GPU_UTILIZATION);
    return value(c, share) / utilization;
}

GpuPipe busiest_gpu_pipe(const Case *c)
{
    const GpuPipe pipes[] = {
        {during_kernels(c, METRIC_GPU_FP64_ACTIVE), "the FP64 pipes' peak"},
        {during_kernels(c, METRIC_GPU_FP32_ACTIVE), "the FP32 pipes' peak"},
        {during_kernels(c, METRIC_GPU_INTEGER_ACTIVE), "the integer pipes' peak"},
        {during_kernels(c, METRIC_GPU_TENSOR_ACTIVE), "the tensor cores' peak"},
        {c->part->kernels_only ? value(c, METRIC_GPU_FLOP_ROOF_SHARE) : NAN, "the peak flop rate"},
    };
    GpuPipe busiest = pipes[0];
    for (size_t i = 1; i < G_N_ELEMENTS(pipes); i++) {
        if (isnan(busiest.share) || pipes[i].share > busiest.share)
            busiest = pipes[i];
    }
    return busiest;
}
