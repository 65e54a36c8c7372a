/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Nsight Compute's CSV, with a row for each metric or, from --page raw, a column. */
#pragma once

#include "report/import/input.h"

/* One value that is a number. The strings lie in the input. */
typedef struct {
    unsigned table;     /* the output of several runs may follow each other */
    const char *launch; /* its ID in that table */
    const char *kernel, *program, *host, *capability;
    const char *metric, *unit, *text;
    unsigned line;
    int quantity;
    double value; /* in base units, with percentages as shares */
} NcuValue;

bool ncu_table_recognizes(const Input *input);

/* What a metric's name stands for; -1 if it is of no use. */
typedef int (*NcuLookup)(const char *metric);

/* NcuValue: those that are of use, in the file's order. */
GArray *ncu_table_read(Input *input, NcuLookup lookup, GError **error);
