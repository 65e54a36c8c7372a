/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finding jobs in the store. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The job folders (char *) of the effective user or of all users whose folders can be read, with
 * the most recently changed first. */
GPtrArray *locate_all(const char *store, bool all_users, GError **error);

/* The folders (char *) that an id without a step names: one, or the members of an array or a
 * heterogeneous job in order. The user's own are preferred. "last" is the user's newest job. */
GPtrArray *locate_job(const char *store, const char *id, GError **error);

/* The record files (char *) in a job's folder, by name. */
GPtrArray *locate_records(const char *folder, GError **error);

/* Whether the folder has a record, or the summary of pruned ones. */
bool locate_holds_job(const char *folder);
