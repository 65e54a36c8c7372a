/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/client.h"

#include "spank/closing.h"
#include "spank/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t own_pid;
static long outer_job; /* the one that the command was started in, or 0 */

void client_begin(void)
{
    own_pid = getpid();
    outer_job = environment_count(environ, "SLURM_JOB_ID");
}

/* "srun --jobid" runs a step in a job that goes on, and SPANK does not tell it apart. */
static bool has_joined(const char *job)
{
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    char *argument = NULL;
    size_t size = 0;
    bool joined = false;
    while (arguments && !joined && getdelim(&argument, &size, '\0', arguments) > 0) {
        if (strcmp(argument, "--jobid") == 0)
            joined = getdelim(&argument, &size, '\0', arguments) > 0 && strcmp(argument, job) == 0;
        else
            joined = strncmp(argument, "--jobid=", strlen("--jobid=")) == 0 &&
                     strcmp(argument + strlen("--jobid="), job) == 0;
    }
    free(argument);
    if (arguments)
        fclose(arguments);
    return joined;
}

/* salloc and srun put the id of their job into their own environment; sbatch does not. */
void client_end(const Settings *settings)
{
    const Closing closing = {
        .job = environment_text(environ, "SLURM_JOB_ID"),
        .environment = (const char *const *)environ,
    };
    const long job = environment_count(environ, "SLURM_JOB_ID");
    if (getpid() == own_pid && job && job != outer_job && !has_joined(closing.job))
        closing_print(settings, &closing);
}
