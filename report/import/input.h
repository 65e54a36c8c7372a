/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A text file in memory, and its lines, fields and numbers. Lines and fields are cut out of the
 * text in place, so they last as long as the input does. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    INPUT_MAX_BYTES = 1 << 30, /* after unpacking */
};

typedef struct {
    char *path;
    char *text; /* ends with NUL; empty for a file that is not text */
    size_t size;
    size_t offset; /* of the next line */
    unsigned line; /* the number of the last line taken, from 1 */
    bool unended;  /* no line end followed that line */
} Input;

/* Reads a plain or gzipped file, and leaves out a byte order mark. */
Input *input_load(const char *path, GError **error);

/* An input that holds a copy of the text. */
Input *input_new(const char *path, const char *text, size_t size);

void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* The next line without its LF, CRLF or CR, or NULL at the end. */
char *input_next_line(Input *input);

/* Sets an error that begins with the path and the number of the last line taken. */
void input_error(const Input *input, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define input_fail(...) (input_error(__VA_ARGS__), false)

/* The file's name without its folder and ending. The caller frees it. */
char *input_stem(const Input *input);

/* Replaces the list's items with the line's fields (char *), without the blanks around them and
 * without empty ones at the end. A field in double quotes may hold the separator, and "" for a
 * quote. */
void split_fields(char *line, char separator, GPtrArray *fields);

/* False unless all of the text is one number. "nan" and "inf" are numbers. */
bool parse_number(const char *text, double *value);
