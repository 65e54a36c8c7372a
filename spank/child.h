/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Starting a program from inside Slurm, and waiting for it no longer than a deadline. */
#pragma once

#include "spank/message.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Milliseconds on the monotonic clock. */
typedef int64_t Deadline;

Deadline deadline_after(int milliseconds);
bool deadline_has_passed(Deadline deadline);

/* Waits for poll events on a descriptor. False if the deadline passes first. */
bool deadline_wait(Deadline deadline, int descriptor, short events);

typedef struct {
    uid_t uid;
    gid_t gid;
    const gid_t *groups;
    int group_count;
} Identity;

typedef struct {
    const char *const *arguments; /* the first is the program's path */
    const char *const *environment;
    int descriptor;           /* the only one it inherits... */
    int inherit_as;           /* ...under this number; the rest of 0 to 2 are /dev/null */
    const Identity *identity; /* whom it becomes for good, unable to fork; or NULL */
    const char *cgroup_procs; /* the file through which it enters another cgroup; or NULL */
    bool detached;            /* it becomes the caller's sibling, not its descendant */
} Launch;

typedef struct {
    pid_t pid;
    int pidfd; /* -1 before Linux 5.2 */
    bool detached;
} Child;

/* Returns at once. A child that cannot run its program just exits. */
int child_start(const Launch *launch, Child *child, Message *message);

/* For a child that is not detached: whether it exits with 0 by the deadline. */
bool child_succeeds(Child *child, Deadline deadline);

/* Kills it if it still runs, and forgets it. Never waits. */
void child_end(Child *child);
