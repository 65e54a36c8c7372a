/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf-collect: samples one step on one node. common/control.h says how it is driven. */
#include "collector/launch.h"
#include "collector/sampler.h"
#include "common/control.h"
#include "common/error.h"
#include "common/node_state.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>

static Config *load_config(int argc, char **argv, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *store = NULL;
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &path, "The site's configuration", "FILE"},
        {"store", 0, 0, G_OPTION_ARG_FILENAME, &store, "Where the record goes", "DIR"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return NULL;
    Config *config = path && !*path ? config_new() : config_load(path, error);
    if (config && store) {
        g_free(config->store);
        config->store = g_steal_pointer(&store);
    }
    return config;
}

/* The node's CPUs that a fact lists, or the fallback if it lists none. */
static Bitmap *listed_cpus(const Record *record, const char *fact, hwloc_topology_t topology,
                           hwloc_const_bitmap_t fallback)
{
    Bitmap *cpus = hwloc_bitmap_alloc();
    const char *list = record_fact(record, fact);
    if (list && hwloc_bitmap_list_sscanf(cpus, list) == 0)
        hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_topology_cpuset(topology));
    if (hwloc_bitmap_iszero(cpus))
        hwloc_bitmap_copy(cpus, fallback);
    return cpus;
}

/* Only for the job's user to call: the job's environment decides where it leads. */
static char *find_store(const Step *step, GError **error)
{
    if (step->config->store)
        return g_strdup(step->config->store);
    const char *data = g_hash_table_lookup(step->environment, "XDG_DATA_HOME");
    if (data && g_path_is_absolute(data))
        return g_build_filename(data, "nperf", NULL);
    const struct passwd *entry = getpwuid(step->uid);
    if (entry && g_path_is_absolute(entry->pw_dir))
        return g_build_filename(entry->pw_dir, ".local", "share", "nperf", NULL);
    error_set(error, "no store is configured, and user %u has no home folder", step->uid);
    return NULL;
}

static bool record_step(const Step *step, const Identity *user, GError **error)
{
    node_add_cpus(step->record, step->topology);
    Sources *sources = sources_open(step);
    const gint64 started = g_get_monotonic_time();
    record_set_number(step->record, FACT_STEP_START, (double)g_get_real_time() / G_USEC_PER_SEC);
    launch_reply(CONTROL_READY, NULL);

    g_autofree char *store = privileges_drop(user, error) ? find_store(step, error) : NULL;
    if (!store) {
        sources_close(sources);
        return false;
    }
    node_set_facts(step->record, step->topology, hwloc_bitmap_first(step->cpus));
    if (!sampler_run(step, sources, started, store, error))
        return false;
    launch_reply(CONTROL_DONE, store);
    return true;
}

/* What does not depend on the step comes first, while the launcher is still preparing it. */
static bool collect(int argc, char **argv, GError **error)
{
    g_autoptr(Config) config = load_config(argc, argv, error);
    g_autoptr(Topology) topology = config ? node_load_topology(error) : NULL;
    g_autoptr(Launch) launch = topology ? launch_receive(error) : NULL;
    if (!launch)
        return false;
    g_autoptr(Bitmap) cpus = listed_cpus(launch->record, FACT_STEP_CPUS, topology,
                                         hwloc_topology_get_allowed_cpuset(topology));
    g_autoptr(Bitmap) job_cpus = listed_cpus(launch->record, FACT_JOB_CPUS, topology, cpus);
    const Step step = {
        .config = config,
        .options = launch->options,
        .uid = launch->user.uid,
        .under_slurm = g_strcmp0(record_fact(launch->record, FACT_JOB_ORIGIN), "run") != 0,
        .topology = topology,
        .cpus = cpus,
        .job_cpus = job_cpus,
        .tasks = (const pid_t *)launch->tasks->data,
        .task_count = (int)launch->tasks->len,
        .environment = launch->environment,
        .record = launch->record,
    };
    return record_step(&step, &launch->user, error);
}

int main(int argc, char **argv)
{
    if (fcntl(CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0) {
        g_printerr("nperf-collect is started by the Slurm plugin or by \"nperf run\".\n");
        return EXIT_FAILURE;
    }
    privileges_reset_process();
    g_autoptr(GError) error = NULL;
    if (collect(argc, argv, &error))
        return EXIT_SUCCESS;
    launch_reply(CONTROL_FAILED, error->message);
    return EXIT_FAILURE;
}
