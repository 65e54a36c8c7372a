/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/rows.h"

#include <float.h>
#include <stdint.h>

enum {
    KEPT_BITS = 11,
    DROPPED_BITS = FLT_MANT_DIG - 1 - KEPT_BITS,
};

/* To the nearest, and to the even one on a tie. */
static float round_mantissa(float value)
{
    union {
        float value;
        uint32_t bits;
    } number = {value};
    const uint32_t dropped = (1U << DROPPED_BITS) - 1;
    number.bits += dropped / 2 + ((number.bits >> DROPPED_BITS) & 1);
    number.bits &= ~dropped;
    return isfinite(value) && isfinite(number.value) ? number.value : value;
}

void rows_round_last(Record *record)
{
    float *row = record_row(record, record->times->len - 1);
    for (size_t column = 0; column < record->columns->len; column++)
        row[column] = round_mantissa(row[column]);
}

void rows_join_last(Record *record)
{
    const size_t last = record->times->len - 1;
    const double end = record_duration(record);
    const double weight =
        (end - record_row_start(record, last)) / (end - record_row_start(record, last - 1));
    float *kept = record_row(record, last - 1);
    const float *joined = record_row(record, last);
    for (size_t column = 0; column < record->columns->len; column++) {
        const bool both = !isnan(kept[column]) && !isnan(joined[column]);
        if (both && record_column(record, column)->metric != METRIC_MEMORY_USED)
            kept[column] += weight * (joined[column] - kept[column]);
        else
            kept[column] = fmaxf(kept[column], joined[column]);
    }
    g_array_remove_index(record->times, last - 1);
}
