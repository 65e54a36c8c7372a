/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The part of NVIDIA's management library that nperf calls, so that building needs none of it.
 * tests/gpu/declarations.c compares all of this with NVIDIA's header. */
#pragma once

#include <stdbool.h>

enum {
    NV_SUCCESS = 0,
    NV_ERROR_NOT_SUPPORTED = 3,
    NV_ERROR_NO_PERMISSION = 4,
    NV_ERROR_NOT_FOUND = 6,
    NV_ERROR_DRIVER_NOT_LOADED = 9,
    NV_ERROR_FUNCTION_NOT_FOUND = 13,
    NV_ERROR_IN_USE = 19,

    NV_CLOCK_SM = 1,
    NV_CLOCK_MEM = 2,
    NV_PCIE_UTIL_TX_BYTES = 0,
    NV_PCIE_UTIL_RX_BYTES = 1,
    NV_AFFINITY_SCOPE_SOCKET = 1,
    NV_DEVICE_UUID_V2_BUFFER_SIZE = 96,
    NV_DEVICE_NAME_V2_BUFFER_SIZE = 96,
    NV_SLOWED_BY_POWER_OR_HEAT = 0x4 | 0x8 | 0x20 | 0x40 | 0x80,

    NV_GPM_METRIC_GRAPHICS_UTIL = 1,
    NV_GPM_METRIC_SM_UTIL = 2,
    NV_GPM_METRIC_SM_OCCUPANCY = 3,
    NV_GPM_METRIC_INTEGER_UTIL = 4,
    NV_GPM_METRIC_ANY_TENSOR_UTIL = 5,
    NV_GPM_METRIC_DRAM_BW_UTIL = 10,
    NV_GPM_METRIC_FP64_UTIL = 11,
    NV_GPM_METRIC_FP32_UTIL = 12,
    NV_GPM_METRIC_PCIE_TX_PER_SEC = 20,
    NV_GPM_METRIC_PCIE_RX_PER_SEC = 21,
    NV_GPM_METRICS_GET_VERSION = 1,
    NV_GPM_SUPPORT_VERSION = 1,

    /* The request's array grows from release to release (98, 333) while its version stays 1. */
    NV_GPM_ROOM = 2048,
};

typedef struct nvmlDevice_st *NvmlDevice;
typedef struct nvmlGpmSample_st *NvmlGpmSample;

typedef struct {
    unsigned gpu, memory; /* percent of the time */
} NvmlUtilization;

typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} NvmlMemory;

#define NV_MEMORY_VERSION ((unsigned)sizeof(NvmlMemory) | 2U << 24)

typedef struct {
    unsigned pid;
    unsigned long long memory;
    unsigned gpu_instance, compute_instance;
} NvmlProcess;

typedef struct {
    unsigned version, supported;
} NvmlGpmSupport;

typedef struct {
    unsigned id, code;
    double value;
    char *names[3];
} NvmlGpmMetric;

typedef struct {
    unsigned version, count;
    NvmlGpmSample earlier, later;
    NvmlGpmMetric metrics[NV_GPM_ROOM];
} NvmlGpmRequest;

/* A member is NULL where the driver is too old to have it. */
typedef struct {
#define CALL(member, name, ...) unsigned (*member)(__VA_ARGS__);
#include "collector/gpu/nvml.def"
#undef CALL
} Nvml;

#define nvml_call(nvml, member, ...)                                                               \
    ((nvml)->member ? (nvml)->member(__VA_ARGS__) : NV_ERROR_FUNCTION_NOT_FOUND)

/* From the loader's usual path. It calls nothing in the driver. False if there is no library. */
bool nvml_load(Nvml *nvml);

/* One of the MISSING_ reasons; NULL for NV_SUCCESS. */
const char *nvml_reason(unsigned code);
