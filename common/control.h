/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a launcher (the plugin, or "nperf run") talks to nperf-collect. Only constants are here,
 * since the plugin links none of our libraries.
 *
 * The launcher starts "nperf-collect [--config FILE] [--store DIR]" with a clean environment and
 * one end of a SOCK_SEQPACKET socket pair as CONTROL_FD. Each packet is one line of text without
 * its newline: a word below, then its arguments, separated by single blanks. An empty FILE means
 * that there is no configuration. */
#pragma once

enum {
    CONTROL_FD = 3,
    CONTROL_MAX_PACKET = 16384,
};

/* To the collector, before "start", in any order. */
#define CONTROL_USER "user"       /* UID GID GROUP...: whom to become; absent: stay who it is */
#define CONTROL_OPTIONS "options" /* the user's option text */
#define CONTROL_FACT "fact"       /* NAME VALUE, as in facts.h; also allowed later */
#define CONTROL_ENV "env"   /* NAME VALUE of the job's environment: untrusted, never applied */
#define CONTROL_TASK "task" /* INDEX PID: a task that is forked and has not yet run */

/* The launcher holds the tasks until it reads "ready" or its deadline passes. */
#define CONTROL_START "start"
#define CONTROL_READY "ready"

/* The last task has been reaped. The end of the connection leaves an incomplete record. */
#define CONTROL_STOP "stop"

/* From the collector. */
#define CONTROL_DONE "done"     /* the record is in the store; argument: the store's path */
#define CONTROL_FAILED "failed" /* a sentence for the user: why there is no record */
