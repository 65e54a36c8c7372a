/* SPDX-License-Identifier: GPL-3.0-or-later */
/* pmu-rows RECORD: what a record has from counters, for awk. A line for each column, with a value
 * for each row, and then the facts about gaps:
 *
 *   seconds 0.25 0.25 ...
 *   flop_rate nan 8e10 ...        for the step
 *   flop_rate.cpu3 nan 2e10 ...
 *   missing.flop_rate in-use */
#include "common/record_file.h"

#include <stdio.h>

static void print_fact(void *name, void *value, void *data G_GNUC_UNUSED)
{
    if (g_str_has_prefix(name, FACT_MISSING) || g_str_has_prefix(name, FACT_DROPPED))
        printf("%s %s\n", (const char *)name, (const char *)value);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) record = record_load(argc == 2 ? argv[1] : "", &error);
    if (!record) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    printf("seconds");
    for (guint row = 0; row < record->times->len; row++)
        printf(" %g", record_row_start(record, row + 1) - record_row_start(record, row));
    for (guint i = 0; i < record->columns->len; i++) {
        const Column *column = record_column(record, i);
        if (column->origin != ORIGIN_COUNTER)
            continue;
        printf("\n%s", metric_info(column->metric)->name);
        if (column->scope != SCOPE_STEP)
            printf(".%s%d", scope_name(column->scope), column->index);
        for (guint row = 0; row < record->times->len; row++)
            printf(" %g", isnan(record_row(record, row)[i]) ? NAN : record_row(record, row)[i]);
    }
    putchar('\n');
    g_hash_table_foreach(record->facts, print_fact, NULL);
    return EXIT_SUCCESS;
}
