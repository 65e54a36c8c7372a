/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The time in each function, and columns for the busiest. */
#pragma once

#include "common/record.h"

enum {
    FUNCTIONS_MAX_COLUMNS = 32,
    FUNCTIONS_MAX = 100000, /* further ones are not told apart */
};

typedef struct functions Functions;
typedef struct function Function;

Functions *functions_new(void);
void functions_free(Functions *functions);

/* name: NULL for the code of a file that has no symbol. The result lasts as long as the table, and
 * is NULL beyond FUNCTIONS_MAX. */
Function *functions_find(Functions *functions, const char *name, const char *file);

/* Ignores NULL. */
void functions_count(Functions *functions, Function *function, double seconds);

/* Puts the time since the last call into the record's last row. */
void functions_put(Functions *functions, Record *record, double row_seconds);

/* A C++ symbol's qualified name, without template arguments and parameters; any other as it is. */
char *function_readable_name(const char *symbol);
