/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the kernel's events into the columns of a record. */
#pragma once

#include "collector/code/classes.h"
#include "collector/code/timers.h"

typedef struct profile Profile;

/* Adds the step's columns to its record. It takes the classes over. */
Profile *profile_new(const Step *step, Classes *classes, TimerFacts facts);
void profile_free(Profile *profile);

/* An EventHandler; data is the profile. */
void profile_add(const Event *event, void *data);

/* Ends a batch of events. Loops are judged by what they did lately, so batches should be short. */
void profile_settle(Profile *profile);

/* Puts what has been settled since the last call into the record's last row. */
void profile_put(Profile *profile, double row_seconds);

/* Changes the CPU time that each later sample stands for. */
void profile_set_sample_seconds(Profile *profile, double seconds);
