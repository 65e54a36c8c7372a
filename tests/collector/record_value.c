/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One figure of a record, before any analysis:
 *   record-value FILE duration|rows
 *   record-value FILE fact NAME
 *   record-value FILE total|max METRIC [SCOPE [INDEX]]   total: summed over time and columns */
#include "common/record_file.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_named(const Column *column, char **words, int count)
{
    return g_str_equal(metric_info(column->metric)->name, words[0]) &&
           g_str_equal(scope_name(column->scope), count > 1 ? words[1] : "step") &&
           (count < 3 || column->index == strtol(words[2], NULL, 10));
}

static double reduce(const Record *record, bool total, char **words, int count)
{
    double result = NAN;
    for (guint c = 0; c < record->columns->len; c++) {
        for (guint r = 0; r < record->times->len; r++) {
            const double value = record_row(record, r)[c];
            const double seconds = record_row_start(record, r + 1) - record_row_start(record, r);
            if (is_named(record_column(record, c), words, count) && !isnan(value))
                result = total ? fmax(result, 0) + value * seconds : fmax(result, value);
        }
    }
    return result;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >=, 3);
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) record = record_load(argv[1], &error);
    g_assert_no_error(error);
    if (argc == 3)
        printf("%f\n", g_str_equal(argv[2], "rows") ? record->times->len : record_duration(record));
    else if (g_str_equal(argv[2], "fact"))
        puts(record_fact(record, argv[3]) ?: "");
    else
        printf("%f\n", reduce(record, g_str_equal(argv[2], "total"), argv + 3, argc - 3));
    return EXIT_SUCCESS;
}
