/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compiles only if collector/gpu/nvml.h and nvml.def agree with NVIDIA's header. */
#include "collector/gpu/nvml.h"

#if __has_include(<nvml.h>)
#include <nvml.h>
#include <stddef.h>

#define SAME(name) _Static_assert((int)NV_##name == (int)NVML_##name, #name)
SAME(SUCCESS);
SAME(ERROR_NOT_SUPPORTED);
SAME(ERROR_NO_PERMISSION);
SAME(ERROR_NOT_FOUND);
SAME(ERROR_DRIVER_NOT_LOADED);
SAME(ERROR_FUNCTION_NOT_FOUND);
SAME(ERROR_IN_USE);
SAME(CLOCK_SM);
SAME(CLOCK_MEM);
SAME(PCIE_UTIL_TX_BYTES);
SAME(PCIE_UTIL_RX_BYTES);
SAME(AFFINITY_SCOPE_SOCKET);
SAME(DEVICE_UUID_V2_BUFFER_SIZE);
SAME(DEVICE_NAME_V2_BUFFER_SIZE);
SAME(GPM_METRIC_GRAPHICS_UTIL);
SAME(GPM_METRIC_SM_UTIL);
SAME(GPM_METRIC_SM_OCCUPANCY);
SAME(GPM_METRIC_INTEGER_UTIL);
SAME(GPM_METRIC_ANY_TENSOR_UTIL);
SAME(GPM_METRIC_DRAM_BW_UTIL);
SAME(GPM_METRIC_FP64_UTIL);
SAME(GPM_METRIC_FP32_UTIL);
SAME(GPM_METRIC_PCIE_TX_PER_SEC);
SAME(GPM_METRIC_PCIE_RX_PER_SEC);
SAME(GPM_METRICS_GET_VERSION);
SAME(GPM_SUPPORT_VERSION);
_Static_assert(NV_MEMORY_VERSION == nvmlMemory_v2, "the version of the memory figures");
_Static_assert((int)NV_GPM_ROOM >= (int)NVML_GPM_METRIC_MAX, "room in a request");
_Static_assert(NV_SLOWED_BY_POWER_OR_HEAT ==
                   (nvmlClocksThrottleReasonSwPowerCap | nvmlClocksThrottleReasonHwSlowdown |
                    nvmlClocksThrottleReasonSwThermalSlowdown |
                    nvmlClocksThrottleReasonHwThermalSlowdown |
                    nvmlClocksThrottleReasonHwPowerBrakeSlowdown),
               "throttling");

#define MEMBER(ours, member, theirs, name)                                                         \
    _Static_assert(offsetof(ours, member) == offsetof(theirs, name) &&                             \
                       sizeof((ours){0}.member) == sizeof((theirs){0}.name),                       \
                   #name)
MEMBER(NvmlUtilization, gpu, nvmlUtilization_t, gpu);
MEMBER(NvmlUtilization, memory, nvmlUtilization_t, memory);
MEMBER(NvmlMemory, version, nvmlMemory_v2_t, version);
MEMBER(NvmlMemory, used, nvmlMemory_v2_t, used);
MEMBER(NvmlProcess, pid, nvmlProcessInfo_t, pid);
MEMBER(NvmlProcess, compute_instance, nvmlProcessInfo_t, computeInstanceId);
MEMBER(NvmlGpmSupport, version, nvmlGpmSupport_t, version);
MEMBER(NvmlGpmSupport, supported, nvmlGpmSupport_t, isSupportedDevice);
MEMBER(NvmlGpmMetric, id, nvmlGpmMetric_t, metricId);
MEMBER(NvmlGpmMetric, code, nvmlGpmMetric_t, nvmlReturn);
MEMBER(NvmlGpmMetric, value, nvmlGpmMetric_t, value);
MEMBER(NvmlGpmRequest, version, nvmlGpmMetricsGet_t, version);
MEMBER(NvmlGpmRequest, count, nvmlGpmMetricsGet_t, numMetrics);
MEMBER(NvmlGpmRequest, earlier, nvmlGpmMetricsGet_t, sample1);
MEMBER(NvmlGpmRequest, later, nvmlGpmMetricsGet_t, sample2);
MEMBER(NvmlGpmRequest, metrics[0], nvmlGpmMetricsGet_t, metrics[0]);
_Static_assert(sizeof(NvmlProcess) == sizeof(nvmlProcessInfo_t), "an array of processes");

/* With the structures shown to be alike, the prototypes must be the same. */
#define NvmlUtilization nvmlUtilization_t
#define NvmlMemory nvmlMemory_v2_t
#define NvmlProcess nvmlProcessInfo_t
#define NvmlGpmSupport nvmlGpmSupport_t
#define NvmlGpmRequest nvmlGpmMetricsGet_t
#define CALL(member, name, ...)                                                                    \
    _Static_assert(__builtin_types_compatible_p(typeof(name), unsigned(__VA_ARGS__)), #name);
#include "collector/gpu/nvml.def"
#endif
