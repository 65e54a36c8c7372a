/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/binding.h"

#include "spank/environment.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_THREADS = 1 << 16,
    MAX_GPU_NUMBER = 1023,
};

static const char *const SLURM_BINDING[] = {"SLURM_CPU_BIND_TYPE", "SLURM_HINT",
                                            "SLURM_THREADS_PER_CORE", NULL};
static const char *const OPENMP_BINDING[] = {"OMP_PLACES",   "OMP_PROC_BIND", "GOMP_CPU_AFFINITY",
                                             "KMP_AFFINITY", "KMP_HW_SUBSET", NULL};

/* They start the ranks themselves, and bind them by their own rules. */
static const char *const LAUNCHERS[] = {"orted",    "prted",    "hydra_*", "pmi_proxy",
                                        "mpispawn", "mpiexec*", "mpirun*", NULL};

/* An OpenMP library pins the main thread as it loads. In these programs, worker processes and
 * other thread pools start later and would inherit that one core. */
static const char *const INTERPRETERS[] = {"python*", "*.py",  "torchrun", "jupyter*", "R",
                                           "Rscript", "julia", "java",     "matlab",   NULL};

static bool has_any(char *const *environment, const char *const *names)
{
    while (*names && !environment_text(environment, *names))
        names++;
    return *names != NULL;
}

static bool is_any(const char *program, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, basename(program), 0) != 0)
        patterns++;
    return *patterns != NULL;
}

/* --distribution=block:cyclic and the like say how tasks go to sockets and cores. */
static bool distributes_within_node(char *const *environment)
{
    const char *distribution = environment_text(environment, "SLURM_DISTRIBUTION");
    return distribution && strchr(distribution, ':');
}

static const char *why_leave_step(const BindingStep *step)
{
    if (step->mode == BIND_OFF)
        return "bind=off";
    if (step->is_shell)
        return "the job's shell";
    if (is_any(step->program, LAUNCHERS))
        return "an MPI launcher";
    if (has_any(step->environment, SLURM_BINDING) || distributes_within_node(step->environment))
        return "the job chose its own binding";
    if (step->mode == BIND_AUTO && has_any(step->environment, OPENMP_BINDING))
        return "the job has its own OpenMP binding";
    return NULL;
}

static int thread_count(const BindingStep *step, const char *variable)
{
    const long count = environment_count(step->environment, variable);
    return MIN(count, MAX_THREADS);
}

/* With a GPU for each task, Slurm and programs alike hand them out in order, unless told not to. */
static bool assign_gpus(const BindingStep *step, int gpus[BINDING_MAX_GPUS])
{
    const char *rule = environment_text(step->environment, "SLURM_TRES_BIND");
    const char *list = environment_text(step->environment, "SLURM_STEP_GPUS");
    if (!list || step->tasks > BINDING_MAX_GPUS || (rule && !strstr(rule, "per_task")))
        return false;
    for (int task = 0; task < step->tasks; task++) {
        char *end;
        const long number = strtol(list, &end, 10);
        if (!isdigit((unsigned char)*list) || number > MAX_GPU_NUMBER ||
            *end != (task + 1 < step->tasks ? ',' : '\0'))
            return false;
        gpus[task] = (int)number;
        list = end + 1;
    }
    return true;
}

Binding binding_decide(const BindingStep *step)
{
    Binding binding = {
        .tasks_left_alone = why_leave_step(step),
        .openmp_threads = thread_count(step, "OMP_NUM_THREADS"),
    };
    binding.one_gpu_each = assign_gpus(step, binding.gpus);
    /* Since Slurm 22.05 srun does not inherit sbatch's --cpus-per-task, but programs read it. */
    const int cpus_per_task = MAX(step->cpus_per_task, thread_count(step, "SLURM_CPUS_PER_TASK"));
    binding.task_threads = MAX(1, MAX(cpus_per_task, binding.openmp_threads));

    if (step->mode == BIND_THREADS && !has_any(step->environment, OPENMP_BINDING))
        binding.threads = THREADS_BOUND;
    else if (step->mode == BIND_AUTO && !binding.tasks_left_alone && binding.openmp_threads > 1 &&
             !is_any(step->program, INTERPRETERS))
        binding.threads = THREADS_BOUND_IF_THEY_FIT;

    if (!binding.tasks_left_alone && step->tasks == 1)
        binding.tasks_left_alone = "one task has all of the step's CPUs";
    return binding;
}

bool binding_pins_threads(const Binding *binding, int cores, int cpus)
{
    if (binding->threads != THREADS_BOUND_IF_THEY_FIT)
        return binding->threads == THREADS_BOUND;
    /* Where there is room for two teams, there may be two, and both would take the same cores. */
    return binding->openmp_threads <= cpus && 2 * binding->openmp_threads > cores;
}
