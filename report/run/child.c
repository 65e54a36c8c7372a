/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/run/child.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
static struct sigaction saved_actions[G_N_ELEMENTS(passed_signals)];
static volatile sig_atomic_t recipient;

static void pass_signal(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    const int saved_errno = errno;
    /* A key at the terminal has reached the child too, and so has what it sent to its group. */
    const bool from_key = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (!from_key && info->si_pid != recipient)
        kill(recipient, number);
    errno = saved_errno;
}

static void pass_signals_to(pid_t pid)
{
    recipient = pid;
    const struct sigaction action = {.sa_sigaction = pass_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &action, &saved_actions[i]);
}

G_NORETURN static void run_after_gate(int gate, char *const *argv, char *const *environment)
{
    char byte;
    TEMP_FAILURE_RETRY(read(gate, &byte, 1));
    execvpe(argv[0], argv, environment);
    const int status = errno == ENOENT ? CHILD_NOT_FOUND : CHILD_CANNOT_RUN;
    dprintf(STDERR_FILENO, "nperf: cannot run %s: %m\n", argv[0]);
    _exit(status);
}

bool child_fork(Child *child, char *const *argv, char *const *environment, GError **error)
{
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot start %s", argv[0]);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    *child = (Child){.pid = fork(), .gate = gate[1]};
    if (child->pid == 0) {
        close(gate[1]);
        run_after_gate(gate[0], argv, environment);
    }
    close(gate[0]);
    if (child->pid < 0) {
        close(gate[1]);
        return fail_errno(error, "cannot start %s", argv[0]);
    }
    signal(SIGCHLD, SIG_DFL); /* ignored, it would take the exit status away */
    pass_signals_to(child->pid);
    return true;
}

/* Leaves it a zombie. The C library's waitid() hides the system call's last argument. */
static bool await_any(siginfo_t *info, struct rusage *usage)
{
    return TEMP_FAILURE_RETRY(syscall(SYS_waitid, P_ALL, 0, info, WEXITED | WNOWAIT, usage)) == 0;
}

void child_run(Child *child)
{
    close(child->gate);
    siginfo_t info = {0};
    struct rusage usage = {0};
    while (await_any(&info, &usage) && info.si_pid != child->pid)
        waitpid(info.si_pid, NULL, 0);
    child->signal = info.si_code == CLD_EXITED ? 0 : info.si_status;
    child->status = child->signal ? CHILD_SIGNAL_BASE + child->signal : info.si_status;
    child->most_rss = 1024.0 * (double)usage.ru_maxrss;
}

void child_reap(const Child *child)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaction(passed_signals[i], &saved_actions[i], NULL);
    waitpid(child->pid, NULL, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void child_repeat_signal(const Child *child)
{
    if (!child->signal)
        return;
    prctl(PR_SET_DUMPABLE, 0); /* or our core file would replace the command's */
    signal(child->signal, SIG_DFL);
    raise(child->signal);
}
