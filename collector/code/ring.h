/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The records in perf_event ring buffers: which ones to ask for, and how to read them. */
#pragma once

#include "collector/code/event.h"

#include <glib.h>
#include <linux/perf_event.h>

typedef struct {
    int fd;
    struct perf_event_mmap_page *page;
    size_t size; /* of the data behind the first page */
} Ring;

/* Asks for samples in the format that rings_read() expects. */
void ring_request_samples(struct perf_event_attr *attributes);

/* Asks for the other kinds of Event; one event among those that watch a thread does so. */
void ring_request_processes(struct perf_event_attr *attributes);

/* Makes a buffer for the events of one CPU (pid 0) or one thread (cpu -1). Its descriptor becomes
 * readable when it is half full. The size is a power of two. Sets errno on failure. */
bool ring_open(Ring *ring, pid_t pid, int cpu, size_t size);
void ring_close(Ring *ring);

/* Takes all records up to now out of the rings and hands them over in the order of time. */
void rings_read(const Ring *rings, size_t count, EventHandler *handler, void *data);

/* The system call, on the clock of the rings. */
int perf_event_open(struct perf_event_attr attributes, pid_t pid, int cpu, unsigned long flags);

int64_t monotonic_nanoseconds(void);
