/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plugin's end of the connection to one nperf-collect; common/control.h has the protocol.
 * The first failure is kept, and every later call does nothing, so callers need not check. */
#pragma once

#include "common/control.h"
#include "spank/child.h"
#include "spank/settings.h"

typedef struct {
    Child child;
    int socket;      /* -1 if there is no collector */
    bool has_record; /* if only a part of one */
    bool failed;
    Message failure;
    char store[PATH_MAX]; /* empty until the collector is done */
} Collector;

/* Starts it as the caller, outside the job's cgroups, and tells it whom to become. */
void collector_launch(Collector *collector, const Settings *settings, const Identity *user);

/* Sends one packet. A text that is too long is cut. */
void collector_send(Collector *collector, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define collector_send_fact(collector, name, format, ...)                                          \
    collector_send(collector, CONTROL_FACT " %s " format, name, __VA_ARGS__)

/* Waits briefly for the first sample. A collector that is late goes on, and misses the start. */
void collector_start(Collector *collector);

/* Waits briefly for the record. */
void collector_stop(Collector *collector);

/* Kills a collector that is still there. */
void collector_close(Collector *collector);
