/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading and parsing the kernel's small text files. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* A file that is read again and again. Opening one costs more than reading it, so it stays open,
 * as long as half of the process's descriptors are free. All zeros is a closed file. */
typedef struct {
    int fd;
    bool open, kept;
} KernelFile;

typedef struct {
    char text[8192];
} FileText;

/* Reads the file from its start. The path is formatted only if it has to be opened. */
bool kernel_file_read(KernelFile *file, FileText *content, const char *path_format, ...)
    G_GNUC_PRINTF(3, 4);
void kernel_file_close(KernelFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KernelFile, kernel_file_close)

/* Appends to ids (pid_t) all that a file like cgroup.procs lists. */
void kernel_file_read_ids(KernelFile *file, GArray *ids, const char *path_format, ...)
    G_GNUC_PRINTF(3, 4);

/* The number on the line that begins with the key and a blank or colon. NAN if there is none. */
double keyed_number(const char *text, const char *key);

/* /proc/PID/stat. What belongs to children covers those that were waited for, with theirs. */
typedef struct {
    char name[16];
    char state;
    pid_t parent;
    bool forked_only; /* no exec since, so it may share pages with its parent */
    double faults, child_faults;
    double system_seconds, child_seconds, child_system_seconds;
    int threads;
    double start_ticks;
    double resident_pages;
    int cpu; /* that it ran on last */
} ProcStat;

bool proc_stat_parse(const char *text, ProcStat *stat);

/* /proc/PID/task/TID/schedstat. */
typedef struct {
    double run_seconds, wait_seconds;
    double slices; /* how often it was put on a CPU */
} SchedStat;

bool sched_stat_parse(const char *text, SchedStat *stat);

typedef struct {
    char *root; /* the folder of the file system that is mounted */
    char *point;
    char *type;
    char **options; /* of the file system */
} Mount;

/* The mounts (Mount) of a mountinfo file; none if it cannot be read. */
GArray *mounts_load(const char *path);

/* Whether the path is the folder or lies below it. */
bool path_is_within(const char *path, const char *folder);
