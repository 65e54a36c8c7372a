/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The runs that a study is made of, gathered from whatever a user names. */
#pragma once

#include "report/studies/sample.h"

/* One run. Strings are NULL where not known, and equal strings are the same pointer. */
typedef struct {
    const char *id;
    const char *name, *label, *command;
    const char *origin;
    const char *folder;  /* in which its file was given; NULL for a job from a store */
    const char *machine; /* its node type, or else what tells its hardware from others */
    guint position;      /* among those named, from 1 */
    double start;
    int nodes, cores, tasks;
    int gpus;          /* that do the work */
    bool kernels_only; /* a profile of GPU kernels, whose cores mean nothing */
    int domain_cores;  /* in a NUMA domain; 0 if not known */
    GArray *state;     /* Fact, by name */
    Sample whole;
    GArray *kernels; /* Sample */
} Trial;

typedef struct {
    GPtrArray *list;     /* Trial, in the order in which they were named */
    GPtrArray *left_out; /* const char *: what could not be used, and why */
    /* A job that runs one program at several sizes gives a trial for each of those steps. */
    bool split_steps;
    GStringChunk *strings;
} Trials;

Trials *trials_new(bool split_steps);
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

/* The one copy of the text, which lives as long as the trials; NULL for NULL. */
const char *trials_keep(Trials *trials, const char *text);

/* Adds a trial for the job, or one for each run in a foreign file. A job
 * that did not end well is left out. */
void trials_add(Trials *trials, const Summary *summary, const char *folder);

/* Adds what the operands name, and then the user's jobs with each of the labels. Both lists end
 * with NULL or are NULL. Foreign files that cannot be read are left out; an unknown job or label
 * is an error. config and machine are as for analyzer_new(). */
bool trials_gather(Trials *trials, const Config *config, const char *machine,
                   const char *const *operands, const char *const *labels, GError **error);

/* Whether it is a run of "nperf machine check". */
static inline bool trial_is_check(const Trial *trial)
{
    return g_strcmp0(trial->origin, "check") == 0;
}

/* The value of a fact of its state; or NULL. */
const char *trial_fact(const Trial *trial, const char *name);

/* Removes each trial (Trial *, borrowed) that is the same measurement as one before it, since a
 * copy is no repeat. Returns how many. */
guint trials_drop_copies(GPtrArray *trials);

static inline bool trial_is_on_gpus(const Trial *trial)
{
    return trial->gpus > 0 || trial->kernels_only;
}
