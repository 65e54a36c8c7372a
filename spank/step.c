/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/step.h"

#include "spank/affinity.h"
#include "spank/closing.h"
#include "spank/describe.h"
#include "spank/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_BY_SIGNAL = 128
};

/* A slurmstepd runs one step. With SlurmdParameters=contain_spank the task callbacks run in clones
 * that share this memory but have their own descriptors, so only step_begin and step_end open or
 * close any that last. */
static struct {
    bool active;
    const Settings *settings;
    Job job;
    Message refusal; /* why a step that asked for nperf runs without */
    Collector collector;
    Affinity affinity;
    pid_t *pids;
    long *time_limit; /* shared with the tasks until their programs start; or MAP_FAILED */
    int forked;
    int ended;
    int exit_code;
} step;

/* A slurmd that is not root runs only its own user's jobs. */
static const Identity *user_to_become(void)
{
    return geteuid() == 0 ? &step.job.user : NULL;
}

static void prepare_affinity(spank_t spank, BindMode mode)
{
    const Binding binding = binding_decide(&(BindingStep){
        .mode = mode,
        .is_shell = step.job.kind != STEP_NUMBERED,
        .tasks = step.job.tasks,
        .cpus_per_task = step.job.cpus_per_task,
        .program = step.job.argument_count > 0 ? step.job.arguments[0] : "",
        .environment = job_environment(spank),
    });
    affinity_prepare(&step.affinity, &binding);
}

void step_begin(spank_t spank, const Settings *settings, const char *option_text)
{
    Options options;
    /* The option travels in the environment, so the check at submission proves nothing. */
    if (options_parse(option_text, &options, step.refusal.text, sizeof step.refusal.text) < 0 ||
        !options.enabled || job_read(spank, &step.job, &step.refusal) < 0)
        return;
    step.pids = calloc(step.job.tasks, sizeof *step.pids);
    step.active = step.pids && step.job.kind != STEP_OTHER;
    if (!step.active)
        return;
    step.settings = settings;
    step.time_limit = mmap(NULL, sizeof *step.time_limit, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    collector_launch(&step.collector, settings, user_to_become());
    collector_send(&step.collector, CONTROL_OPTIONS " %s", option_text);
    describe_step(spank, &step.job, &step.collector);
    prepare_affinity(spank, options.bind);
}

void step_task_forked(spank_t spank)
{
    int index;
    pid_t pid;
    if (!step.active || spank_get_item(spank, S_TASK_ID, &index) ||
        spank_get_item(spank, S_TASK_PID, &pid) || index < 0 || index >= step.job.tasks)
        return;
    step.pids[index] = pid;
    collector_send(&step.collector, CONTROL_TASK " %d %d", index, pid);
    if (++step.forked < step.job.tasks)
        return;
    affinity_bind_tasks(&step.affinity, step.job.step_cpus, step.pids, step.job.tasks,
                        &step.collector);
    collector_start(&step.collector);
}

void step_task_starts(spank_t spank)
{
    if (!step.active)
        return;
    if (step.time_limit != MAP_FAILED)
        *step.time_limit = job_time_limit(spank);
    if (affinity_pins_threads(&step.affinity, getpid())) {
        spank_setenv(spank, "OMP_PLACES", "cores", 1);
        spank_setenv(spank, "OMP_PROC_BIND", "spread", 1);
    }
}

/* Every node logs it, but the user of a thousand nodes needs to read it only once. */
static void tell_failure(spank_t spank, const char *outcome, const Message *failure)
{
    uint32_t node_index = 0;
    spank_get_item(spank, S_JOB_NODEID, &node_index);
    slurm_info("nperf: %s: %s", outcome, failure->text);
    if (node_index == 0)
        closing_tell("nperf: %s: %s\n", outcome, failure->text);
}

/* After the last task's callback, Slurm closes the step's standard error. */
void step_task_ended(spank_t spank)
{
    int status = 0;
    if (step.refusal.text[0] && step.ended++ == 0)
        tell_failure(spank, "no record", &step.refusal);
    if (!step.active)
        return;
    spank_get_item(spank, S_TASK_EXIT_STATUS, &status);
    const int code = WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    step.exit_code = MAX(step.exit_code, code);
    if (++step.ended < step.job.tasks)
        return;
    describe_end(step.exit_code, step.time_limit != MAP_FAILED ? *step.time_limit : 0,
                 &step.collector);
    collector_stop(&step.collector);
    if (step.collector.failed)
        tell_failure(spank, step.collector.has_record ? "the record is incomplete" : "no record",
                     &step.collector.failure);
}

static void print_closing_lines(spank_t spank)
{
    /* The report runs outside the job's limits, so nothing may pass that would load other code. */
    static const char *const names[] = {"HOME", "XDG_DATA_HOME", "PATH"};
    const char *environment[sizeof names / sizeof *names + 1] = {NULL};
    for (size_t i = 0, count = 0; i < sizeof names / sizeof *names; i++) {
        environment[count] = environment_entry(job_environment(spank), names[i]);
        count += environment[count] != NULL;
    }
    char id[16];
    snprintf(id, sizeof id, "%u", step.job.id);
    const Closing closing = {
        /* The raw id of one of an array's tasks also names the whole array. */
        .job = step.job.is_in_array ? step.job.alias : id,
        .store = step.collector.store,
        .identity = user_to_become(),
        .environment = environment,
        .has_record = true,
    };
    closing_print(step.settings, &closing);
}

void step_end(spank_t spank)
{
    if (step.active) {
        collector_close(&step.collector);
        if (step.job.kind == STEP_BATCH && step.collector.has_record)
            print_closing_lines(spank);
        affinity_release(&step.affinity);
        if (step.time_limit != MAP_FAILED)
            munmap(step.time_limit, sizeof *step.time_limit);
    }
    job_release(&step.job);
    free(step.pids);
    step.pids = NULL;
    step.active = false;
}
