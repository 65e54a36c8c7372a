/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finding jobs in the store. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The job folders (char *) of the effective user or of all users whose folders can be read, with
 * the most recently changed first. */
GPtrArray *locate_all(const char *store, bool all_users, GError **error);

/* Whether a name means a job in the store, rather than a file or folder. */
bool locate_is_id(const char *name);

/* What an id names. */
typedef struct {
    char *id, *step;    /* the step is NULL for the whole job */
    GPtrArray *folders; /* char *: one, or the members of an array or heterogeneous job in order */
} Location;

/* The name is "last", the user's newest job, or an id as Slurm spells it: 42, 42_3, 42_[1-5,7],
 * 42_* or 42+1, with or without a step. The user's own jobs are preferred. */
Location *locate_job(const char *store, const char *name, GError **error);
void location_free(Location *location);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Location, location_free)

/* The record files (char *) in a job's folder, by name. */
GPtrArray *locate_records(const char *folder, GError **error);

/* Whether the folder has a record, or the summary of pruned ones. */
bool locate_holds_job(const char *folder);
