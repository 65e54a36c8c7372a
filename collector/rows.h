/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the collector does to a row once the sources have filled it. */
#pragma once

#include "common/record.h"

/* Rounds the last row to 11 bits of mantissa, an error of at most 0.025% and none on average. The
 * bits below are noise, and would be most of the compressed file. */
void rows_round_last(Record *record);

/* Joins the last two rows, keeping every total and the greater memory level. Where only one of
 * them has a value, that stands for both. */
void rows_join_last(Record *record);
