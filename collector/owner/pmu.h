/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node's counters as a whole: decides what is counted where, keeps a worker for each socket
 * that needs one, and stands back for the users' own tools. */
#pragma once

#include "collector/owner/backend.h"

typedef struct pmu Pmu;

/* NULL if there is no event set for the backend's architecture. folder is the rendezvous. */
Pmu *pmu_new(const Backend *backend, const GPtrArray *sets, const Layout *layout, int folder);

/* Leaves the counters and the watchdog as they were. */
void pmu_free(Pmu *pmu);

/* Ends the slice, reports it to the first served of the clients, which were there for all of it,
 * and begins the next for those that have not left. alarmed says that a tool may be starting.
 * Returns how many seconds the new slice should last. */
double pmu_turn(Pmu *pmu, const GPtrArray *clients, guint served, bool alarmed);

/* Whether the backend has failed without ever having counted. */
bool pmu_is_useless(const Pmu *pmu);
