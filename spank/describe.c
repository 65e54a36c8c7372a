/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/describe.h"

#include "common/facts.h"
#include "spank/environment.h"

#include <hwloc.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAX_COMMAND = 4096,
    BLOCK_BYTES = 512,
};

static const struct {
    const char *fact;
    const char *variable;
} FACTS_FROM_VARIABLES[] = {
    {FACT_JOB_CLUSTER, "SLURM_CLUSTER_NAME"},    {FACT_JOB_NAME, "SLURM_JOB_NAME"},
    {FACT_JOB_USER, "SLURM_JOB_USER"},           {FACT_JOB_ACCOUNT, "SLURM_JOB_ACCOUNT"},
    {FACT_JOB_PARTITION, "SLURM_JOB_PARTITION"}, {FACT_STEP_MODULES, "LOADEDMODULES"},
};

/* All that the collector learns of the job's environment. */
static const char *const PASSED_VARIABLES[] = {"XDG_DATA_HOME", "SLURM_STEP_GPUS", "SLURM_JOB_GPUS",
                                               "CUDA_VISIBLE_DEVICES"};

static void send_variables(char *const *environment, Collector *collector)
{
    for (size_t i = 0; i < sizeof PASSED_VARIABLES / sizeof *PASSED_VARIABLES; i++) {
        const char *value = environment_text(environment, PASSED_VARIABLES[i]);
        if (value)
            collector_send(collector, CONTROL_ENV " %s %s", PASSED_VARIABLES[i], value);
    }
}

static void send_time_limit(long seconds, Collector *collector)
{
    if (seconds)
        collector_send_fact(collector, FACT_JOB_TIME_LIMIT, "%ld", seconds);
}

static bool is_whole_node(const char *cpus)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    const bool whole = set && hwloc_bitmap_list_sscanf(set, cpus) == 0 &&
                       hwloc_bitmap_weight(set) == sysconf(_SC_NPROCESSORS_ONLN);
    hwloc_bitmap_free(set);
    return whole;
}

static void send_allocation(spank_t spank, const Job *job, Collector *collector)
{
    const char *cpus_per_node = job_variable(spank, job, "SLURM_JOB_CPUS_PER_NODE");
    long nodes;
    long cpus;
    uint64_t megabytes = 0;
    if (cpus_per_node && environment_sum_nodes(cpus_per_node, &nodes, &cpus) == 0) {
        collector_send_fact(collector, FACT_JOB_NODES, "%ld", nodes);
        collector_send_fact(collector, FACT_JOB_CPU_COUNT, "%ld", cpus);
    }
    collector_send_fact(collector, FACT_JOB_CPUS, "%s", job->job_cpus);
    if (is_whole_node(job->job_cpus))
        collector_send_fact(collector, FACT_JOB_EXCLUSIVE, "%d", 1);
    if (spank_get_item(spank, S_JOB_ALLOC_MEM, &megabytes) == ESPANK_SUCCESS && megabytes)
        collector_send_fact(collector, FACT_JOB_MEMORY, "%" PRIu64, megabytes << 20);
    /* SLURM_MEM_PER_CPU proves nothing: Slurm sets it for the usual site default too. */
    if (job_variable(spank, job, "SLURM_MEM_PER_NODE"))
        collector_send_fact(collector, FACT_JOB_MEMORY_REQUESTED, "%d", 1);
    send_time_limit(job_time_limit(spank), collector);
}

static void send_identity(spank_t spank, const Job *job, Collector *collector)
{
    /* From slurmstepd's own environment, not the job's. */
    const char *node = getenv("SLURMD_NODENAME");
    if (node)
        collector_send_fact(collector, FACT_NODE_NAME, "%s", node);
    collector_send_fact(collector, FACT_JOB_ORIGIN, "%s", "slurm");
    collector_send_fact(collector, FACT_JOB_ID, "%u", job->id);
    if (job->alias[0])
        collector_send_fact(collector, FACT_JOB_ALIAS, "%s", job->alias);
    /* S_SLURM_RESTART_COUNT stays 0 in a requeued job. */
    collector_send_fact(collector, FACT_JOB_RESTART, "%ld",
                        environment_count(job_environment(spank), "SLURM_RESTART_COUNT"));
    if (job->kind == STEP_NUMBERED)
        collector_send_fact(collector, FACT_STEP_ID, "%u", job->step_id);
    else
        collector_send_fact(collector, FACT_STEP_ID, "%s",
                            job->kind == STEP_BATCH ? "batch" : "interactive");
    for (size_t i = 0; i < sizeof FACTS_FROM_VARIABLES / sizeof *FACTS_FROM_VARIABLES; i++) {
        const char *value = job_variable(spank, job, FACTS_FROM_VARIABLES[i].variable);
        if (value)
            collector_send_fact(collector, FACTS_FROM_VARIABLES[i].fact, "%s", value);
    }
}

static void send_command(const Job *job, Collector *collector)
{
    char command[MAX_COMMAND] = "";
    size_t length = 0;
    for (int i = 0; i < job->argument_count && length < sizeof command; i++)
        length += snprintf(command + length, sizeof command - length, "%s%s", i ? " " : "",
                           job->arguments[i]);
    collector_send_fact(collector, FACT_STEP_COMMAND, "%s", command);
}

void describe_step(spank_t spank, const Job *job, Collector *collector)
{
    send_identity(spank, job, collector);
    send_allocation(spank, job, collector);
    collector_send_fact(collector, FACT_STEP_CPUS, "%s", job->step_cpus);
    collector_send_fact(collector, FACT_STEP_TASKS, "%d", job->tasks);
    collector_send_fact(collector, FACT_STEP_CPUS_PER_TASK, "%d", job->cpus_per_task);
    /* A batch step's command is only the name of a copy in Slurm's spool folder. */
    if (job->kind != STEP_BATCH)
        send_command(job, collector);
    send_variables(job_environment(spank), collector);
}

/* Slurm reaps a task before it tells us, and by then its last figures are gone from /proc. */
static void send_usage(Collector *collector)
{
    struct rusage own;
    struct rusage tasks;
    /* With contain_spank this runs in a clone, which has reaped nobody. */
    if (getrusage(RUSAGE_SELF, &own) < 0 || getrusage(RUSAGE_CHILDREN, &tasks) < 0 ||
        tasks.ru_maxrss == 0)
        return;
    collector_send_fact(collector, FACT_STEP_STORAGE_READ, "%ld", tasks.ru_inblock * BLOCK_BYTES);
    collector_send_fact(collector, FACT_STEP_STORAGE_WRITTEN, "%ld",
                        tasks.ru_oublock * BLOCK_BYTES);
    /* A task begins as a copy of slurmstepd, so a lower peak may be that copy's. */
    if (tasks.ru_maxrss > own.ru_maxrss)
        collector_send_fact(collector, FACT_STEP_MOST_RESIDENT, "%ld", tasks.ru_maxrss * 1024);
}

void describe_end(int exit_code, long time_limit, Collector *collector)
{
    send_time_limit(time_limit, collector);
    send_usage(collector);
    collector_send_fact(collector, FACT_STEP_EXIT, "%d", exit_code);
}
