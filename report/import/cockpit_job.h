/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One node of a job in a ClusterCockpit archive, as its series need to know it. */
#pragma once

#include "report/import/importer.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    Record *record;           /* with the node's CPUs, if cluster.json has them */
    const ImportedCpus *cpus; /* the job's on this node; empty if unknown */
    bool cpus_known;          /* by their numbers, not only their count */
    bool shared;              /* with other jobs */
    json_t *series;           /* metric, then scope: the list of this node's series in data.json */
} CockpitNode;

typedef struct {
    const json_t *data;    /* data.json */
    const json_t *metrics; /* metricConfig of cluster.json, or NULL */
    double seconds;
} CockpitJob;

/* Adds the rows and columns to a node's record. */
void cockpit_add_series(const CockpitJob *job, const CockpitNode *node);

/* The factor from a unit, like {"prefix": "G", "base": "B/s"} or "GB/s", to its base. */
double cockpit_unit_factor(const json_t *unit);

/* The item of a list that has this "name", or NULL. */
const json_t *cockpit_find_named(const json_t *list, const char *name);
