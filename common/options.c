/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VALID_OPTIONS                                                                              \
    "off, bind=auto|tasks|threads|off, interval=SECONDS (0.05 to 600), counters=on|off, "          \
    "code=on|off, label=TEXT (up to 200 bytes, no comma)"

static const double MIN_INTERVAL = 0.05;
static const double MAX_INTERVAL = 600;

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool parse_switch(const char *value, bool *on)
{
    *on = strcasecmp(value, "on") == 0;
    return *on || strcasecmp(value, "off") == 0;
}

static bool parse_bind(const char *value, BindMode *bind)
{
    static const char *const names[] = {"auto", "tasks", "threads", "off"};
    for (*bind = BIND_AUTO; *bind <= BIND_OFF; (*bind)++) {
        if (strcasecmp(value, names[*bind]) == 0)
            return true;
    }
    return false;
}

static bool parse_interval(const char *value, double *interval)
{
    char *end;
    *interval = strtod(value, &end);
    return *end == '\0' && *interval >= MIN_INTERVAL && *interval <= MAX_INTERVAL;
}

static bool parse_item(char *item, Options *options)
{
    char *value = item;
    const char *key = trim(strsep(&value, "="));
    if (!value)
        return *key == '\0' || parse_switch(key, &options->enabled);
    value = trim(value);
    if (strcasecmp(key, "bind") == 0)
        return parse_bind(value, &options->bind);
    if (strcasecmp(key, "interval") == 0)
        return parse_interval(value, &options->interval);
    if (strcasecmp(key, "counters") == 0)
        return parse_switch(value, &options->counters);
    if (strcasecmp(key, "code") == 0)
        return parse_switch(value, &options->code);
    if (strcasecmp(key, "label") == 0)
        return snprintf(options->label, sizeof options->label, "%s", value) <= OPTIONS_MAX_LABEL;
    return false;
}

/* The message reaches terminals and root's logs. */
static void hide_control_characters(char *text)
{
    for (; *text; text++) {
        if (*text < ' ' || *text > '~')
            *text = '?';
    }
}

int options_parse(const char *text, Options *options, char *message, size_t message_size)
{
    *options = (Options){.enabled = true, .bind = BIND_AUTO, .counters = true, .code = true};
    char copy[OPTIONS_MAX_TEXT + 1];
    if (!text)
        return 0;
    if (snprintf(copy, sizeof copy, "%s", text) > OPTIONS_MAX_TEXT) {
        snprintf(message, message_size, "options are longer than %d bytes", OPTIONS_MAX_TEXT);
        return -1;
    }
    for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
        const int length = (int)strnlen(item, 60);
        if (!parse_item(item, options)) {
            snprintf(message, message_size, "bad option '%.*s'; valid: " VALID_OPTIONS, length,
                     text + (item - copy));
            hide_control_characters(message);
            return -1;
        }
    }
    return 0;
}
