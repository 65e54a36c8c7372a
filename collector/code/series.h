/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A column of CPU time for one thread or function. */
#pragma once

#include "common/record.h"

typedef struct {
    int column;
    double seconds; /* not yet in the record */
} Series;

/* Moves the seconds into the last row, as a multiple of the largest power of two that is at most
 * grain CPUs. Finer digits would be noise and would not compress; they stay for the next row. */
void series_put(Series *series, Record *record, double row_seconds, double grain);
