/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Columns of useful time for the busy threads. A thread gets a lane once it has shown itself busy.
 * When it ends, a later thread takes the lane over, so that a program that starts new workers all
 * the time has as many lanes as it has workers at once. A lane that nobody holds has no value. */
#pragma once

#include "collector/code/processes.h"
#include "common/record.h"

typedef struct lanes Lanes;
typedef struct lane Lane;

/* A thread's part. Starts as zeros. */
typedef struct {
    Lane *lane;
    int64_t since; /* until it has a lane: its time since then, in seconds */
    double sampled, useful;
} Runner;

Lanes *lanes_new(int cpu_count);
void lanes_free(Lanes *lanes);

void lanes_count(Lanes *lanes, Runner *runner, const Process *process, const Event *sample,
                 double seconds, bool useful);

/* For a thread that has ended. */
void runner_leave(Runner *runner);

/* Puts the time since the last call into the record's last row. */
void lanes_put(Lanes *lanes, Record *record, double row_seconds);
