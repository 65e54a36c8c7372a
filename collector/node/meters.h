/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node's counters of file-system traffic, network traffic and energy. */
#pragma once

#include "common/metric.h"

#include <glib.h>

typedef struct meters Meters;

/* Finds them below a folder that has the layout of "/"; nothing is opened yet. */
Meters *meters_find(const char *root);
void meters_free(Meters *meters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Meters, meters_free)

/* Whether some file counts the metric. */
bool meters_have(const Meters *meters, Metric metric);

/* Opens the files, some of which only root may, and reads where they stand. A metric none of whose
 * files could be opened is no longer had. */
void meters_open(Meters *meters);

/* What each metric has grown by since the last reading, in base units. That is NAN for one that is
 * not had, or if one of its counters was reset or could not be read. */
void meters_read(Meters *meters, double growth[METRIC_COUNT]);
