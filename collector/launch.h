/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The collector's end of the protocol in common/control.h. */
#pragma once

#include "collector/privileges.h"
#include "common/options.h"
#include "common/record.h"

/* What the launcher says before "start". */
typedef struct {
    Identity user;
    Options options;
    GArray *tasks; /* pid_t, by index */
    GHashTable *environment;
    Record *record; /* with the launcher's facts */
} Launch;

/* Reads packets up to "start". */
Launch *launch_receive(GError **error);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

typedef enum {
    STEP_RUNS,
    STEP_ENDED,
    STEP_ABANDONED, /* the launcher has died, and the tasks may run on */
} StepState;

/* Reads one packet of a running step. */
StepState launch_follow(Record *record);

/* argument may be NULL. It never waits: a launcher that has gone needs no reply. */
void launch_reply(const char *word, const char *argument);
