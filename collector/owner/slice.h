/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What was counted on one socket in one slice of time. */
#pragma once

#include "collector/owner/cpus.h"
#include "collector/owner/rotation.h"

typedef struct {
    Gap gap;        /* the rest holds only for GAP_NONE */
    Gap socket_gap; /* why the socket's own counters are not there */
    cpu_set_t cpus;
    Group group;
    double seconds;
    double blur;          /* by how much a CPU's own time may differ from that */
    double nominal_clock; /* Hz */
    /* Set by slice_check(). */
    cpu_set_t implausible;
    bool is_vague; /* its length is not known well enough for a rate */
    /* By CPU and counter; NAN for a counter that is not there. The socket's own counters are in
     * the row of the first CPU. */
    double counts[MAX_CPUS][EVENTSET_MAX_COUNTERS];
} Slice;

/* The events of a group's counters: those of the cores or those of the socket. Others are NULL. */
typedef struct {
    size_t count;
    const Event *events[EVENTSET_MAX_COUNTERS];
} Events;

static inline Events group_events(const Group *group, bool socket_wide)
{
    Events events = {.count = group->count};
    for (size_t i = 0; i < group->count; i++)
        if (group->counters[i].socket_wide == socket_wide)
            events.events[i] = group->counters[i].event;
    return events;
}

/* What those of the sums that belong to the metric come to; NAN if there is none. */
double sums_amount(const GPtrArray *sums, Metric metric, const Events *events,
                   const double *counts);

/* Finds the CPUs whose counts no hardware can reach. busy has those that the kernel saw running
 * user code for most of the time; returns false if one of them counted nothing. */
bool slice_check(Slice *slice, const EventSet *set, cpu_set_t busy);

/* Whether a socket, or the given share of its channels, can have this rate. */
bool socket_rate_is_plausible(const EventSet *set, Metric metric, double rate, double share);
