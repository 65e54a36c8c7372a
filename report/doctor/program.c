/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/doctor/program.h"

#include "common/error.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEADLINE_SECONDS = 10
};

/* An alarm outlives exec. */
static void set_deadline(void *data G_GNUC_UNUSED)
{
    alarm(DEADLINE_SECONDS);
}

char *program_ask(const char *path, const char *argument, const char *const *environment,
                  GError **error)
{
    const char *const argv[] = {path, argument, NULL};
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, (char **)environment, G_SPAWN_DEFAULT, set_deadline,
                      NULL, &output, &complaint, &status, error))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        error_set(error, "%s gave no answer in %d s", path, DEADLINE_SECONDS);
    else
        error_set(error, "%s failed%s%s", path, *g_strstrip(complaint) ? ": " : "", complaint);
    return NULL;
}
