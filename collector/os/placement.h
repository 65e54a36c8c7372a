/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where a step's pages lie on a NUMA node. It asks the kernel about a sample of addresses, since
 * numa_maps walks every page. */
#pragma once

#include "collector/os/family.h"

#include <hwloc.h>

/* Now and then looks at one busy process, in turn. Returns the remote share of the pages of all
 * that were looked at, or NAN. */
double placement_sample(const Family *family, hwloc_topology_t topology, unsigned sample);

/* The least share of the pages that is remote, however they are dealt to the threads. The arrays
 * have pages and CPU time by domain, each in any unit. NAN if either is all zeros. */
double placement_remote_share(const double *pages, const double *work, int domains);

/* Fills addresses with pages that are evenly spaced over the private, writable memory which the
 * text of /proc/PID/maps lists. False if there is none. */
bool placement_pick_pages(const char *maps, guintptr *addresses, int count);
