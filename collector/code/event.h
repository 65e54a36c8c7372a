/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the kernel reports about the step's processes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    REGISTER_COUNT = 16,
    STACK_WORDS = 44,
    VARIABLE_COUNT = REGISTER_COUNT + STACK_WORDS,
};

/* A thread at one moment. Its variables never leave this process's memory. */
typedef struct {
    uint64_t ip;    /* in user space, also while the thread is in the kernel; 0 if unknown */
    bool in_kernel; /* on behalf of the instruction at ip */
    int64_t period; /* of the timer that took it, in nanoseconds */
    bool has_registers;
    int stack_words; /* how many could be read */
    /* The general registers of x86-64 in the order of their encoding, then the top of the stack. */
    uint64_t variables[VARIABLE_COUNT];
} Snapshot;

/* Executable memory. */
typedef struct {
    uint64_t start, size, offset;
    uint64_t inode, generation; /* inode 0: no file is behind it */
    const char *path;
} MapEvent;

typedef enum {
    EVENT_SAMPLE,
    EVENT_MAP,
    EVENT_EXEC,
    EVENT_FORK, /* a new thread, which is a new process unless pid equals parent */
    EVENT_EXIT, /* of a thread */
    EVENT_LOST,
} EventKind;

typedef struct {
    EventKind kind;
    int64_t time; /* nanoseconds on the monotonic clock */
    pid_t pid, tid;
    union {
        Snapshot snapshot;
        MapEvent map;
        const char *program;
        pid_t parent;
        uint64_t lost;
    };
} Event;

/* The event and its strings last until the handler returns. */
typedef void EventHandler(const Event *event, void *data);
