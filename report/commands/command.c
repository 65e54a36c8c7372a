/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/commands/command.h"

#include "common/error.h"
#include "report/render/page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

GString *command_render_document(const Invocation *invocation, Document *document)
{
    g_autoptr(Document) owned = document;
    if (invocation->format == FORMAT_HTML)
        return document_html(owned);
    return invocation->format == FORMAT_JSON ? document_json(owned) : document_xml(owned);
}

GString *command_render_table(const Invocation *invocation, const Table *table, Listing listing)
{
    if (invocation->format == FORMAT_CSV)
        return table_csv(table);
    if (invocation->format == FORMAT_TEXT) {
        Terminal out = {g_string_new(NULL), command_wants_colour(invocation)};
        if (table_rows(table) > 0)
            table_write_text(table, &out, "");
        return out.text;
    }
    Document *document;
    if (invocation->format == FORMAT_HTML) {
        Node *body;
        document = page_new(listing.title, listing.subtitle, &body);
        table_write_html(table, node_add(body, "section", "card"));
    } else {
        document = document_new(listing.root);
        table_write_elements(table, node_add_list(document, listing.list), listing.row);
    }
    return command_render_document(invocation, document);
}

static bool write_stream(FILE *stream, const char *name, const GString *bytes, GError **error)
{
    if (!stream || fwrite(bytes->str, 1, bytes->len, stream) != bytes->len || fflush(stream) != 0)
        return fail_errno(error, "cannot write to %s", name);
    return true;
}

/* Renaming a file over /dev/stdout, a pipe or a link would replace it instead of writing to it. */
static bool write_through(const char *path, const GString *bytes, GError **error)
{
    FILE *stream = fopen(path, "we");
    const bool written = write_stream(stream, path, bytes, error);
    if (stream)
        fclose(stream);
    return written;
}

bool command_write(const Invocation *invocation, const GString *bytes, GError **error)
{
    const char *path = invocation->output;
    struct stat status = {.st_mode = S_IFREG | 0666};
    if (!path)
        return write_stream(stdout, "standard output", bytes, error);
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_through(path, bytes, error);
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK) < 0)
        return write_through(path, bytes, error);
    return g_file_set_contents_full(path, bytes->str, (gssize)bytes->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, (int)status.st_mode & 0777,
                                    error);
}

bool command_wants_colour(const Invocation *invocation)
{
    const char *no_colour = getenv("NO_COLOR");
    return !invocation->output && isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           g_strcmp0(getenv("TERM"), "dumb") != 0;
}

void command_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    g_autoptr(GString) line = g_string_new("nperf: ");
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        const gunichar character = g_utf8_get_char(c);
        g_string_append_unichar(line, g_unichar_isprint(character) ? character : '?');
    }
    fprintf(stderr, "%s\n", line->str);
}
