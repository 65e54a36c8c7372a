/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/input.h"

#include "common/error.h"

#include <string.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    BLOCK_BYTES = 1 << 16,
    /* A file is not text if it has more than a few NULs among its first bytes. */
    SNIFFED_BYTES = 512,
    STRAY_NULS = 4,
};

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

static Input *take_text(const char *path, GString *text)
{
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    /* A log that two processes wrote can have holes. They must not hide what follows. */
    for (size_t at = strlen(text->str); at < text->len; at += strlen(text->str + at))
        text->str[at] = ' ';
    Input *input = g_new0(Input, 1);
    input->path = g_strdup(path);
    input->size = text->len;
    input->text = g_string_free(text, FALSE);
    return input;
}

Input *input_new(const char *path, const char *text, size_t size)
{
    return take_text(path, g_string_new_len(text, (gssize)size));
}

static bool is_binary(const GString *text)
{
    int nuls = 0;
    for (size_t i = 0; i < MIN(text->len, SNIFFED_BYTES); i++)
        nuls += text->str[i] == '\0';
    return nuls > STRAY_NULS;
}

static bool read_text(gzFile file, const char *path, GString *text, GError **error)
{
    int got;
    do {
        const size_t size = text->len;
        g_string_set_size(text, size + BLOCK_BYTES);
        got = gzread(file, text->str + size, BLOCK_BYTES);
        g_string_truncate(text, size + (size_t)MAX(got, 0));
        if (size == 0 && is_binary(text)) {
            g_string_truncate(text, 0);
            return true;
        }
        if (text->len > INPUT_MAX_BYTES)
            return fail(error, "cannot read %s: it holds more than 1 GiB", path);
    } while (got == BLOCK_BYTES);

    int status;
    const char *cause = gzerror(file, &status); /* begins with the path */
    return status == Z_OK || fail(error, "cannot read %s", cause);
}

Input *input_load(const char *path, GError **error)
{
    g_auto(gzFile) file = gzopen(path, "rbe");
    if (!file) {
        error_set_errno(error, "cannot open %s", path);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    return read_text(file, path, text, error) ? take_text(path, g_steal_pointer(&text)) : NULL;
}

void input_free(Input *input)
{
    if (!input)
        return;
    g_free(input->path);
    g_free(input->text);
    g_free(input);
}

char *input_next_line(Input *input)
{
    if (input->offset >= input->size)
        return NULL;
    char *line = input->text + input->offset;
    char *end = line + strcspn(line, "\r\n");
    input->unended = *end == '\0';
    input->offset = (size_t)(end - input->text) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    input->line++;
    *end = '\0';
    return line;
}

void input_error(const Input *input, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, "%s, line %u: %s", input->path, input->line, cause);
}

char *input_stem(const Input *input)
{
    char *name = g_path_get_basename(input->path);
    if (g_str_has_suffix(name, ".gz"))
        name[strlen(name) - strlen(".gz")] = '\0';
    char *dot = strrchr(name, '.');
    if (dot && dot > name && g_ascii_isalpha(dot[1]))
        *dot = '\0';
    return name;
}

/* Moves a quoted field's text to where its first quote stands. Returns what follows its last. */
static char *unquote(char *field)
{
    char *from = field + 1, *to = field;
    while (*from && (from[0] != '"' || from[1] == '"')) {
        from += *from == '"';
        *to++ = *from++;
    }
    *to = '\0';
    return from + (*from == '"');
}

void split_fields(char *line, char separator, GPtrArray *fields)
{
    g_ptr_array_set_size(fields, 0);
    int filled = 0;
    for (char *field = line, *next; field; field = next) {
        field += strspn(field, " ");
        next = strchr(*field == '"' ? unquote(field) : field, separator);
        if (next)
            *next++ = '\0';
        g_ptr_array_add(fields, g_strstrip(field));
        if (*field)
            filled = (int)fields->len;
    }
    g_ptr_array_set_size(fields, filled);
}

bool parse_number(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0';
}
