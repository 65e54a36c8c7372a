/* SPDX-License-Identifier: GPL-3.0-or-later */
/* make-job: writes seeded, synthetic jobs into a store, and prints the id of each. */
#include "common/error.h"
#include "common/store.h"
#include "tests/tools/synthetic.h"

#include <stdio.h>
#include <string.h>

static struct {
    const char *store, *behaviour, *sources, *machine, *name, *user, *account, *label, *command,
        *alias;
    int jobs, id, nodes, tasks, steps, seed;
    gboolean array;
    double seconds, interval, start;
} wanted = {
    .behaviour = "memory-bound",
    .sources = "counters",
    .machine = "icelake-8360y",
    .name = "cfd",
    .user = "u1",
    .account = "physics",
    .command = "./solver input.dat",
    .jobs = 1,
    .id = 1,
    .nodes = 1,
    .steps = 1,
    .seconds = 600,
    .start = 1798884000, /* 2027-01-02T10:00:00Z */
};

/* File names are taken as bytes, so a test can give text that is not UTF-8. */
#define TEXT(name, help)                                                                           \
    {                                                                                              \
#name, 0, 0, G_OPTION_ARG_FILENAME, &wanted.name, help, "TEXT"                             \
    }
#define COUNT(name, help)                                                                          \
    {                                                                                              \
#name, 0, 0, G_OPTION_ARG_INT, &wanted.name, help, "N"                                     \
    }
#define SECONDS(name, help)                                                                        \
    {                                                                                              \
#name, 0, 0, G_OPTION_ARG_DOUBLE, &wanted.name, help, "SECONDS"                            \
    }

static const GOptionEntry options[] = {
    TEXT(store, "The store (required)"),
    COUNT(jobs, "How many jobs (1); each starts a minute after the one before"),
    COUNT(id, "The first job's id (1)"),
    {"array", 0, 0, G_OPTION_ARG_NONE, &wanted.array, "The jobs are one array", NULL},
    TEXT(alias, "The id that the job's user knows, like 42+1"),
    COUNT(nodes, "Nodes of each job (1)"),
    COUNT(tasks, "Tasks on each node, with a core each (all cores)"),
    COUNT(steps, "Steps that share the time, one after the other (1)"),
    SECONDS(seconds, "Each job's time (600)"),
    SECONDS(interval, "Between samples (as the collector chooses)"),
    SECONDS(start, "The first job's start, since 1970"),
    TEXT(behaviour, "A list, which the jobs take in turn (memory-bound); or random"),
    TEXT(sources, "counters (the default), samples or os"),
    TEXT(machine, "The node type or a machine file (icelake-8360y)"),
    TEXT(name, "The job's name"),
    TEXT(user, "Its user's name; the files are the caller's all the same"),
    TEXT(account, "Its account"),
    TEXT(label, "Its label"),
    TEXT(command, "The command of its steps"),
    COUNT(seed, "Of the noise and of random behaviour (0)"),
    G_OPTION_ENTRY_NULL,
};

static void describe_job(Record *record, const Workload *workload, int job)
{
    record_set_number(record, FACT_JOB_ID, wanted.id + job);
    if (wanted.array) {
        g_autofree char *alias = g_strdup_printf("%d_%d", wanted.id, job);
        record_set_fact(record, FACT_JOB_ALIAS, alias);
    }
    if (wanted.alias)
        record_set_fact(record, FACT_JOB_ALIAS, wanted.alias);
    record_set_fact(record, FACT_JOB_ORIGIN, "slurm");
    record_set_fact(record, FACT_JOB_CLUSTER, "synthetic");
    record_set_fact(record, FACT_JOB_PARTITION, "work");
    record_set_fact(record, FACT_JOB_NAME, wanted.name);
    record_set_fact(record, FACT_JOB_USER, wanted.user);
    record_set_fact(record, FACT_JOB_ACCOUNT, wanted.account);
    if (wanted.label)
        record_set_fact(record, FACT_JOB_LABEL, wanted.label);
    record_set_number(record, FACT_JOB_NODES, wanted.nodes);
    record_set_number(record, FACT_JOB_CPU_COUNT, wanted.nodes * workload->tasks);
    record_set_number(record, FACT_JOB_TIME_LIMIT, 60 * ceil(1.25 * wanted.seconds / 60));
}

static void describe_step(Record *record, const Workload *workload, int job, int step, int node)
{
    g_autofree char *node_name = g_strdup_printf("n%04d", node + 1);
    g_autofree char *program = g_strndup(wanted.command, strcspn(wanted.command, " "));
    g_autofree char *application = g_path_get_basename(program);
    record_set_fact(record, FACT_NODE_NAME, node_name);
    record_set_number(record, FACT_STEP_ID, step);
    record_set_number(record, FACT_STEP_START, wanted.start + 60 * job + step * workload->seconds);
    record_set_fact(record, FACT_STEP_COMMAND, wanted.command);
    record_set_fact(record, FACT_STEP_APPLICATION, application);
    record_set_number(record, FACT_STEP_EXIT, 0);
    record_set_fact(record, FACT_STEP_COMPLETE, "1");
}

static bool write_job(const Workload *workload, int job, GRand *random, GError **error)
{
    for (int step = 0; step < wanted.steps; step++) {
        for (int node = 0; node < wanted.nodes; node++) {
            g_autoptr(Record) record = synthetic_record(workload, random);
            describe_job(record, workload, job);
            describe_step(record, workload, job, step, node);
            if (!store_save(wanted.store, record, error))
                return false;
        }
    }
    printf("%d\n", wanted.id + job);
    return true;
}

static bool choose_behaviour(Workload *workload, int job, GRand *random, GError **error)
{
    g_auto(GStrv) names = g_strsplit(wanted.behaviour, ",", -1);
    const char *name = *names ? names[job % g_strv_length(names)] : "";
    workload->behaviour =
        strcmp(name, "random") == 0 ? behaviour_at_random(random) : behaviour_find(name);
    g_autofree char *known = behaviour_names();
    return workload->behaviour || fail(error, "no behaviour '%s'; there are %s", name, known);
}

static bool choose_sources(Workload *workload, GError **error)
{
    static const char *const names[] = {
        [SOURCE_OS] = "os", [SOURCE_COUNTERS] = "counters", [SOURCE_SAMPLES] = "samples"};
    for (workload->sources = 0; workload->sources < G_N_ELEMENTS(names); workload->sources++)
        if (strcmp(wanted.sources, names[workload->sources]) == 0)
            return true;
    return fail(error, "--sources takes counters, samples or os");
}

static bool write_jobs(GError **error)
{
    if (!wanted.store || wanted.steps < 1 || !(wanted.seconds > 0))
        return fail(error, "it needs --store, a step and some time; see --help");
    g_autoptr(Config) config = config_load(NULL, error);
    if (!config)
        return false;
    g_autoptr(Catalog) catalog = catalog_new(config);
    Workload workload = {.machine = catalog_get(catalog, wanted.machine, error),
                         .seconds = wanted.seconds / wanted.steps,
                         .interval = wanted.interval};
    if (!workload.machine || !choose_sources(&workload, error))
        return false;
    workload.tasks = wanted.tasks > 0 ? wanted.tasks : workload.machine->cores;
    if (workload.tasks > workload.machine->cores)
        return fail(error, "%s has only %d cores", wanted.machine, workload.machine->cores);

    g_autoptr(GRand) random = g_rand_new_with_seed(wanted.seed);
    for (int job = 0; job < wanted.jobs; job++)
        if (!choose_behaviour(&workload, job, random, error) ||
            !write_job(&workload, job, random, error))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *behaviours = behaviour_names();
    g_autofree char *description = g_strconcat("Behaviours: ", behaviours, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, options, NULL);
    if (g_option_context_parse(context, &argc, &argv, &error) && write_jobs(&error))
        return EXIT_SUCCESS;
    fprintf(stderr, "make-job: %s\n", error->message);
    return EXIT_FAILURE;
}
