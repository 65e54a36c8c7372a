/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/guard.h"

#include <fcntl.h>
#include <unistd.h>

struct guard {
    const GArray *registers;
    int device_count;
    int devices[MAX_CPUS];
    uint64_t expected[];
};

Guard *guard_new(const cpu_set_t *cpus, const GArray *registers)
{
    g_autofree Guard *guard = g_malloc0(sizeof(Guard) + registers->len * sizeof(uint64_t));
    guard->registers = registers;
    if (registers->len == 0)
        return g_steal_pointer(&guard);
    FOR_EACH_CPU(cpu, cpus)
    {
        g_autofree char *path = g_strdup_printf("/dev/cpu/%d/msr", cpu);
        if ((guard->devices[guard->device_count++] = open(path, O_RDONLY | O_CLOEXEC)) < 0)
            return NULL;
    }
    return g_steal_pointer(&guard);
}

/* 0 for a register that is not there. */
static uint64_t read_register(const Guard *guard, int device, guint number)
{
    uint64_t value;
    const off_t address = g_array_index(guard->registers, guint32, number);
    return pread(guard->devices[device], &value, sizeof value, address) == sizeof value ? value : 0;
}

bool guard_remember(Guard *guard)
{
    for (guint i = 0; i < guard->registers->len; i++)
        if ((guard->expected[i] = read_register(guard, 0, i)) == 0)
            return false;
    return true;
}

bool guard_is_intact(const Guard *guard)
{
    for (int device = 0; device < guard->device_count; device++)
        for (guint i = 0; i < guard->registers->len; i++)
            if (read_register(guard, device, i) != guard->expected[i])
                return false;
    return true;
}
