/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the reader and the writer of record files share. */
#pragma once

#include "common/record.h"

#include <hdf5.h>

#define LAYOUT_VERSION "nperf_record_version"
#define LAYOUT_FACTS "facts"
#define LAYOUT_CPUS "cpus"
#define LAYOUT_COLUMNS "columns"
#define LAYOUT_TIME "time"
#define LAYOUT_SAMPLES "samples"

/* A row of the dataset "columns". Its label is as wide as the longest in the file. */
typedef struct {
    char metric[32];
    char unit[12];
    char source[12];
    char scope[12];
    int index;
    char label[];
} StoredColumn;

/* Any HDF5 identifier that closes itself: "g_auto(Handle) file = H5Fopen(...)". HDF5 fails cleanly
 * when given an invalid one, so a chain of calls needs only its last result checked. */
typedef hid_t Handle;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Handle, H5Idec_ref, H5I_INVALID_HID)

/* Silences HDF5 and keeps it from loading plug-ins. Call it before any other HDF5 function. */
void layout_init(void);

/* New identifiers, which the caller closes. label_size is a multiple of sizeof(int). */
hid_t layout_file_access(void);
hid_t layout_string_type(size_t size);
hid_t layout_cpu_type(void);
hid_t layout_column_type(size_t label_size);
