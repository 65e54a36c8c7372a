/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sets of CPUs as values. */
#pragma once

#include "collector/counters/protocol.h"

#define FOR_EACH_CPU(cpu, set)                                                                     \
    for (int cpu = cpus_next(set, -1); (cpu) < MAX_CPUS; (cpu) = cpus_next(set, cpu))

/* MAX_CPUS after the last. */
static inline int cpus_next(const cpu_set_t *set, int cpu)
{
    while (++cpu < MAX_CPUS && !CPU_ISSET(cpu, set))
        continue;
    return cpu;
}

static inline cpu_set_t cpus_and(cpu_set_t a, cpu_set_t b)
{
    CPU_AND(&a, &a, &b);
    return a;
}

static inline cpu_set_t cpus_or(cpu_set_t a, cpu_set_t b)
{
    CPU_OR(&a, &a, &b);
    return a;
}

static inline cpu_set_t cpus_without(cpu_set_t a, cpu_set_t b)
{
    CPU_AND(&b, &a, &b);
    CPU_XOR(&a, &a, &b);
    return a;
}

static inline bool cpus_any(cpu_set_t set)
{
    return CPU_COUNT(&set) > 0;
}

static inline bool cpus_meet(cpu_set_t a, cpu_set_t b)
{
    return cpus_any(cpus_and(a, b));
}

static inline bool cpus_cover(cpu_set_t whole, cpu_set_t part)
{
    return !cpus_any(cpus_without(part, whole));
}

/* The CPUs that have the given number in one of a Layout's arrays. */
static inline cpu_set_t cpus_numbered(const int16_t numbers[MAX_CPUS], int number)
{
    cpu_set_t set = {0};
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (numbers[cpu] == number)
            CPU_SET(cpu, &set);
    return set;
}
