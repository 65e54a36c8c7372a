/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The user's options: the text after --nperf= or "nperf run --set". The plugin links this, so it
 * uses libc only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    OPTIONS_MAX_TEXT = 1024,
    OPTIONS_MAX_LABEL = 200,
};

typedef enum {
    BIND_AUTO,
    BIND_TASKS,
    BIND_THREADS,
    BIND_OFF,
} BindMode;

typedef struct {
    bool enabled; /* false for "off" */
    BindMode bind;
    double interval; /* seconds; 0 lets it grow with the step's age */
    bool counters;
    bool code;
    char label[OPTIONS_MAX_LABEL + 1];
} Options;

/* Parses "off", "on" or KEY=VALUE,...; NULL and "" give the defaults. Returns 0, or -1 with a
 * message that names the valid choices. */
int options_parse(const char *text, Options *options, char *message, size_t message_size);
