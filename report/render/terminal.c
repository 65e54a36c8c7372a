/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/terminal.h"

#include <string.h>

enum {
    REPLACEMENT_CHARACTER = 0xFFFD
};

static bool is_harmful(gunichar c)
{
    const bool reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return g_unichar_iscntrl(c) || reorders || c == 0xFFFE || c == 0xFFFF;
}

char *text_printable(const char *text, bool keep_lines)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_sized_new(strlen(valid));
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        const gunichar c = g_utf8_get_char(p);
        if (c == '\t' || c == '\n' || c == '\r')
            g_string_append_c(result, keep_lines ? *p : ' ');
        else
            g_string_append_unichar(result, is_harmful(c) ? REPLACEMENT_CHARACTER : c);
    }
    return g_string_free(result, FALSE);
}

static int character_width(const char *character)
{
    const gunichar c = g_utf8_get_char(character);
    if (g_unichar_iszerowidth(c))
        return 0;
    return g_unichar_iswide(c) ? 2 : 1;
}

int text_width(const char *text)
{
    int width = 0;
    for (const char *p = text; *p; p = g_utf8_next_char(p))
        width += character_width(p);
    return width;
}

char *text_shorten(const char *text, int columns)
{
    static const char ellipsis[] = "...";
    g_autofree char *printable = text_printable(text, false);
    if (text_width(printable) <= columns)
        return g_steal_pointer(&printable);
    char *end = printable;
    for (int room = columns - (int)strlen(ellipsis); character_width(end) <= room;
         end = g_utf8_next_char(end))
        room -= character_width(end);
    *end = '\0';
    return g_strconcat(printable, ellipsis, NULL);
}

void terminal_put(Terminal *terminal, Tone tone, const char *text)
{
    static const char *const codes[] = {[TONE_STRONG] = "1",
                                        [TONE_FAINT] = "2",
                                        [TONE_GOOD] = "1;32",
                                        [TONE_WARNING] = "1;33",
                                        [TONE_BAD] = "1;31"};
    g_autofree char *printable = text_printable(text, false);
    if (terminal->colour && tone != TONE_PLAIN)
        g_string_append_printf(terminal->text, "\033[%sm%s\033[0m", codes[tone], printable);
    else
        g_string_append(terminal->text, printable);
}

void terminal_line(Terminal *terminal, Tone tone, const char *lead, const char *text)
{
    terminal_put(terminal, TONE_PLAIN, lead);
    terminal_put(terminal, tone, text);
    g_string_append_c(terminal->text, '\n');
}

void terminal_wrap(Terminal *terminal, Tone tone, const char *lead, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *printable = text_printable(text, false);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    g_autofree char *indent = g_strnfill(text_width(lead), ' ');
    g_autoptr(GString) line = g_string_new(NULL);
    const int room = TERMINAL_WIDTH - text_width(lead);
    int used = 0;
    for (char **word = words; *word; word++) {
        const int width = text_width(*word);
        if (used > 0 && used + 1 + width > room) {
            terminal_line(terminal, tone, lead, line->str);
            lead = indent;
            g_string_truncate(line, 0);
            used = 0;
        }
        g_string_append_printf(line, "%s%s", used > 0 ? " " : "", *word);
        used += width + (used > 0);
    }
    terminal_line(terminal, tone, lead, line->str);
}
