/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One process of the step. Its CPU clock is read at every sample; its files only if that has moved.
 *
 * The kernel adds a process's totals to those of the parent that waits for it. That is how
 * children count that live between two samples, and the last moments of all others. What was
 * already counted of a child becomes a debt of its parent. */
#pragma once

#include "collector/os/threads.h"

#include <time.h>

/* Running totals. Those of I/O include the children that were waited for. */
typedef enum {
    TALLY_CPU,
    TALLY_SYSTEM,
    TALLY_CHILD_CPU,
    TALLY_CHILD_SYSTEM,
    TALLY_STORAGE_READ, /* bytes that came from or go to storage */
    TALLY_STORAGE_WRITE,
    TALLY_PASSED_READ, /* bytes through read() and write(), whatever the descriptor */
    TALLY_PASSED_WRITE,
    TALLY_CALLS_READ,
    TALLY_CALLS_WRITE,
    TALLY_COUNT
} Tally;

typedef enum {
    DIRECTION_READ,
    DIRECTION_WRITE,
    DIRECTION_COUNT
} Direction;

/* Bytes, from /proc/PID/status. */
typedef struct {
    double anonymous, shared, files;
    double high_water; /* of their sum */
    double passed;     /* by how much a new high water in the last interval is above the sum now */
} Resident;

enum {
    NO_TASK = -1
};

typedef struct {
    pid_t pid;
    int task; /* that it descends from, or NO_TASK */
    ProcStat stat;
    Threads threads;
    Resident resident;
    double remote_share;              /* of its pages; NAN until placement.h has looked */
    bool io_known;                    /* a process can hide its I/O from its owner */
    bool uses_files[DIRECTION_COUNT]; /* when file_io.h last looked at its descriptors */

    /* In the last interval. */
    double change[TALLY_COUNT];
    bool appeared, ran, reaped_child, touched_memory, gone;

    double total[TALLY_COUNT], counted[TALLY_COUNT];
    double debt[TALLY_COUNT], old_debt[TALLY_COUNT];
    clockid_t clock;
    KernelFile stat_file, io_file, status_file;
} Process;

/* Reads nothing yet. NULL if there is no such process. */
Process *process_new(pid_t pid, int task);
void process_free(Process *process);

/* A sample is process_read() of all processes, parents first; then process_bequeath() of those
 * that have gone; then process_settle() of the others, which sets change. */
void process_read(Process *process);
void process_bequeath(const Process *process, Process *heir);
void process_settle(Process *process);

/* process_read() without the I/O and the threads. */
void process_read_times(Process *process);

/* After settling: takes what the debtor still owes out of another's change. */
void process_collect_debt(Process *debtor, Process *payer);

/* Brings resident up to date. */
void process_read_memory(Process *process);

/* Zero for a zombie. */
int process_thread_count(const Process *process);
