/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One GPU or MIG slice, read through NVML. Any of these calls may hang. */
#pragma once

#include "collector/gpu/nvml.h"
#include "common/metric.h"

#include <sched.h>

/* What a device did since it was last read. */
typedef struct {
    char uuid[NV_DEVICE_UUID_V2_BUFFER_SIZE];
    char model[NV_DEVICE_NAME_V2_BUFFER_SIZE];
    double seconds;
    double values[METRIC_COUNT];       /* or NAN */
    const char *missing[METRIC_COUNT]; /* one of the MISSING_ reasons; or NULL */
} GpuReading;

typedef struct {
    const Nvml *nvml;
    NvmlDevice handle;
    char uuid[NV_DEVICE_UUID_V2_BUFFER_SIZE];
    char model[NV_DEVICE_NAME_V2_BUFFER_SIZE];
    NvmlDevice parent; /* of a MIG slice; otherwise NULL */
    unsigned instance;
    cpu_set_t near_cpus; /* its socket's; empty if not known */
    double peak_bandwidth, fp32_lanes, fp64_lanes;

    double read_at;
    double joules;
    NvmlGpmSample samples[2]; /* the earlier first; NULL without GPM */
    unsigned earlier_code;    /* of taking the earlier one */
} Gpu;

/* Learns what does not change, and begins the first interval. Returns why it could not, or NULL. */
const char *gpu_open(Gpu *gpu, const Nvml *nvml, NvmlDevice handle);

/* More than 0.1 s must have passed since the last time. */
void gpu_read(Gpu *gpu, GpuReading *reading);

/* A reading without values, whose reason stands for all of them. */
void gpu_reading_clear(GpuReading *reading, const char *reason);
