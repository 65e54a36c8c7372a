/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The index: one reader's private SQLite cache of the entries in one store. The process that has it
 * open has it to itself. After the first failure every call does nothing, and index_check() tells.
 */
#pragma once

#include "report/cluster/entry.h"
#include "report/cluster/workers.h"

#define INDEX_VERSION 1

typedef struct index Index;

/* Waits for any other run. An index of another version or fingerprint, or one that is no database,
 * starts again empty. Fails if there is no private folder for it. */
Index *index_open(const char *store, const char *fingerprint, Progress progress, GError **error);

/* An index that lasts until it is closed. */
Index *index_open_temporary(void);

/* Saves what was put. A damaged index is removed, so that the next one is sound. */
void index_close(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_close)

bool index_check(const Index *index, GError **error);
bool index_is_damaged(const Index *index);
const char *index_path(const Index *index); /* "" for a temporary one */

/* When it was last brought up to date, in seconds since 1970; NAN if never. */
double index_updated(Index *index);
void index_set_updated(Index *index);

/* The names (char *) of the users' folders that it knows jobs of. */
GPtrArray *index_homes(Index *index);

/* Folder: those that it knows in one user's folder. files is 0 unless the folder is watched. */
GArray *index_folders(Index *index, const char *home);

/* Replaces what is known of a folder. runs is an array of ENTRY_TYPE; it and problem may be NULL.
 */
void index_put(Index *index, const Folder *folder, GVariant *runs, const char *problem);
void index_forget(Index *index, const char *path);

/* One run. All that it points to is the index's, until the next call. */
typedef struct {
    const char *path;
    int number;   /* among the folder's runs, from 0 */
    bool is_last; /* of them */
    uid_t owner;
    Entry entry;
} IndexRow;

/* All runs, in an order that depends on nothing but their paths. False after the last. */
bool index_next(Index *index, IndexRow *row);

/* The words of the finding whose cure saves a run most; "" where there are none. */
typedef struct {
    const char *evidence, *advice, *paste;
    GStringChunk *strings;
} Remedy;

/* One run. What the row points to lasts as long as the result. NULL on failure. */
Remedy *index_fetch(Index *index, const char *path, int number, IndexRow *row);
void remedy_free(Remedy *remedy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remedy, remedy_free)

/* The folders that could not be read in full, by path. False after the last. */
bool index_next_problem(Index *index, Folder *folder, const char **problem);

/* When the first of Slurm's jobs began; NAN without one. */
double index_first_slurm_job(Index *index);
