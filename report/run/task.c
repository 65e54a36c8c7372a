/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/run/task.h"

#include "common/node_state.h"
#include "spank/binding.h"
#include "spank/placement.h"

#include <sched.h>
#include <unistd.h>

static Bitmap *own_cpus(void)
{
    unsigned long mask[RECORD_MAX_CPUS / (CHAR_BIT * sizeof(long))] = {0};
    sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask);
    Bitmap *cpus = hwloc_bitmap_alloc();
    hwloc_bitmap_from_ulongs(cpus, G_N_ELEMENTS(mask), mask);
    return cpus;
}

/* It takes milliseconds, and few commands need it. */
static int count_cores(const Bitmap *cpus)
{
    g_autoptr(Topology) topology = node_load_topology(NULL);
    return topology ? placement_count_cores(topology, cpus) : hwloc_bitmap_weight(cpus);
}

static void describe(Collector *collector, const Bitmap *cpus, const Binding *binding, bool pinned)
{
    g_autofree char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cpus);
    g_autofree char *decision =
        g_strdup_printf("tasks left alone (%s)%s", binding->tasks_left_alone,
                        pinned ? "; OpenMP threads bound to cores" : "");
    collector_send_fact(collector, FACT_JOB_CPUS, list);
    collector_send_fact(collector, FACT_STEP_CPUS, list);
    collector_send_count(collector, FACT_JOB_CPU_COUNT, hwloc_bitmap_weight(cpus));
    collector_send_count(collector, FACT_STEP_CPUS_PER_TASK, hwloc_bitmap_weight(cpus));
    collector_send_fact(collector, FACT_BIND_DECISION, decision);
}

char **task_prepare(const char *program, BindMode mode, Collector *collector)
{
    g_autoptr(Bitmap) cpus = own_cpus();
    const int count = hwloc_bitmap_weight(cpus);
    char **environment = g_get_environ();
    const Binding binding = binding_decide(&(BindingStep){
        .mode = mode,
        .tasks = 1,
        .cpus_per_task = count,
        .program = program,
        .environment = environment,
    });
    const bool pinned =
        binding.threads != THREADS_FREE && binding_pins_threads(&binding, count_cores(cpus), count);
    if (pinned) {
        environment = g_environ_setenv(environment, "OMP_PLACES", "cores", TRUE);
        environment = g_environ_setenv(environment, "OMP_PROC_BIND", "spread", TRUE);
    }
    if (collector)
        describe(collector, cpus, &binding, pinned);
    return environment;
}
