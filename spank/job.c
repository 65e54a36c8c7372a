/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/job.h"

#include "spank/environment.h"

#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A numbered step takes its place in an array from its environment, which is stale in a job that
 * an array's task has submitted. The batch step knows better, and says so in this variable. */
#define NO_ARRAY_VARIABLE "SLURM_NPERF_NO_ARRAY"

enum {
    MAX_COMPONENTS = 128,                /* Slurm's own limit */
    UNLIMITED_SECONDS = 365 * 24 * 3600, /* what Slurm gives a job without a time limit */
};

/* SPANK gives cores in Slurm's own numbering, which depends on slurm.conf as well as on the
 * hardware. This is how slurmstepd translates them for its cpusets; it is not in a public header,
 * but the same from 22.05 to 26.11. The symbols are weak because srun and sbatch lack the first. */
extern int xcpuinfo_abs_to_mac(char *cores, char **cpus) __attribute__((weak));
extern void slurm_xfree(void **pointer) __attribute__((weak));

static char *allocated_cpus(spank_t spank, spank_item_t item)
{
    char *cores = NULL;
    char *cpus = NULL;
    if (!xcpuinfo_abs_to_mac || !slurm_xfree || spank_get_item(spank, item, &cores) || !cores ||
        xcpuinfo_abs_to_mac(cores, &cpus) != SLURM_SUCCESS)
        return NULL;
    char *copy = cpus[0] ? strdup(cpus) : NULL;
    slurm_xfree((void **)&cpus);
    return copy;
}

char **job_environment(spank_t spank)
{
    char **environment = NULL;
    spank_get_item(spank, S_JOB_ENV, &environment);
    return environment;
}

long job_time_limit(spank_t spank)
{
    const long start = environment_count(job_environment(spank), "SLURM_JOB_START_TIME");
    const long limit = environment_count(job_environment(spank), "SLURM_JOB_END_TIME") - start;
    return start && limit > 0 && limit < UNLIMITED_SECONDS ? limit : 0;
}

static const char *component_variable(spank_t spank, const char *name, int component)
{
    /* srun still uses the older word. */
    static const char *const words[] = {"HET", "PACK"};
    const char *value = NULL;
    for (size_t i = 0; !value && i < sizeof words / sizeof *words; i++) {
        char full_name[128];
        snprintf(full_name, sizeof full_name, "%s_%s_GROUP_%d", name, words[i], component);
        value = environment_text(job_environment(spank), full_name);
    }
    return value;
}

const char *job_variable(spank_t spank, const Job *job, const char *name)
{
    const char *own = component_variable(spank, name, job->component);
    return own ? own : environment_text(job_environment(spank), name);
}

static unsigned long component_id(spank_t spank, int component)
{
    const char *id = component_variable(spank, "SLURM_JOB_ID", component);
    return id ? strtoul(id, NULL, 10) : 0;
}

static void find_component(spank_t spank, Job *job)
{
    const unsigned long leader = component_id(spank, 0);
    for (int i = 0; leader && i < MAX_COMPONENTS; i++) {
        if (component_id(spank, i) == job->id) {
            job->component = i;
            snprintf(job->alias, sizeof job->alias, "%lu+%d", leader, i);
            return;
        }
    }
}

static void find_array(spank_t spank, Job *job)
{
    uint32_t array = 0;
    uint32_t index = NO_VAL;
    spank_get_item(spank, S_JOB_ARRAY_ID, &array);
    spank_get_item(spank, S_JOB_ARRAY_TASK_ID, &index);
    job->is_in_array =
        index != NO_VAL && environment_count(job_environment(spank), NO_ARRAY_VARIABLE) != job->id;
    if (job->is_in_array) {
        snprintf(job->alias, sizeof job->alias, "%u_%u", array, index);
    } else if (job->kind == STEP_BATCH &&
               environment_text(job_environment(spank), "SLURM_ARRAY_TASK_ID")) {
        char id[16];
        snprintf(id, sizeof id, "%u", job->id);
        spank_setenv(spank, NO_ARRAY_VARIABLE, id, 1);
    }
}

static StepKind kind_of(uint32_t step_id)
{
    if (step_id == SLURM_BATCH_SCRIPT)
        return STEP_BATCH;
    if (step_id == SLURM_INTERACTIVE_STEP)
        return STEP_INTERACTIVE;
    return step_id < SLURM_MAX_NORMAL_STEP_ID ? STEP_NUMBERED : STEP_OTHER;
}

int job_read(spank_t spank, Job *job, Message *message)
{
    uint32_t tasks = 0;
    uint32_t cpus_per_task = 0;
    gid_t *groups = NULL;
    *job = (Job){.component = -1};
    if (spank_get_item(spank, S_JOB_ID, &job->id) ||
        spank_get_item(spank, S_JOB_STEPID, &job->step_id) ||
        spank_get_item(spank, S_JOB_UID, &job->user.uid) ||
        spank_get_item(spank, S_JOB_GID, &job->user.gid) ||
        spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &groups, &job->user.group_count) ||
        spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &tasks) ||
        spank_get_item(spank, S_STEP_CPUS_PER_TASK, &cpus_per_task) ||
        spank_get_item(spank, S_JOB_ARGV, &job->argument_count, &job->arguments))
        return message_fail(message, "Slurm does not describe the step");
    job->kind = kind_of(job->step_id);
    if (job->kind == STEP_OTHER)
        return 0;
    job->user.groups = groups;
    job->tasks = (int)tasks;
    job->cpus_per_task = (int)cpus_per_task;
    job->job_cpus = allocated_cpus(spank, S_JOB_ALLOC_CORES);
    job->step_cpus = allocated_cpus(spank, S_STEP_ALLOC_CORES);
    if (!job->job_cpus || !job->step_cpus)
        return message_fail(message, "Slurm does not tell which CPUs the step has");
    find_component(spank, job);
    find_array(spank, job);
    return 0;
}

void job_release(Job *job)
{
    free(job->job_cpus);
    free(job->step_cpus);
    job->job_cpus = job->step_cpus = NULL;
}
