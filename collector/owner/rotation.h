/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which events are counted when. Time is cut into slices, and each slice counts one group. */
#pragma once

#include "machines/events/eventset.h"

typedef struct {
    size_t count;
    Counter counters[EVENTSET_MAX_COUNTERS];
} Group;

/* Every turn of the core with every turn of the socket. */
int group_count(const EventSet *set);
Group group_get(const EventSet *set, int number, bool with_socket);

typedef struct rotation Rotation;

Rotation *rotation_new(const EventSet *set, guint32 seed);
void rotation_free(Rotation *rotation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rotation, rotation_free)

/* The next group's number. Each round has all turns of the core, in a new order, so that none
 * keeps meeting the same phase of a periodic program. */
int rotation_next(Rotation *rotation);

/* A random length for a slice, such that each sample of the given interval gets at least one. */
double rotation_seconds(Rotation *rotation, double interval);
