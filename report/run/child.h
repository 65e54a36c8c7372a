/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command of "nperf run". It stays in this process's group, with its terminal, descriptors and
 * signal settings, so that it behaves as it would alone. There is one at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Exit statuses, as a shell has them. */
enum {
    CHILD_CANNOT_RUN = 126,
    CHILD_NOT_FOUND = 127,
    CHILD_SIGNAL_BASE = 128,
};

typedef struct {
    pid_t pid;
    int gate;        /* the child waits for this to be closed */
    int status;      /* once it has ended, as a shell gives it */
    int signal;      /* that ended it, or 0 */
    double most_rss; /* bytes, of the largest among it and the descendants that were waited for */
} Child;

/* Forks a child that waits before it runs the command. From now on, signals that are sent to this
 * process go to the child, and its orphans become children of this process. */
bool child_fork(Child *child, char *const *argv, char *const *environment, GError **error);

/* Lets the command run and waits for its end. It is not reaped, so /proc still has its totals. */
void child_run(Child *child);

/* Reaps it, and gives this process its signals back. */
void child_reap(const Child *child);

/* If a signal ended the command, ends this process by the same: a shell leaves its loop only when
 * its own child has died of the interrupt. */
void child_repeat_signal(const Child *child);
