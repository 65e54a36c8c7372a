/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A way to count. Only a worker calls these functions, and for one set of CPUs in its life. */
#pragma once

#include "collector/owner/slice.h"

typedef struct {
    const char *architecture; /* names the event set */
    const char *library;      /* the file that a user's tool of the same kind loads, or NULL */
    bool is_direct;           /* it writes the registers itself, behind the kernel's back */
    bool needs_all_counters;  /* so the kernel's watchdog must give up the one that it holds */

    /* groups are numbered from 0 in the calls that follow. */
    bool (*open)(const cpu_set_t *cpus, const Group *groups, int group_count);
    bool (*select)(int group);
    bool (*start)(void);
    bool (*stop)(void);
    /* From start to stop, on the CPU of that rank in the set. NAN for an absent counter. */
    double (*count)(int counter, int rank);
    void (*close)(void);
} Backend;

/* NULL if LIKWID is left out of the build, has no way to the counters or does not know the CPU. */
const Backend *likwid_backend(void);

/* The kernel's generic events. NULL, with the reason, if it gives us none on that CPU. */
const Backend *generic_backend(int cpu, Gap *gap);
