/* SPDX-License-Identifier: GPL-3.0-or-later */
/* pmu-day RECORD all|counters OUTPUT: stretches a short record to the rows of 24 hours, with all
 * of its columns or those from counters. Its rows repeat, and each value varies by 5%. */
#include "collector/rows.h"
#include "collector/schedule.h"
#include "common/record_file.h"

#include <fcntl.h>
#include <stdio.h>

static const double DAY = 24 * 3600;

/* In a long step every row has all the rotated metrics, so gaps are filled with the last value. */
static double typical_value(const Record *record, size_t column, size_t row)
{
    for (size_t back = 0; back < record->times->len; back++) {
        const float value = record_row(record, (row + back) % record->times->len)[column];
        if (!isnan(value))
            return value;
    }
    return NAN;
}

static Record *stretch(const Record *record, bool counters_only)
{
    Record *day = record_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree int *columns = g_new(int, record->columns->len);
    for (guint i = 0; i < record->columns->len; i++) {
        const Column *column = record_column(record, i);
        const bool wanted = !counters_only || column->origin == ORIGIN_COUNTER;
        columns[i] = wanted ? record_add_column(day, *column) : -1;
    }
    for (guint i = 0; i < record->cpus->len; i++)
        record_add_cpu(day, g_array_index(record->cpus, Cpu, i));
    while (record_duration(day) < DAY) {
        record_add_row(day, record_duration(day) + schedule_interval(record_duration(day), 0));
        for (guint i = 0; i < record->columns->len; i++)
            record_put(day, columns[i],
                       typical_value(record, i, day->times->len) *
                           g_rand_double_range(random, 0.95, 1.05));
        rows_round_last(day);
    }
    return day;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) record = record_load(argc == 4 ? argv[1] : "", &error);
    g_autoptr(Record) day = record ? stretch(record, g_str_equal(argv[2], "counters")) : NULL;
    if (day && record_save(day, open(".", O_RDONLY | O_DIRECTORY), argv[3], &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error->message);
    return EXIT_FAILURE;
}
