/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The record of what one group of LIKWID's events counted on one node in one run. */
#pragma once

#include "common/record.h"
#include "report/import/likwid_rates.h"

/* A block's part on one node. */
typedef struct {
    const LikwidBlock *block;
    const LikwidRates *rates;
    GArray *threads; /* unsigned: the block's columns that are on the node and took any time */
} LikwidSlice;

/* Adds the row and the columns. The slices (LikwidSlice) are those of the marker regions, or the
 * one of the whole run; each has a thread. */
void likwid_fill_record(Record *record, const GArray *slices);

/* Adds to a record the columns of another group, of the same node and program, that it lacks.
 * Flops are added up if the other group counted another precision, and memory traffic if it counted
 * other channels or the other direction. The two groups either took turns in one execution, whose
 * times add up, or each had its own. */
void likwid_merge_records(Record *record, const Record *other, bool took_turns);
