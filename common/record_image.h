/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A record as the bytes of an HDF5 file. They are put together in memory, so that HDF5 never meets
 * a full or hung file system. */
#pragma once

#include "common/record.h"

#include <sys/types.h>

/* Room for rows that are written in place later. */
typedef struct {
    size_t rows;          /* in all; set by the caller */
    off_t time_offset;    /* of the first double in the file */
    off_t samples_offset; /* of the first float */
} Room;

/* Without room it is compressed. */
GBytes *record_image_new(const Record *record, Room *room, GError **error);

/* The rows from the given one on, without the gaps between them. The caller frees them. */
float *record_pack_rows(const Record *record, size_t first, size_t count);
