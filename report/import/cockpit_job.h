/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One node of a job in a ClusterCockpit archive, as its series need to know it. */
#pragma once

#include "report/import/cockpit_cluster.h"
#include "report/import/importer.h"

typedef struct {
    Record *record;     /* with the node's CPUs, if cluster.json has them */
    const Bitmap *cpus; /* the job's on this node; empty if unknown */
    bool cpus_known;    /* by their numbers, not only their count */
    bool shared;        /* with other jobs */
    json_t *series;     /* metric, then scope: the list of this node's series in data.json */
} CockpitNode;

typedef struct {
    const json_t *data;    /* data.json */
    const json_t *metrics; /* metricConfig of cluster.json, or NULL */
    double seconds;
} CockpitJob;

/* Adds the rows and columns to a node's record. */
void cockpit_add_series(const CockpitJob *job, const CockpitNode *node);
