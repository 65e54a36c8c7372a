/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Walking the store without opening any record. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* A job's folder. */
typedef struct {
    char *path;    /* below the store: "1000/42" */
    uid_t owner;   /* of the folder, whatever the path or the records say */
    gint64 stamp;  /* changes when a file is added, replaced or removed, or the folder's mode */
    gint64 files;  /* changes with any of its files too; see home_stamp_files() */
    bool is_fresh; /* changed so lately that a further change may leave the stamp as it is */
} Folder;

/* Folder; it frees their paths. */
GArray *folder_array_new(void);

/* Whether the records in a folder may say that the job is somebody else's than its owner's. Only
 * root and the store's owner may, who import the site's archives. */
static inline bool owner_is_trusted(uid_t owner, uid_t store_owner)
{
    return owner == 0 || owner == store_owner;
}

/* One user's folder in the store. Where root is refused, as on NFS, it reads files as that user
 * while the folder is open. */
typedef struct home Home;

/* The names (char *) of the users' folders, in order. Empty if the store is not there. */
GPtrArray *scan_homes(const char *store, GError **error);

/* NULL if it cannot be read. */
Home *home_open(const char *store, const char *name);
void home_close(Home *home);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Home, home_close)

/* False after the last. The path is the home's, until the next call. */
bool home_next(Home *home, Folder *folder);

/* Sets folder->files, which is never 0 then. It costs a look at each file. */
void home_stamp_files(const Home *home, Folder *folder);

/* The name of a user, or the number where there is none. It is never freed. */
const char *user_name(uid_t uid);
