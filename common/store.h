/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The store: STORE/UID/JOB/STEP.NODE.START.h5, where JOB is the job's id, followed by "@" and its
 * alias if it has one. Everything in it is made by its owner, never by root on the owner's behalf.
 * A shared store has mode 1777. With mode 3777, the group of the store may read all of it. */
#pragma once

#include "common/config.h"
#include "common/record.h"

/* The configured store, or else "nperf" in the user's XDG data folder. The caller frees it. */
char *store_path(const Config *config);

/* The effective user's folder in it. The caller frees it. */
char *store_user_path(const char *store);

/* Opens the folder of the record's job for the effective user, and makes what is missing of the
 * path. It follows no link below the store and refuses a folder that belongs to someone else, and
 * a store that another user has made in a folder that is open to all.
 * Returns an O_PATH descriptor, or -1. */
int store_open_job(const char *store, const Record *record, GError **error);

/* The record's file name. It holds the step's start, so a reused id overwrites nothing. */
char *store_record_name(const Record *record);

/* Writes a finished record to its place. */
bool store_save(const char *store, const Record *record, GError **error);

/* Takes an id like "run7" that none of the effective user's jobs has. The caller frees it. */
char *store_reserve_id(const char *store, const char *prefix, GError **error);
