/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A process's I/O to files. The kernel has two counts. That of storage leaves out reads from the
 * page cache, and all traffic of some network file systems. That of read() and write() includes
 * pipes, sockets and terminals. The second is used where the process's open descriptors show that
 * it is about files, and the first everywhere else. */
#pragma once

#include "collector/os/process.h"

typedef struct {
    double bytes[DIRECTION_COUNT];
    double calls;
} FileIo;

/* Adds the process's part in the last interval. */
void file_io_add(FileIo *sum, Process *process, const GArray *mounts);

typedef enum {
    TARGET_NOTHING, /* too little passes through it to matter */
    TARGET_STREAM,
    TARGET_LOCAL_FILE,
    TARGET_NETWORK_FILE,
    TARGET_COUNT
} Target;

/* From the text of a link in /proc/PID/fd. It never touches the file, whose server may hang. */
Target file_io_target(const char *link, const GArray *mounts);
