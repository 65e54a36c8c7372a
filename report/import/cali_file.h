/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The syntax of Caliper's .cali files: a tree of nodes, each the value of an attribute, and
 * snapshots that refer to branches of the tree and add values of their own. */
#pragma once

#include "report/import/input.h"

enum {
    CALI_MAX_DEPTH = 4096, /* nodes on one branch */
};

typedef struct {
    const char *name;
    const char *unit; /* or NULL */
    bool nested;      /* its values on a branch are the path of a region */
    int role;         /* the reader's own; 0 at first */
} CaliAttribute;

typedef struct {
    CaliAttribute *attribute;
    const char *value;
} CaliEntry;

/* Takes the entries (CaliEntry) of a snapshot, or of the run's metadata. Those of a branch come
 * root first. Their text lasts as long as the input, their attributes until cali_parse() returns.
 */
typedef void (*CaliReader)(const GArray *entries, bool is_metadata, void *data);

/* Fails on a file that is damaged or cut short. */
bool cali_parse(Input *input, CaliReader reader, void *data, GError **error);
