/* SPDX-License-Identifier: GPL-3.0-or-later */
/* pmu-tool MACHINE COMMAND: looks at a simulated machine, or uses it.
 *
 *   programmed          the CPUs that have a control register set
 *   written             the CPUs of which a register was ever written
 *   accesses            the reads and writes of all registers
 *   slices CPU COUNT    waits until so many more slices have ended on the CPU
 *   borrow CPU SECONDS  counts branches as the kernel does for PAPI: with a perf event open, and
 *                       whatever the counter held. Prints their rate. */
#include "tests/pmu/model.h"

#include <glib.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    COUNT_USER_BRANCHES = 0x5100c4,
    GLOBAL_CONTROL = 0x38f
};

static int borrow(int cpu, double seconds)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .exclude_kernel = true};
    if (syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) < 0) {
        perror("perf_event_open");
        return EXIT_FAILURE;
    }
    model_write(cpu, model_first_select(), COUNT_USER_BRANCHES);
    model_write(cpu, GLOBAL_CONTROL, model_read(cpu, GLOBAL_CONTROL) | 1);
    model_write(cpu, model_first_counter(), 0);
    const gint64 start = g_get_monotonic_time();
    g_usleep((gulong)(seconds * G_USEC_PER_SEC));
    const double count = (double)model_read(cpu, model_first_counter());
    printf("%g\n", count * G_USEC_PER_SEC / (double)(g_get_monotonic_time() - start));
    model_write(cpu, model_first_select(), 0);
    return EXIT_SUCCESS;
}

static int await_slices(int cpu, int count)
{
    const uint64_t goal = model_readings(cpu) + count;
    const gint64 deadline = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    while (model_readings(cpu) < goal) {
        if (g_get_monotonic_time() > deadline) {
            fprintf(stderr, "CPU %d is not being counted\n", cpu);
            return EXIT_FAILURE;
        }
        g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    model_load(argv[1]);
    if (g_str_equal(argv[2], "borrow") && argc == 5)
        return borrow(atoi(argv[3]), atof(argv[4]));
    if (g_str_equal(argv[2], "slices") && argc == 5)
        return await_slices(atoi(argv[3]), atoi(argv[4]));
    guint64 accesses = 0;
    for (int cpu = 0; cpu < model_cpu_count(); cpu++) {
        accesses += model_reads(cpu) + model_writes(cpu);
        if ((g_str_equal(argv[2], "programmed") && model_is_programmed(cpu)) ||
            (g_str_equal(argv[2], "written") && model_writes(cpu) > 0))
            printf("%d\n", cpu);
    }
    if (g_str_equal(argv[2], "accesses"))
        printf("%" G_GUINT64_FORMAT "\n", accesses);
    return EXIT_SUCCESS;
}
