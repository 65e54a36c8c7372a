/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A process that counts on a fixed set of CPUs of one socket. LIKWID may exit, crash, hang or
 * leak; that costs a worker and one slice. A worker whose owner has died clears the counters. */
#pragma once

#include "collector/owner/backend.h"

enum {
    WORKER_FINISH = -1
};

typedef struct {
    pid_t pid; /* 0 while there is none */
    int channel;
    bool is_finishing;
    cpu_set_t cpus;
    bool with_socket;
    Slice *slice; /* shared with the process, which writes it only on an order */
} Worker;

/* Without a process. */
void worker_init(Worker *worker);

/* Starts a process that counts the group. It answers like an order. */
void worker_start(Worker *worker, const Backend *backend, const EventSet *set, int group);

/* Ends the slice, and begins one with the given group or ends the process. */
void worker_order(Worker *worker, int group);

/* Waits for the answer, with a deadline. On GAP_IN_USE the process has left the counters to
 * somebody else, and on GAP_FAILED it has died. Either way, and after its last order, it is gone.
 */
Gap worker_wait(Worker *worker);

/* Ends the process, if there is one, and waits for it. */
void worker_finish(Worker *worker);
