/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A record's table of samples at a coarser resolution in time. */
#pragma once

#include "common/record.h"

typedef struct {
    int count;
    size_t width;
    double *ends;  /* of each slice, in seconds after the record's start */
    float *values; /* slice after slice: the mean of the rows that have a value, or NAN */
} Slices;

/* Joins rows until each slice but the last takes at least its share of the duration, which gives
 * at most limit slices. Negative and infinite values count as missing. */
Slices slices_of_record(const Record *record, int limit);
Slices slices_coarsen(const Slices *fine, int limit);

void slices_clear(Slices *slices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Slices, slices_clear)

static inline float slices_at(const Slices *slices, int slice, size_t column)
{
    return slices->values[slice * slices->width + column];
}

static inline double slice_start(const double *ends, int slice)
{
    return slice > 0 ? ends[slice - 1] : 0;
}
