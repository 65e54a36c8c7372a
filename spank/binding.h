/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whether to bind a step's tasks and threads. It looks at nothing but its arguments. */
#pragma once

#include "common/options.h"

#include <stdbool.h>

enum {
    BINDING_MAX_GPUS = 16
};

typedef struct {
    BindMode mode;
    bool is_shell; /* a batch script or an interactive shell */
    int tasks;     /* on this node */
    int cpus_per_task;
    const char *program;
    char *const *environment; /* as it was submitted, before Slurm adds its own binding */
} BindingStep;

typedef enum {
    THREADS_FREE,
    THREADS_BOUND_IF_THEY_FIT,
    THREADS_BOUND,
} ThreadBinding;

typedef struct {
    const char *tasks_left_alone; /* why; NULL if they are to be bound */
    ThreadBinding threads;
    int openmp_threads; /* 0 if unknown */
    int task_threads;   /* the most that a task is known to run; at least 1 */
    bool one_gpu_each;
    int gpus[BINDING_MAX_GPUS]; /* then Slurm's number of each task's */
} Binding;

Binding binding_decide(const BindingStep *step);

/* Whether a task with so many cores and CPUs gets OMP_PLACES and OMP_PROC_BIND. */
bool binding_pins_threads(const Binding *binding, int cores, int cpus);
