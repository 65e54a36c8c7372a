/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a .cali file says of a run, whichever version and configuration of Caliper wrote it. */
#pragma once

#include "report/import/input.h"

typedef enum {
    CALI_TIME,     /* seconds a rank, with the regions inside */
    CALI_OWN_TIME, /* without them */
    CALI_CALLS,
    /* RAJAPerf's declared work of a rank. */
    CALI_REPETITIONS,
    CALI_FLOPS, /* a repetition */
    CALI_BYTES,
    /* Shares of all issue slots. Counter noise can put them outside 0 to 1. */
    CALI_RETIRING,
    CALI_SPECULATION,
    CALI_FRONTEND,
    CALI_BACKEND,
    CALI_MEMORY,
    CALI_CORE,
    CALI_QUANTITY_COUNT
} CaliQuantity;

typedef struct cali_region {
    const char *name;
    struct cali_region *parent;         /* or NULL */
    unsigned number;                    /* its place among the profile's regions */
    double values[CALI_QUANTITY_COUNT]; /* NAN where the file has none; never for the times */
} CaliRegion;

/* Its text belongs to the input. */
typedef struct {
    GPtrArray *regions;   /* CaliRegion; each after its parent */
    GHashTable *metadata; /* name to value */
    int ranks;
} CaliProfile;

CaliProfile *cali_profile_read(Input *input, GError **error);
void cali_profile_free(CaliProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaliProfile, cali_profile_free)
