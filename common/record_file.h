/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Records as HDF5 files. Each file is written under a temporary name and renamed, so that a file
 * with a record's name always opens. */
#pragma once

#include "common/record.h"

enum {
    RECORD_VERSION = 1,
    RECORD_MAX_VALUES = 1 << 28, /* rows times columns */
};

/* Fails on a file that is damaged, no record, of a later version or beyond the limits. Columns of
 * metrics that this release does not know are left out. Not thread-safe: HDF5 is not.
 * For root, a file or link of another user's is read by a child process with that user's rights. */
Record *record_load(const char *path, GError **error);

/* Writes the finished, compressed file into an open folder, in place of any of that name. The
 * file may be read by those who may read the folder. */
bool record_save(const Record *record, int folder, const char *name, GError **error);

/* The file of a record that still grows. It is uncompressed and has room for further rows, which
 * are written in place without HDF5: that costs two writes, and no kill can tear it. */
typedef struct live_file LiveFile;

/* Writes nothing yet. The folder stays the caller's, and must stay open. */
LiveFile *live_file_new(int folder, const char *name);
void live_file_free(LiveFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveFile, live_file_free)

/* Brings the file up to date. It is rewritten only when its room has run out or the record's
 * layout_version has changed. After a failure the old file stands and the call can be repeated. */
bool live_file_update(LiveFile *file, const Record *record, GError **error);
