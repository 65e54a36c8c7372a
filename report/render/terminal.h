/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Text for a terminal. Whatever passes through here cannot move the cursor or change the colour. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    TERMINAL_WIDTH = 80
};

typedef enum {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_FAINT,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
} Tone;

typedef struct {
    GString *text;
    bool colour;
} Terminal;

/* A valid UTF-8 copy. Control characters, non-characters and marks that reorder text become U+FFFD;
 * tabs and line ends stay if keep_lines is set, and are blanks otherwise. The caller frees it. */
char *text_printable(const char *text, bool keep_lines);

/* A printable copy of at most that many columns, ending in "..." if it was cut. */
char *text_shorten(const char *text, int columns);

/* The columns that printable text takes. */
int text_width(const char *text);

/* Appends text to the current line. */
void terminal_put(Terminal *terminal, Tone tone, const char *text);

/* Appends a paragraph, broken between words. Its first line begins with lead, and the others with
 * as many blanks. */
void terminal_wrap(Terminal *terminal, Tone tone, const char *lead, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Appends one line that is never broken, so that it can be pasted. */
void terminal_line(Terminal *terminal, Tone tone, const char *lead, const char *text);
