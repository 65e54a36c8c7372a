/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A thread's time in the kernel, for which an unprivileged timer delivers no samples. */
#pragma once

#include "collector/code/recent.h"
#include "collector/code/timers.h"

/* Starts as zeros. */
typedef struct {
    struct {
        int64_t period, time;
    } ticks[TIMER_COUNT];
    Poll yields;
    double explained; /* seconds of its CPU time; 0 unless it waits in the kernel */
} Hidden;

/* Takes a sample that stands for those seconds, and returns how many are missing before it.
 * yields: it is in a function that waits through system calls. */
int hidden_count_ticks(Hidden *hidden, const Event *sample, double seconds, bool yields);

/* The seconds that the thread has waited in the kernel since the last call, beyond those ticks. */
double hidden_take_waiting(Hidden *hidden, pid_t tid);
