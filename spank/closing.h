/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The lines that end a job's standard error. */
#pragma once

#include "spank/child.h"
#include "spank/settings.h"

typedef struct {
    const char *job;                /* as "nperf report" takes it */
    const char *store;              /* NULL or empty: the configured one */
    const Identity *identity;       /* whom the report runs as; NULL: the caller */
    const char *const *environment; /* the report's */
    bool has_record;                /* is known to have one */
} Closing;

/* Prints the verdict and the command for the full report; only the command if the verdict is not
 * ready within 2 s. A job in which nothing was recorded gets no line. */
void closing_print(const Settings *settings, const Closing *closing);

/* Writes to standard error, unless that is a pipe that stays full. */
void closing_tell(const char *format, ...) __attribute__((format(printf, 1, 2)));
