/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Prints what the driver says of the first GPU during two seconds, as the variables with which
 * stand_in.c says it again. A tab stands before each. */
#include "collector/gpu/nvml.h"

#include <err.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LAST_PIPE_METRIC = 13
};

static Nvml nvml;

#define MUST(member, ...)                                                                          \
    if (nvml_call(&nvml, member, __VA_ARGS__))                                                     \
    errx(1, "the driver does not answer to " #member)

static void print_device(NvmlDevice device)
{
    char name[NV_DEVICE_NAME_V2_BUFFER_SIZE];
    unsigned lanes, bits, memory_clock, clock;
    MUST(name, device, name, sizeof name);
    MUST(lanes, device, &lanes);
    MUST(bus_width, device, &bits);
    MUST(max_clock, device, NV_CLOCK_MEM, &memory_clock);
    MUST(clock, device, NV_CLOCK_SM, &clock);
    printf("\tGPU_NAME=%s\tGPU_LANES=%u\tGPU_BUS_WIDTH=%u\tGPU_MEMORY_CLOCK=%u\tGPU_CLOCK=%u", name,
           lanes, bits, memory_clock, clock);
}

static void print_activity(NvmlDevice device)
{
    static NvmlGpmRequest request = {.version = NV_GPM_METRICS_GET_VERSION};
    for (unsigned id = 1; id <= LAST_PIPE_METRIC; id++)
        request.metrics[request.count++].id = id;
    MUST(gpm_allocate, &request.earlier);
    MUST(gpm_allocate, &request.later);
    MUST(gpm_sample, device, request.earlier);
    sleep(2);
    MUST(gpm_sample, device, request.later);
    MUST(gpm_metrics, &request);
    for (unsigned i = 0; i < request.count; i++) {
        if (request.metrics[i].code == NV_SUCCESS)
            printf("\tGPM_%u=%.2f", request.metrics[i].id, request.metrics[i].value);
    }
}

int main(void)
{
    NvmlDevice device;
    if (!nvml_load(&nvml) || nvml.init())
        errx(1, "there is no NVIDIA driver");
    MUST(by_index, 0, &device);
    print_activity(device);
    print_device(device);
    puts("");
    return 0;
}
