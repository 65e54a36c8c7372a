/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/slices.h"

#include <float.h>
#include <string.h>

typedef struct {
    const double *ends;
    const float *values;
    int count;
    size_t width, stride;
} Rows;

static inline bool is_valid(float value)
{
    return value >= 0 && value <= FLT_MAX;
}

/* scratch has room for two rows of doubles. */
static void average_rows(const Rows *rows, int first, int end, double *scratch, float *mean)
{
    if (end - first == 1) {
        const float *row = rows->values + first * rows->stride;
        for (size_t c = 0; c < rows->width; c++)
            mean[c] = is_valid(row[c]) ? row[c] : NAN;
        return;
    }
    double *sum = memset(scratch, 0, 2 * rows->width * sizeof(double));
    double *seconds = sum + rows->width;
    for (int r = first; r < end; r++) {
        const float *row = rows->values + r * rows->stride;
        const double length = rows->ends[r] - slice_start(rows->ends, r);
        for (size_t c = 0; c < rows->width; c++) {
            if (is_valid(row[c])) {
                sum[c] += row[c] * length;
                seconds[c] += length;
            }
        }
    }
    for (size_t c = 0; c < rows->width; c++)
        mean[c] = (float)(sum[c] / seconds[c]);
}

static Slices join_rows(const Rows *rows, int limit)
{
    const int most = MIN(rows->count, limit);
    Slices slices = {0, rows->width, g_new(double, most), g_new(float, most * rows->width)};
    g_autofree double *scratch = g_new(double, 2 * rows->width);
    const double shortest = rows->count > limit ? rows->ends[rows->count - 1] / limit : 0;
    for (int first = 0, end = 1; end <= rows->count; end++) {
        const bool long_enough = rows->ends[end - 1] - slice_start(rows->ends, first) >= shortest;
        if (end < rows->count && (!long_enough || slices.count == most - 1))
            continue;
        if (rows->width > 0)
            average_rows(rows, first, end, scratch, slices.values + slices.count * rows->width);
        slices.ends[slices.count++] = rows->ends[end - 1];
        first = end;
    }
    return slices;
}

Slices slices_of_record(const Record *record, int limit)
{
    const Rows rows = {(const double *)(void *)record->times->data, record->samples,
                       (int)record->times->len, record->columns->len, record->stride};
    return join_rows(&rows, limit);
}

Slices slices_coarsen(const Slices *fine, int limit)
{
    const Rows rows = {fine->ends, fine->values, fine->count, fine->width, fine->width};
    return join_rows(&rows, limit);
}

void slices_clear(Slices *slices)
{
    g_clear_pointer(&slices->ends, g_free);
    g_clear_pointer(&slices->values, g_free);
}
