/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What Slurm says about the step that this slurmstepd runs. */
#pragma once

#include "spank/child.h"

#include <slurm/spank.h>

typedef enum {
    STEP_NUMBERED,
    STEP_BATCH,
    STEP_INTERACTIVE,
    STEP_OTHER, /* the extern step, which runs nothing */
} StepKind;

typedef struct {
    uint32_t id;
    uint32_t step_id;
    StepKind kind;
    Identity user;
    int tasks; /* on this node */
    int cpus_per_task;
    int argument_count;
    char **arguments;
    char alias[48]; /* "42_3" in an array, "42+1" in a heterogeneous job, or empty */
    bool is_in_array;
    int component;  /* of a heterogeneous job, or -1 */
    char *job_cpus; /* the kernel's numbers, as a list */
    char *step_cpus;
} Job;

int job_read(spank_t spank, Job *job, Message *message);
void job_release(Job *job);

/* Valid until the present callback returns or sets a variable. */
char **job_environment(spank_t spank);

/* In seconds; 0 if there is none or Slurm does not tell. It does from 23.02 on, but in a job's
 * first step only to the task itself. */
long job_time_limit(spank_t spank);

/* A variable that describes the job; of its own component, if it is heterogeneous. Or NULL. */
const char *job_variable(spank_t spank, const Job *job, const char *name);
