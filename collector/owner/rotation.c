/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/rotation.h"

#include <string.h>

static const double SHORTEST_SHARE = 0.5;
static const double LONGEST_SHARE = 0.9;
/* Far less than any counter takes to wrap: the quickest, package energy, needs minutes. */
static const double MAX_INTERVAL = 30;

struct rotation {
    const EventSet *set;
    GRand *random;
    GArray *remaining; /* int: the core's turns that this round has still to come */
    guint slices;
};

int group_count(const EventSet *set)
{
    return (int)(set->core.turns->len * set->socket.turns->len);
}

static void add_wheel(Group *group, const Wheel *wheel, guint turn)
{
    const GArray *const lists[] = {wheel->always, wheel->turns->pdata[turn]};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            group->counters[group->count++] = g_array_index(lists[list], Counter, i);
}

Group group_get(const EventSet *set, int number, bool with_socket)
{
    Group group = {0};
    add_wheel(&group, &set->core, (guint)number % set->core.turns->len);
    if (with_socket)
        add_wheel(&group, &set->socket, (guint)number / set->core.turns->len);
    return group;
}

Rotation *rotation_new(const EventSet *set, guint32 seed)
{
    Rotation *rotation = g_new(Rotation, 1);
    *rotation =
        (Rotation){set, g_rand_new_with_seed(seed), g_array_new(false, false, sizeof(int)), 0};
    return rotation;
}

void rotation_free(Rotation *rotation)
{
    g_rand_free(rotation->random);
    g_array_unref(rotation->remaining);
    g_free(rotation);
}

int rotation_next(Rotation *rotation)
{
    const int core_turns = (int)rotation->set->core.turns->len;
    if (rotation->remaining->len == 0)
        for (int turn = 0; turn < core_turns; turn++)
            g_array_append_val(rotation->remaining, turn);
    const guint drawn = (guint)g_rand_int_range(rotation->random, 0, (int)rotation->remaining->len);
    const int turn = g_array_index(rotation->remaining, int, drawn);
    g_array_remove_index_fast(rotation->remaining, drawn);
    /* The socket's turns are parts of the memory traffic, so they alternate strictly. */
    return turn + core_turns * (int)(rotation->slices++ % rotation->set->socket.turns->len);
}

double rotation_seconds(Rotation *rotation, double interval)
{
    return MIN(interval, MAX_INTERVAL) *
           g_rand_double_range(rotation->random, SHORTEST_SHARE, LONGEST_SHARE);
}
