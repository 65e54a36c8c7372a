/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells the collector the facts of a step. Whatever decides what may be measured (the user, the
 * CPUs, job.exclusive) comes from Slurm. Names and sizes come from the job's environment. */
#pragma once

#include "spank/collector.h"
#include "spank/job.h"

void describe_step(spank_t spank, const Job *job, Collector *collector);

/* After the last task. The time limit is in seconds, or 0. */
void describe_end(int exit_code, long time_limit, Collector *collector);
