/* SPDX-License-Identifier: GPL-3.0-or-later */
/* ClusterCockpit's cluster.json in all its layouts: node types, their topology and ceilings, and
 * units. Any JSON value may be NULL or of the wrong type, and then counts as absent. */
#pragma once

#include "common/record.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static inline const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* 0 if there is none. */
static inline double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool cockpit_is_cpu(const json_t *json);

/* The item of a list that has this "name", or NULL. */
const json_t *cockpit_find_named(const json_t *list, const char *name);

/* The factor from a unit, like {"prefix": "G", "base": "B/s"} or "GB/s", to its base. */
double cockpit_unit_factor(const json_t *unit);

/* The node type of the job that meta.json describes, or NULL. */
const json_t *cockpit_node_type(const json_t *cluster, const json_t *meta);

/* The node type's CPUs (Cpu), in order; none if it has no topology. */
GArray *cockpit_topology(const json_t *node_type);

/* Sets the facts about the node and its ceilings. */
void cockpit_describe_node(Record *record, const json_t *cluster, const json_t *type);
