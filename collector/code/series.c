/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/series.h"

void series_put(Series *series, Record *record, double row_seconds, double grain)
{
    const double unit = exp2(floor(log2(grain)));
    const double value = fmax(round(series->seconds / row_seconds / unit), 0) * unit;
    series->seconds -= value * row_seconds;
    record_put(record, series->column, value);
}
