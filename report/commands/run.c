/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf run: the collection of a Slurm step, for a command without Slurm. */
#include "collector/source.h"
#include "common/control.h"
#include "common/error.h"
#include "common/options.h"
#include "common/store.h"
#include "report/commands/command.h"
#include "report/run/child.h"
#include "report/run/collector.h"

#include <hwloc.h>
#include <sched.h>
#include <stdlib.h>

static char **settings;

typedef struct {
    const Invocation *invocation;
    const char *option_text;
    const char *id;
} Run;

static void send_fact(Collector *collector, const char *name, const char *value)
{
    if (value)
        collector_send(collector, CONTROL_FACT " %s %s", name, value);
}

static void send_count(Collector *collector, const char *name, double value)
{
    collector_send(collector, CONTROL_FACT " %s %.0f", name, value);
}

static void send_cpus(Collector *collector)
{
    unsigned long mask[RECORD_MAX_CPUS / (CHAR_BIT * sizeof(long))];
    if (sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask) != 0)
        return;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    hwloc_bitmap_from_ulongs(cpus, G_N_ELEMENTS(mask), mask);
    g_autofree char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cpus);
    send_fact(collector, FACT_JOB_CPUS, list);
    send_fact(collector, FACT_STEP_CPUS, list);
    send_count(collector, FACT_JOB_CPU_COUNT, hwloc_bitmap_weight(cpus));
    send_count(collector, FACT_STEP_CPUS_PER_TASK, hwloc_bitmap_weight(cpus));
    hwloc_bitmap_free(cpus);
}

static void describe_step(Collector *collector, const Run *run, pid_t task)
{
    char **argv = run->invocation->operands;
    g_autofree char *name = g_path_get_basename(argv[0]);
    g_autofree char *command = g_strjoinv(" ", argv);
    collector_send(collector, CONTROL_OPTIONS " %s", run->option_text);
    collector_send(collector, CONTROL_TASK " 0 %d", task);
    send_fact(collector, FACT_JOB_ID, run->id);
    send_fact(collector, FACT_JOB_ORIGIN, "run");
    send_fact(collector, FACT_JOB_NAME, name);
    send_fact(collector, FACT_JOB_USER, g_get_user_name());
    send_fact(collector, FACT_JOB_NODES, "1");
    send_fact(collector, FACT_STEP_ID, "0");
    send_fact(collector, FACT_STEP_TASKS, "1");
    send_fact(collector, FACT_STEP_COMMAND, command);
    send_fact(collector, FACT_STEP_MODULES, g_getenv("LOADEDMODULES"));
    send_cpus(collector);
}

static int run_main(const Invocation *invocation, GError **error)
{
    g_autofree char *option_text = settings ? g_strjoinv(",", settings) : g_strdup("");
    Options options;
    char message[512];
    if (options_parse(option_text, &options, message, sizeof message) != 0) {
        error_set(error, "%s", message);
        return EXIT_USAGE;
    }
    if (invocation->operand_count == 0) {
        error_set(error, "name a command, as in: nperf run -- ./app");
        return EXIT_USAGE;
    }
    g_autofree char *store = store_path(invocation->config);
    g_autoptr(GError) failure = NULL;
    g_autofree char *id = options.enabled ? store_reserve_id(store, "run", &failure) : NULL;
    g_autoptr(Collector) collector = id ? collector_start(invocation->config, store, &failure) : NULL;
    const Run run = {invocation, option_text, id};
    Child child;
    if (!child_fork(&child, invocation->operands, environ, error))
        return EXIT_FAILURE;
    if (collector) {
        describe_step(collector, &run, child.pid);
        collector_ask(collector, CONTROL_START, CONTROL_READY, &failure);
    }
    child_run(&child);
    if (collector && !failure) {
        send_count(collector, FACT_STEP_EXIT, child.status);
        send_count(collector, FACT_STEP_MOST_RESIDENT, child.most_rss);
        collector_ask(collector, CONTROL_STOP, CONTROL_DONE, &failure);
    }
    child_reap(&child);
    if (failure)
        command_warn("no record: %s", failure->message);
    child_repeat_signal(&child);
    return child.status;
}

static const GOptionEntry entries[] = {
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &settings,
     "bind=auto|threads|off, interval=SECONDS, counters=on|off, code=on|off, label=TEXT",
     "KEY=VALUE,..."},
    {0},
};

const Command run_command = {
    .name = "run",
    .operands = "-- COMMAND [ARGUMENT...]",
    .summary = "Run a command without Slurm, record it and print the verdict",
    .examples = "  nperf run -- ./solver input.dat\n"
                "  nperf run --set label=baseline,interval=1 -- mpirun -n 8 ./solver\n",
    .takes = TAKES_STORE | TAKES_MACHINE | TAKES_COMMAND,
    .options = entries,
    .run = run_main,
};
