/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which of the node's GPUs are the step's. */
#pragma once

#include "collector/gpu/device.h"
#include "collector/source.h"

enum {
    MAX_GPUS = 64 /* eight devices have 56 slices */
};

/* Slurm's list of the step's GPUs on this node, like "0,2"; or NULL. */
const char *gpus_granted(const Step *step);

/* Opens the step's devices or, outside Slurm, those that it might use. Returns how many, and sets
 * the reason if there were others that could not be opened. */
int gpus_open(const Step *step, const Nvml *nvml, Gpu gpus[MAX_GPUS], const char **reason);

typedef struct {
    int own, foreign;
    int remote; /* of the own ones: those that are bound to another socket than the device's */
} GpuUsers;

/* The processes that compute on the device now. None if the driver does not say. */
GpuUsers gpu_users(const Step *step, const Gpu *gpu);
