/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a record's columns to a digest's series. */
#pragma once

#include "report/analysis/digest.h"
#include "report/analysis/slices.h"

/* Fills in series, memory_peaks, bandwidth_from_misses, activity and functions. The digest's
 * cores and slices must be set. */
void totals_add(Digest *digest, const Record *record, const Slices *slices, const CoreMap *map);
