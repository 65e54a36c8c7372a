/* SPDX-License-Identifier: GPL-3.0-or-later */
/* pmu-events FILE: the names in an event set. A line has an event, and a counter if the collector
 * puts it on one. */
#include "collector/owner/rotation.h"

#include <stdio.h>

static void print_event(void *name G_GNUC_UNUSED, void *event, void *data G_GNUC_UNUSED)
{
    puts(((const Event *)event)->name);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(EventSet) set = eventset_load(argc == 2 ? argv[1] : "", &error);
    if (!set) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    g_hash_table_foreach(set->events, print_event, NULL);
    for (int number = 0; number < group_count(set); number++) {
        const Group group = group_get(set, number, true);
        for (size_t i = 0; i < group.count; i++)
            printf("%s %s\n", group.counters[i].event->name, group.counters[i].counter);
    }
    return EXIT_SUCCESS;
}
