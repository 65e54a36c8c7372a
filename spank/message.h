/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plugin's way with errors: a function that fails returns -1 and leaves a sentence. */
#pragma once

typedef struct {
    char text[512];
} Message;

/* Always returns -1. */
int message_fail(Message *message, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Replaces control characters by blanks, in text that is bound for a packet, a log or a screen. */
void blank_controls(char *text);
