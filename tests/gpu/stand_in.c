/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A libnvidia-ml whose devices are H100s, or A100s without GPM. The environment says what they do:
 *   GPUS         how many there are
 *   GPU_BUSY     a digit for each: 1 if it works
 *   GPM_<id>     that metric of GPM, for those that work; 10 is the DRAM's, 11 the FP64 pipes'
 *   GPU_AMPERE   set for A100s
 *   GPU_USERS    a file with the id of a process that computes on those that work
 *   GPU_FAR      set if no CPU of this machine is near them
 *   GPU_FAULT    "PATTERN CODE SECONDS": from then on, functions with such a name return the code,
 *                or hang (-1) or crash (-2)
 * The other variables that it reads are those that ask.c prints, to play a real driver back.
 * "MIG-slice" is a slice of the first. */
#if __has_include(<nvml.h>)
#include <fnmatch.h>
#include <nvml.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    SLICE = 8,
    SLICE_INSTANCE = 5,
    WATTS = 400
};

struct nvmlDevice_st {
    char unused;
};

struct nvmlGpmSample_st {
    double time;
    nvmlDevice_t device;
};

static struct nvmlDevice_st devices[SLICE + 1];
static double started;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double figure(const char *name, double otherwise)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : otherwise;
}

static unsigned setting(const char *name)
{
    return (unsigned)figure(name, 0);
}

static bool is_slice(nvmlDevice_t device)
{
    return device == &devices[SLICE];
}

static bool works(nvmlDevice_t device)
{
    const char *busy = getenv("GPU_BUSY");
    return busy && busy[is_slice(device) ? 0 : device - devices] == '1';
}

static nvmlReturn_t fault(const char *function)
{
    const char *text = getenv("GPU_FAULT");
    char pattern[64] = "", *rest;
    if (!text)
        return NVML_SUCCESS;
    memcpy(pattern, text, strcspn(text, " ") % sizeof pattern);
    const long code = strtol(text + strlen(pattern), &rest, 10);
    if (fnmatch(pattern, function, 0) != 0 || now() < started + strtod(rest, NULL))
        return NVML_SUCCESS;
    if (code < 0)
        raise(code == -1 ? SIGSTOP : SIGKILL);
    return code;
}

/* A function's body: it fails as it is told to, or if the condition does not hold. */
#define ANSWER_IF(condition, statement)                                                            \
    const nvmlReturn_t code = (condition) ? fault(__func__) : NVML_ERROR_NOT_SUPPORTED;            \
    if (code == NVML_SUCCESS)                                                                      \
        (statement);                                                                               \
    return code
#define ANSWER(statement) ANSWER_IF(true, statement)
#define WHOLE(statement) ANSWER_IF(!is_slice(device), statement)

nvmlReturn_t nvmlInit_v2(void)
{
    started = now();
    return fault(__func__);
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *deviceCount)
{
    ANSWER(*deviceCount = setting("GPUS"));
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device)
{
    if (index >= setting("GPUS"))
        return NVML_ERROR_INVALID_ARGUMENT;
    ANSWER(*device = &devices[index]);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device)
{
    if (strcmp(uuid, "MIG-slice") != 0)
        return NVML_ERROR_NOT_FOUND;
    ANSWER(*device = &devices[SLICE]);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned length)
{
    ANSWER(is_slice(device) ? snprintf(uuid, length, "MIG-slice")
                            : snprintf(uuid, length, "GPU-%td", device - devices));
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length)
{
    const char *model = setting("GPU_AMPERE") ? "NVIDIA A100-SXM4-40GB" : "NVIDIA H100 80GB HBM3";
    ANSWER(snprintf(name, length, "%s%s", getenv("GPU_NAME") ? getenv("GPU_NAME") : model,
                    is_slice(device) ? " MIG 1g.10gb" : ""));
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor)
{
    WHOLE((*major = setting("GPU_AMPERE") ? 8 : 9, *minor = 0));
}

nvmlReturn_t nvmlDeviceGetNumGpuCores(nvmlDevice_t device, unsigned *numCores)
{
    WHOLE(*numCores = figure("GPU_LANES", 132 * 128));
}

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned *busWidth)
{
    WHOLE(*busWidth = figure("GPU_BUS_WIDTH", 5120));
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *clock)
{
    WHOLE(*clock = type == NVML_CLOCK_MEM ? figure("GPU_MEMORY_CLOCK", 2619) : 1980);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *clock)
{
    WHOLE(*clock = type == NVML_CLOCK_SM ? figure("GPU_CLOCK", 1980) : 2619);
}

nvmlReturn_t nvmlDeviceGetCpuAffinityWithinScope(nvmlDevice_t device, unsigned cpuSetSize,
                                                 unsigned long *cpuSet, nvmlAffinityScope_t scope)
{
    memset(cpuSet, setting("GPU_FAR") ? 0 : 0xff, cpuSetSize * sizeof *cpuSet);
    ANSWER_IF(!is_slice(device) && scope == NVML_AFFINITY_SCOPE_SOCKET,
              cpuSet[cpuSetSize - 1] = ~0UL);
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t migDevice,
                                                          nvmlDevice_t *device)
{
    ANSWER_IF(is_slice(migDevice), *device = &devices[0]);
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned *id)
{
    if (!is_slice(device))
        return NVML_ERROR_INVALID_ARGUMENT;
    ANSWER(*id = SLICE_INSTANCE);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *infoCount,
                                                     nvmlProcessInfo_t *infos)
{
    const char *path = getenv("GPU_USERS");
    FILE *file = path && works(device) ? fopen(path, "r") : NULL;
    char line[32];
    const bool any = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    infos[0].pid = any ? strtoul(line, NULL, 10) : 0;
    ANSWER(*infoCount = any);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    WHOLE((*utilization = (nvmlUtilization_t){100 * works(device), 95 * works(device)}));
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    ANSWER(memory->used = works(device) ? 1ULL << 33 : 0);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *power)
{
    WHOLE(*power = 1000 * WATTS);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
    WHOLE(*energy = (unsigned long long)(1000 * WATTS * now()));
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *clocksThrottleReasons)
{
    WHOLE(*clocksThrottleReasons =
              works(device) ? nvmlClocksThrottleReasonSwPowerCap : nvmlClocksThrottleReasonGpuIdle);
}

nvmlReturn_t nvmlDeviceGetPcieThroughput(nvmlDevice_t device, nvmlPcieUtilCounter_t counter,
                                         unsigned *value)
{
    WHOLE(*value = counter == NVML_PCIE_UTIL_RX_BYTES ? 2048 : 1024);
}

nvmlReturn_t nvmlGpmQueryDeviceSupport(nvmlDevice_t device, nvmlGpmSupport_t *gpmSupport)
{
    ANSWER_IF(!is_slice(device) && gpmSupport->version == NVML_GPM_SUPPORT_VERSION,
              gpmSupport->isSupportedDevice = !setting("GPU_AMPERE"));
}

nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t *gpmSample)
{
    ANSWER(*gpmSample = calloc(1, sizeof **gpmSample));
}

nvmlReturn_t nvmlGpmSampleGet(nvmlDevice_t device, nvmlGpmSample_t gpmSample)
{
    WHOLE((*gpmSample = (struct nvmlGpmSample_st){now(), device}));
}

nvmlReturn_t nvmlGpmMigSampleGet(nvmlDevice_t device, unsigned gpuInstanceId,
                                 nvmlGpmSample_t gpmSample)
{
    ANSWER_IF(device == &devices[0] && gpuInstanceId == SLICE_INSTANCE,
              (*gpmSample = (struct nvmlGpmSample_st){now(), &devices[SLICE]}));
}

static double gpm_value(unsigned id)
{
    static const double usual[NVML_GPM_METRIC_MAX] = {
        [NVML_GPM_METRIC_GRAPHICS_UTIL] = 100,
        [NVML_GPM_METRIC_SM_UTIL] = 100,
        [NVML_GPM_METRIC_SM_OCCUPANCY] = 60,
        [NVML_GPM_METRIC_PCIE_RX_PER_SEC] = 2,
    };
    char name[32];
    snprintf(name, sizeof name, "GPM_%u", id);
    return figure(name, usual[id]);
}

/* Like the driver, it may write to all of the array that its own header declares. */
nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t *metricsGet)
{
    if (metricsGet->version != NVML_GPM_METRICS_GET_VERSION ||
        metricsGet->sample2->time - metricsGet->sample1->time <= 0.1)
        return NVML_ERROR_INVALID_ARGUMENT;
    for (unsigned i = 0; i < NVML_GPM_METRIC_MAX; i++) {
        nvmlGpmMetric_t *metric = &metricsGet->metrics[i];
        metric->nvmlReturn = fault("one-metric");
        metric->value = works(metricsGet->sample2->device) * gpm_value(metric->metricId);
    }
    return fault(__func__);
}
#endif
