/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/environment.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const long MAX_COUNT = 1L << 40;
static const long MAX_IN_LIST = 1L << 20;

const char *environment_entry(char *const *environment, const char *name)
{
    const size_t length = strlen(name);
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry;
    }
    return NULL;
}

const char *environment_text(char *const *environment, const char *name)
{
    const char *entry = environment_entry(environment, name);
    const char *value = entry ? entry + strlen(name) + 1 : "";
    return *value ? value : NULL;
}

/* Moves past a number from 1 to the limit and returns it; or returns 0. */
static long take_count(const char **text, long limit)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return 0;
    const long count = strtol(*text, &end, 10);
    *text = end;
    return count <= limit ? count : 0;
}

long environment_count(char *const *environment, const char *name)
{
    const char *text = environment_text(environment, name);
    const long count = text ? take_count(&text, MAX_COUNT) : 0;
    return count && *text == '\0' ? count : 0;
}

int environment_sum_nodes(const char *list, long *nodes, long *sum)
{
    *nodes = *sum = 0;
    do {
        const long each = take_count(&list, MAX_IN_LIST);
        long repeats = 1;
        if (strncmp(list, "(x", 2) == 0) {
            list += 2;
            repeats = take_count(&list, MAX_IN_LIST);
            if (*list++ != ')')
                return -1;
        }
        *nodes += repeats;
        *sum += each * repeats;
        if (!each || !repeats || *nodes > MAX_IN_LIST)
            return -1;
    } while (*list++ == ',');
    return list[-1] == '\0' ? 0 : -1;
}
