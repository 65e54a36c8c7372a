/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/privileges.h"

#include "common/error.h"

#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void reset_signals(void)
{
    /* Slurm may pass the job's signals to every process of the step, and the job may survive
     * them. The other two would end the collector for a write that failed. */
    static const int ignored[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGTSTP, SIGPIPE, SIGXFSZ};
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        signal(ignored[i], SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* slurmstepd is exempt from the OOM killer, and its children with it. */
static void reset_oom_score(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        fputs("0", file);
        fclose(file);
    }
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void privileges_reset_process(void)
{
    reset_signals();
    reset_oom_score();
    raise_descriptor_limit();
    umask(S_IWGRP | S_IWOTH);
}

static bool has_only_ids_of(const Identity *user)
{
    uid_t uids[3];
    gid_t gids[3];
    if (getresuid(&uids[0], &uids[1], &uids[2]) != 0 ||
        getresgid(&gids[0], &gids[1], &gids[2]) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(uids); i++) {
        if (uids[i] != user->uid || gids[i] != user->gid)
            return false;
    }
    return true;
}

bool privileges_drop(const Identity *user, GError **error)
{
    if (has_only_ids_of(user))
        return true;
    if (setgroups(user->groups->len, (const gid_t *)user->groups->data) != 0 ||
        setresgid(user->gid, user->gid, user->gid) != 0 ||
        setresuid(user->uid, user->uid, user->uid) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return fail_errno(error, "cannot become user %u", user->uid);
    if (!has_only_ids_of(user) || (user->uid != 0 && setuid(0) == 0))
        return fail(error, "cannot become user %u: root's rights remain", user->uid);
    return true;
}
