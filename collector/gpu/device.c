/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/gpu/device.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static const double MEBIBYTE = 1 << 20;

static const struct {
    unsigned id;
    Metric metric;
    double factor;
} gpm_figures[] = {
    {NV_GPM_METRIC_GRAPHICS_UTIL, METRIC_GPU_UTILIZATION, 0.01},
    {NV_GPM_METRIC_SM_UTIL, METRIC_GPU_SM_ACTIVE, 0.01},
    {NV_GPM_METRIC_SM_OCCUPANCY, METRIC_GPU_OCCUPANCY, 0.01},
    {NV_GPM_METRIC_INTEGER_UTIL, METRIC_GPU_INTEGER_ACTIVE, 0.01},
    {NV_GPM_METRIC_ANY_TENSOR_UTIL, METRIC_GPU_TENSOR_ACTIVE, 0.01},
    {NV_GPM_METRIC_DRAM_BW_UTIL, METRIC_GPU_MEMORY_PEAK_SHARE, 0.01},
    {NV_GPM_METRIC_FP64_UTIL, METRIC_GPU_FP64_ACTIVE, 0.01},
    {NV_GPM_METRIC_FP32_UTIL, METRIC_GPU_FP32_ACTIVE, 0.01},
    {NV_GPM_METRIC_PCIE_TX_PER_SEC, METRIC_GPU_PCIE_OUT, MEBIBYTE},
    {NV_GPM_METRIC_PCIE_RX_PER_SEC, METRIC_GPU_PCIE_IN, MEBIBYTE},
};

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void gpu_reading_clear(GpuReading *reading, const char *reason)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        reading->values[metric] = NAN;
        reading->missing[metric] = NULL;
    }
    reading->missing[METRIC_GPU_UTILIZATION] = reason;
}

/* A figure that is already there stays. */
static void put(GpuReading *reading, Metric metric, const char *reason, double value)
{
    const double most = metric_info(metric)->unit[0] == '1' ? 1.01 : 1e18;
    if (!isnan(reading->values[metric]))
        return;
    if (!reason && !(value >= 0 && value <= most))
        reason = MISSING_IMPLAUSIBLE;
    reading->values[metric] = reason ? NAN : value;
    reading->missing[metric] = reason;
}

static double read_joules(const Gpu *gpu)
{
    unsigned long long millijoules;
    return nvml_call(gpu->nvml, energy, gpu->handle, &millijoules) ? NAN
                                                                   : (double)millijoules / 1e3;
}

static unsigned take_sample(const Gpu *gpu, NvmlGpmSample sample)
{
    return gpu->parent ? nvml_call(gpu->nvml, gpm_sample_mig, gpu->parent, gpu->instance, sample)
                       : nvml_call(gpu->nvml, gpm_sample, gpu->handle, sample);
}

static void open_gpm(Gpu *gpu)
{
    NvmlGpmSupport support = {.version = NV_GPM_SUPPORT_VERSION};
    NvmlGpmSample samples[2];
    if (nvml_call(gpu->nvml, gpm_support, gpu->parent ? gpu->parent : gpu->handle, &support) ||
        !support.supported || nvml_call(gpu->nvml, gpm_allocate, &samples[0]) ||
        nvml_call(gpu->nvml, gpm_allocate, &samples[1]))
        return;
    memcpy(gpu->samples, samples, sizeof samples);
    gpu->earlier_code = take_sample(gpu, samples[0]);
}

static void learn_peaks(Gpu *gpu)
{
    unsigned megahertz, bits, lanes;
    int major, minor;
    /* Two transfers a cycle. */
    if (!nvml_call(gpu->nvml, max_clock, gpu->handle, NV_CLOCK_MEM, &megahertz) &&
        !nvml_call(gpu->nvml, bus_width, gpu->handle, &bits))
        gpu->peak_bandwidth = 2e6 * megahertz * bits / 8;
    if (!nvml_call(gpu->nvml, lanes, gpu->handle, &lanes) &&
        !nvml_call(gpu->nvml, capability, gpu->handle, &major, &minor)) {
        const bool full_fp64 = major <= 10 && minor == 0;
        gpu->fp32_lanes = lanes;
        gpu->fp64_lanes = lanes / (full_fp64 ? 2.0 : 64.0);
    }
}

const char *gpu_open(Gpu *gpu, const Nvml *nvml, NvmlDevice handle)
{
    *gpu = (Gpu){.nvml = nvml, .handle = handle};
    gpu->peak_bandwidth = gpu->fp32_lanes = gpu->fp64_lanes = NAN;
    const unsigned code = nvml_call(nvml, uuid, handle, gpu->uuid, sizeof gpu->uuid);
    if (code)
        return nvml_reason(code);
    if (nvml_call(nvml, name, handle, gpu->model, sizeof gpu->model))
        gpu->model[0] = '\0';
    if (nvml_call(nvml, mig_instance, handle, &gpu->instance) ||
        nvml_call(nvml, mig_parent, handle, &gpu->parent))
        gpu->parent = NULL;
    if (nvml_call(nvml, near_cpus, gpu->parent ? gpu->parent : handle,
                  sizeof gpu->near_cpus / sizeof(long), (unsigned long *)&gpu->near_cpus,
                  NV_AFFINITY_SCOPE_SOCKET))
        CPU_ZERO(&gpu->near_cpus);
    /* NVIDIA does not say what a slice's shares are shares of, so they give no bytes or flops. */
    if (!gpu->parent)
        learn_peaks(gpu);
    open_gpm(gpu);
    gpu->joules = read_joules(gpu);
    gpu->read_at = now();
    return NULL;
}

static void read_gpm(Gpu *gpu, GpuReading *reading)
{
    static NvmlGpmRequest request;
    request.version = NV_GPM_METRICS_GET_VERSION;
    request.count = G_N_ELEMENTS(gpm_figures);
    request.earlier = gpu->samples[0];
    request.later = gpu->samples[1];
    for (unsigned i = 0; i < request.count; i++)
        request.metrics[i] = (NvmlGpmMetric){.id = gpm_figures[i].id, .value = NAN};

    const unsigned taken = request.later ? take_sample(gpu, request.later) : NV_ERROR_NOT_SUPPORTED;
    unsigned code = taken ? taken : gpu->earlier_code;
    if (!code)
        code = nvml_call(gpu->nvml, gpm_metrics, &request);
    for (size_t i = 0; i < G_N_ELEMENTS(gpm_figures); i++)
        put(reading, gpm_figures[i].metric, nvml_reason(code ? code : request.metrics[i].code),
            request.metrics[i].value * gpm_figures[i].factor);
    gpu->samples[0] = request.later;
    gpu->samples[1] = request.earlier;
    gpu->earlier_code = taken;
}

static void read_activity(const Gpu *gpu, GpuReading *reading)
{
    NvmlUtilization percent = {0};
    const char *reason = nvml_reason(nvml_call(gpu->nvml, utilization, gpu->handle, &percent));
    put(reading, METRIC_GPU_UTILIZATION, reason, percent.gpu / 100.0);
    put(reading, METRIC_GPU_MEMORY_BUSY, reason, percent.memory / 100.0);

    NvmlMemory memory = {.version = NV_MEMORY_VERSION};
    reason = nvml_reason(nvml_call(gpu->nvml, memory, gpu->handle, &memory));
    put(reading, METRIC_GPU_MEMORY_USED, reason, (double)memory.used);

    unsigned megahertz = 0;
    reason = nvml_reason(nvml_call(gpu->nvml, clock, gpu->handle, NV_CLOCK_SM, &megahertz));
    put(reading, METRIC_GPU_CLOCK, reason, 1e6 * megahertz);

    unsigned long long causes = 0;
    reason = nvml_reason(nvml_call(gpu->nvml, throttling, gpu->handle, &causes));
    put(reading, METRIC_GPU_THROTTLED, reason, (causes & NV_SLOWED_BY_POWER_OR_HEAT) != 0);
}

/* The call watches the link for 20 ms, so it is made only where GPM has no figure. */
static void read_pcie(const Gpu *gpu, GpuReading *reading, Metric metric, unsigned direction)
{
    unsigned kilobytes = 0;
    if (!isnan(reading->values[metric]))
        return;
    const unsigned code = nvml_call(gpu->nvml, pcie, gpu->handle, direction, &kilobytes);
    put(reading, metric, nvml_reason(code), 1024.0 * kilobytes);
}

/* The energy counter misses nothing between two readings, but starts again with the driver. */
static void read_power(Gpu *gpu, GpuReading *reading, double joules)
{
    unsigned milliwatts = 0;
    if (joules >= gpu->joules) {
        put(reading, METRIC_POWER_GPU, NULL, (joules - gpu->joules) / reading->seconds);
    } else {
        const unsigned code = nvml_call(gpu->nvml, power, gpu->handle, &milliwatts);
        put(reading, METRIC_POWER_GPU, nvml_reason(code), milliwatts / 1e3);
    }
    gpu->joules = joules;
}

static void put_from_share(GpuReading *reading, Metric metric, Metric share, double value)
{
    const char *reason = reading->missing[share] ? reading->missing[share] : MISSING_UNSUPPORTED;
    put(reading, metric, isnan(value) ? reason : NULL, value);
}

/* The flops are as if each active cycle were a multiply-add in all lanes. */
static void estimate_rates(const Gpu *gpu, GpuReading *reading)
{
    const double *values = reading->values;
    const double a_lane = 2 * values[METRIC_GPU_CLOCK];
    const double singles = values[METRIC_GPU_FP32_ACTIVE] * gpu->fp32_lanes * a_lane;
    const double doubles = values[METRIC_GPU_FP64_ACTIVE] * gpu->fp64_lanes * a_lane;
    put_from_share(reading, METRIC_GPU_FLOP_RATE, METRIC_GPU_FP64_ACTIVE, singles + doubles);
    put_from_share(reading, METRIC_GPU_FLOP_RATE_SP, METRIC_GPU_FP32_ACTIVE, singles);
    put_from_share(reading, METRIC_GPU_BANDWIDTH, METRIC_GPU_MEMORY_PEAK_SHARE,
                   values[METRIC_GPU_MEMORY_PEAK_SHARE] * gpu->peak_bandwidth);
}

void gpu_read(Gpu *gpu, GpuReading *reading)
{
    gpu_reading_clear(reading, NULL);
    g_strlcpy(reading->uuid, gpu->uuid, sizeof reading->uuid);
    g_strlcpy(reading->model, gpu->model, sizeof reading->model);
    const double joules = read_joules(gpu), time = now();
    reading->seconds = time - gpu->read_at;
    gpu->read_at = time;

    read_gpm(gpu, reading);
    read_activity(gpu, reading);
    estimate_rates(gpu, reading);
    if (gpu->parent) {
        /* All slices have one power supply and one link. */
        reading->values[METRIC_GPU_PCIE_IN] = reading->values[METRIC_GPU_PCIE_OUT] = NAN;
        reading->missing[METRIC_POWER_GPU] = MISSING_SHARED;
        return;
    }
    read_pcie(gpu, reading, METRIC_GPU_PCIE_IN, NV_PCIE_UTIL_RX_BYTES);
    read_pcie(gpu, reading, METRIC_GPU_PCIE_OUT, NV_PCIE_UTIL_TX_BYTES);
    read_power(gpu, reading, joules);
}
