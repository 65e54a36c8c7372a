/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The launcher's end of the protocol in common/control.h, for "nperf run". */
#pragma once

#include "common/config.h"

typedef struct collector Collector;

/* Starts nperf-collect in a session of its own, and not as a child of this process. */
Collector *collector_start(const Config *config, const char *store, GError **error);
void collector_free(Collector *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collector, collector_free)

/* Sends a packet, cut to the greatest length. A failure shows in the next reply. */
void collector_send(Collector *collector, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A NULL value sends nothing. */
void collector_send_fact(Collector *collector, const char *name, const char *value);
void collector_send_count(Collector *collector, const char *name, double count);

/* Sends a word and waits, up to a deadline, for the expected reply. */
bool collector_ask(Collector *collector, const char *word, const char *expected, GError **error);
