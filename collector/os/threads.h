/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The threads of one process. Those that have long been asleep are read only when the process has
 * used CPU time that the others do not account for, so a large idle pool costs nothing. */
#pragma once

#include "collector/os/procfs.h"

typedef struct {
    pid_t tid;
    char state;
    bool sleeps_on_io;            /* when last found asleep, it was uninterruptible */
    int cpu;                      /* that it ran on last */
    double run, wait, migrations; /* in the last interval: seconds, seconds and a count */

    SchedStat seen;
    double migrations_seen;
    int idle_samples, migration_skips;
    long listed_at; /* the newest id on the node when its children were last listed */
    int listings;   /* since then */
    bool awake;
    KernelFile schedstat_file, stat_file, sched_file, children_file;
} Thread;

typedef struct {
    pid_t pid;
    GHashTable *all;    /* Thread * by tid */
    GPtrArray *awake;   /* Thread *: all that ran, waited or were blocked lately */
    double unexplained; /* seconds */
    int unsearched;     /* samples */
} Threads;

void threads_init(Threads *threads, pid_t pid);
void threads_clear(Threads *threads);

/* Ends an interval in which the process used the given CPU time. */
void threads_update(Threads *threads, const ProcStat *process, double cpu_seconds);

/* Appends the children (pid_t) of the threads that may have forked in the last interval. newest_id
 * is the id that the kernel gave out last, or 0 if that is not known. */
void threads_list_children(const Threads *threads, long newest_id, GArray *pids);
