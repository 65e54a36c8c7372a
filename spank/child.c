/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Older C libraries lack the names. The numbers are the same on every architecture. */
#ifndef CLONE_PIDFD
#define CLONE_PIDFD 0x1000
#endif
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum {
    STACK_SIZE = 32768,
    EXIT_CANNOT_RUN = 127,
    MAX_USER_MEMORY = 1 << 30,
};

Deadline deadline_after(int milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (Deadline)now.tv_sec * 1000 + now.tv_nsec / 1000000 + milliseconds;
}

bool deadline_has_passed(Deadline deadline)
{
    return deadline_after(0) >= deadline;
}

bool deadline_wait(Deadline deadline, int descriptor, short events)
{
    struct pollfd watched = {.fd = descriptor, .events = events};
    for (Deadline left; (left = deadline - deadline_after(0)) > 0;) {
        const int ready = poll(&watched, 1, (int)left);
        if (ready >= 0 || errno != EINTR)
            return ready > 0;
    }
    return false;
}

/* From here to run(), the code runs in a copy of a threaded process: system calls only. */

static bool write_zero(const char *path)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && write(file, "0", 1) == 1;
}

/* An open copy of slurmstepd's standard error would keep srun waiting. */
static void close_from(int first)
{
    struct rlimit limit;
    if (syscall(SYS_close_range, first, ~0U, 0) == 0 || getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return;
    for (rlim_t descriptor = first; descriptor < limit.rlim_cur; descriptor++)
        close((int)descriptor);
}

static bool arrange_descriptors(const Launch *launch)
{
    const int last = launch->inherit_as > STDERR_FILENO ? launch->inherit_as : STDERR_FILENO;
    const int inherited = fcntl(launch->descriptor, F_DUPFD, last + 1);
    const int null = fcntl(open("/dev/null", O_RDWR), F_DUPFD, last + 1);
    for (int target = 0; target <= last; target++) {
        if (dup2(target == launch->inherit_as ? inherited : null, target) < 0)
            return false;
    }
    close_from(last + 1);
    return true;
}

static void reset_signals(void)
{
    sigset_t none;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The C library's wrappers would wait for the threads of the parent. */
static bool become(const Identity *user)
{
    return syscall(SYS_setgroups, user->group_count, user->groups) == 0 &&
           syscall(SYS_setresgid, user->gid, user->gid, user->gid) == 0 &&
           syscall(SYS_setresuid, user->uid, user->uid, user->uid) == 0;
}

/* The user may trace such a child, which is outside the job's limits. So nothing may outlive it. */
static bool confine(void)
{
    const struct rlimit no_children = {0, 0};
    const struct rlimit memory = {MAX_USER_MEMORY, MAX_USER_MEMORY};
    setrlimit(RLIMIT_DATA, &memory); /* fails only where the limit is lower already */
    return setrlimit(RLIMIT_NPROC, &no_children) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

static int run(void *argument)
{
    const Launch *launch = argument;
    setsid();
    reset_signals();
    /* slurmstepd is exempt from the OOM killer; its children must not be. */
    write_zero("/proc/self/oom_score_adj");
    if (launch->cgroup_procs)
        write_zero(launch->cgroup_procs);
    if (arrange_descriptors(launch) && chdir("/") == 0 &&
        (!launch->identity || (become(launch->identity) && confine())))
        execve(launch->arguments[0], (char *const *)launch->arguments,
               (char *const *)launch->environment);
    _exit(EXIT_CANNOT_RUN);
}

int child_start(const Launch *launch, Child *child, Message *message)
{
    /* The child has its own copy of all memory, this included. */
    _Alignas(16) char stack[STACK_SIZE];
    const int flags = SIGCHLD | CLONE_PIDFD | (launch->detached ? CLONE_PARENT : 0);
    *child = (Child){.pidfd = -1, .detached = launch->detached};
    child->pid = clone(run, stack + sizeof stack, flags, (void *)launch, &child->pidfd);
    if (child->pid < 0)
        return message_fail(message, "cannot start %s: %m", launch->arguments[0]);
    return 0;
}

bool child_succeeds(Child *child, Deadline deadline)
{
    const struct timespec pause = {.tv_nsec = 200000};
    int status;
    pid_t reaped;
    while ((reaped = waitpid(child->pid, &status, WNOHANG)) == 0) {
        if (deadline_has_passed(deadline))
            return false;
        nanosleep(&pause, NULL);
    }
    child->pid = 0;
    return reaped > 0 && status == 0;
}

void child_end(Child *child)
{
    /* The id of a process that someone else reaps may be another's by now. */
    if (child->pidfd >= 0) {
        syscall(SYS_pidfd_send_signal, child->pidfd, SIGKILL, NULL, 0);
        close(child->pidfd);
    } else if (!child->detached && child->pid > 0) {
        kill(child->pid, SIGKILL);
    }
    *child = (Child){.pidfd = -1};
}
