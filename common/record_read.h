/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts of record_load(). */
#pragma once

#include "common/record.h"

/* Fills an empty record, in this process. */
bool record_read(const char *path, Record *record, GError **error);

bool is_valid_cpu(Cpu cpu);
bool is_valid_row(double start, double end);
