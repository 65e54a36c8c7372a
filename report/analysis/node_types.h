/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Which machine a record was taken on. */
#pragma once

#include "common/record.h"
#include "machines/machine.h"

typedef struct node_types NodeTypes;

/* forced is what --machine gave, or NULL. */
NodeTypes *node_types_new(const Config *config, const char *forced, GError **error);
void node_types_free(NodeTypes *types);

Catalog *node_types_catalog(const NodeTypes *types);

/* The forced machine; or else one made of the record's own ceilings; or the one that it names; or
 * the one that matches its CPU. NULL if there is none, and then *error is set only if a damaged
 * machine file may be the cause. The machine lives as long as types. */
const Machine *node_types_find(NodeTypes *types, const Record *record, GError **error);

/* The type of the record's GPUs: the forced one if that is a GPU's, the one that the record names,
 * or the one for its GPUs' model. NULL if there is none. */
const Machine *node_types_find_gpu(NodeTypes *types, const Record *record);
