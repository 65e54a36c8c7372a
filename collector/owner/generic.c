/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Counts the kernel's generic perf events, which need no knowledge of the CPU. */
#include "collector/owner/backend.h"
#include "common/descriptor.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>

typedef struct {
    uint64_t count, enabled, running;
} Totals;

typedef struct {
    int fd;
    Totals at_start, at_stop;
} Probe;

static GArray *probes; /* Probe: CPU after CPU */
static int counter_count;

static int open_event(const char *name, pid_t pid, int cpu)
{
    static const char *const names[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = "cycles",
        [PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
        [PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
        [PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
    };
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof attributes,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    while (strcmp(names[attributes.config], name) != 0)
        if (++attributes.config == G_N_ELEMENTS(names))
            return -1;
    return (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool generic_open(const cpu_set_t *cpus, const Group *groups, int count G_GNUC_UNUSED)
{
    probes = g_array_new(false, false, sizeof(Probe));
    counter_count = (int)groups->count;
    FOR_EACH_CPU(cpu, cpus)
    {
        for (int i = 0; i < counter_count; i++) {
            const Probe probe = {.fd = open_event(groups->counters[i].event->name, -1, cpu)};
            g_array_append_val(probes, probe);
        }
    }
    return true;
}

static bool generic_select(int group G_GNUC_UNUSED)
{
    return true;
}

static bool read_probes(bool at_start)
{
    for (guint i = 0; i < probes->len; i++) {
        Probe *probe = &g_array_index(probes, Probe, i);
        Totals *totals = at_start ? &probe->at_start : &probe->at_stop;
        if (probe->fd >= 0 && read(probe->fd, totals, sizeof *totals) != sizeof *totals)
            return false;
    }
    return true;
}

static bool generic_start(void)
{
    return read_probes(true);
}

static bool generic_stop(void)
{
    return read_probes(false);
}

/* The kernel may have shared the counter with others for a part of the time. */
static double generic_count(int counter, int rank)
{
    const Probe *probe = &g_array_index(probes, Probe, rank * counter_count + counter);
    const double running = (double)(probe->at_stop.running - probe->at_start.running);
    const double enabled = (double)(probe->at_stop.enabled - probe->at_start.enabled);
    const double count = (double)(probe->at_stop.count - probe->at_start.count);
    return running > 0 ? count * enabled / running : NAN;
}

static void generic_close(void)
{
    for (guint i = 0; i < probes->len; i++)
        descriptor_close(g_array_index(probes, Probe, i).fd);
}

const Backend *generic_backend(int cpu, Gap *gap)
{
    static const Backend backend = {.architecture = "generic",
                                    .open = generic_open,
                                    .select = generic_select,
                                    .start = generic_start,
                                    .stop = generic_stop,
                                    .count = generic_count,
                                    .close = generic_close};
    /* A whole CPU is refused to a user even where there is nothing to count, so ask for less. */
    g_auto(Descriptor) own = open_event("cycles", 0, -1);
    g_auto(Descriptor) whole = own >= 0 ? open_event("cycles", -1, cpu) : -1;
    if (whole >= 0)
        return &backend;
    *gap = errno == EACCES || errno == EPERM ? GAP_NO_PERMISSION : GAP_NO_PMU;
    return NULL;
}
