/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf run: the collection of a Slurm step, for a command without Slurm. */
#include "common/control.h"
#include "common/error.h"
#include "common/options.h"
#include "common/store.h"
#include "machines/measure.h"
#include "report/analysis/analyzer.h"
#include "report/commands/command.h"
#include "report/render/job.h"
#include "report/run/child.h"
#include "report/run/task.h"

#include <signal.h>
#include <stdlib.h>

static char **settings;

typedef struct {
    const Invocation *invocation;
    char *option_text;
    Options options;
    char *id;             /* NULL if nothing is recorded */
    Collector *collector; /* likewise */
    GError *failure;      /* of the recording, which never stops the command */
} Run;

static void run_clear(Run *run)
{
    g_free(run->option_text);
    g_free(run->id);
    collector_free(run->collector);
    g_clear_error(&run->failure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static bool check_usage(Run *run, GError **error)
{
    char message[512];
    run->option_text = settings ? g_strjoinv(",", settings) : g_strdup("");
    if (options_parse(run->option_text, &run->options, message, sizeof message) != 0)
        return fail(error, "%s", message);
    if (run->invocation->operand_count == 0)
        return fail(error, "name a command, as in: nperf run -- ./app");
    return true;
}

static void start_collector(Run *run)
{
    const Config *config = run->invocation->config;
    g_autofree char *store = store_path(config);
    run->id = store_reserve_id(store, "run", &run->failure);
    if (run->id)
        run->collector = collector_start(config, store, &run->failure);
}

static void describe_step(const Run *run, pid_t task, char **environment)
{
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS"};
    Collector *collector = run->collector;
    char **argv = run->invocation->operands;
    g_autofree char *name = g_path_get_basename(argv[0]);
    g_autofree char *command = g_strjoinv(" ", argv);
    collector_send(collector, CONTROL_OPTIONS " %s", run->option_text);
    collector_send(collector, CONTROL_TASK " 0 %d", task);
    collector_send_fact(collector, FACT_JOB_ID, run->id);
    collector_send_fact(collector, FACT_JOB_ORIGIN, "run");
    collector_send_fact(collector, FACT_JOB_NAME, name);
    collector_send_fact(collector, FACT_JOB_USER, g_get_user_name());
    collector_send_fact(collector, FACT_JOB_NODES, "1");
    collector_send_fact(collector, FACT_STEP_ID, "0");
    collector_send_fact(collector, FACT_STEP_TASKS, "1");
    collector_send_fact(collector, FACT_STEP_COMMAND, command);
    collector_send_fact(collector, FACT_STEP_MODULES, g_getenv("LOADEDMODULES"));
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_environ_getenv(environment, variables[i]);
        if (value)
            collector_send(collector, CONTROL_ENV " %s %s", variables[i], value);
    }
}

static bool run_child(Run *run, Child *child, GError **error)
{
    char **argv = run->invocation->operands;
    const BindMode bind = run->options.enabled ? run->options.bind : BIND_OFF;
    g_auto(GStrv) environment = task_prepare(argv[0], bind, run->collector);
    if (!child_fork(child, argv, environment, error))
        return false;
    if (run->collector) {
        describe_step(run, child->pid, environment);
        collector_ask(run->collector, CONTROL_START, CONTROL_READY, &run->failure);
    }
    child_run(child);
    if (run->collector && !run->failure) {
        collector_send_count(run->collector, FACT_STEP_EXIT, child->status);
        collector_send_count(run->collector, FACT_STEP_MOST_RESIDENT, child->most_rss);
        collector_ask(run->collector, CONTROL_STOP, CONTROL_DONE, &run->failure);
    }
    child_reap(child);
    return true;
}

/* After the command, so that it neither waits for the measurement nor meets a heated machine. */
static void measure_unknown_machine(const Invocation *invocation)
{
    if (invocation->machine || !machine_needs_measuring(invocation->config))
        return;
    g_autoptr(GError) error = NULL;
    command_warn("measuring this machine's ceilings, once; it takes a few seconds");
    if (!machine_ensure_known(invocation->config, &error))
        command_warn("the verdict lacks the ceilings: %s", error->message);
}

static bool print_verdict(const Run *run, GError **error)
{
    const Invocation *invocation = run->invocation;
    const char *const names[] = {run->id, NULL};
    g_autoptr(Analyzer) analyzer = analyzer_new(invocation->config, invocation->machine, error);
    g_autoptr(Summary) summary = analyzer ? analyzer_summarize(analyzer, names, error) : NULL;
    if (!summary)
        return false;
    g_autoptr(GString) brief = render_brief(summary, invocation->config, invocation->machine, NULL);
    fputs(brief->str, stderr);
    return true;
}

/* Whatever goes wrong here, the exit status stays the command's. */
static void conclude(const Run *run, const Child *child)
{
    signal(SIGPIPE, SIG_IGN);
    if (run->failure)
        command_warn("the record is missing or incomplete: %s", run->failure->message);
    if (run->failure || !run->collector)
        return;
    /* Whoever has interrupted or mistyped the command wants the prompt back. */
    if (child->status < CHILD_CANNOT_RUN)
        measure_unknown_machine(run->invocation);
    g_autoptr(GError) error = NULL;
    if (!print_verdict(run, &error))
        command_warn("no verdict: %s", error->message);
}

static int run_main(const Invocation *invocation, GError **error)
{
    g_auto(Run) run = {.invocation = invocation};
    if (!check_usage(&run, error))
        return EXIT_USAGE;
    if (run.options.enabled)
        start_collector(&run);
    Child child;
    if (!run_child(&run, &child, error))
        return EXIT_FAILURE;
    conclude(&run, &child);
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
