/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/axis.h"

#include <math.h>
#include <string.h>

static double round_step(double least)
{
    const double decade = pow(10, floor(log10(least)));
    const double ratio = least / decade * (1 - 1e-9);
    return decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

/* The least step that reads well in the unit. */
static double tick_step(double least, const char *unit)
{
    static const double seconds[] = {1,   2,   5,    10,   15,   30,    60,    120,   300,
                                     600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400};
    if (strcmp(unit, "B") == 0)
        return exp2(ceil(log2(least)));
    if (strcmp(unit, "s") != 0 || least < 1)
        return round_step(least);
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++)
        if (seconds[i] >= least)
            return seconds[i];
    return 86400 * round_step(least / 86400);
}

Axis axis_linear(double greatest, const char *unit, const char *title)
{
    if (!isfinite(greatest) || greatest <= 0)
        greatest = 1;
    const double step = tick_step(greatest / 4, unit);
    return (Axis){.high = step * ceil(greatest / step - 1e-6), .unit = unit, .title = title};
}

Axis axis_logarithmic(double least, double greatest, const char *unit, const char *title)
{
    const double low = isfinite(least) && least > 0 ? floor(2 * log10(least)) / 2 : 0;
    const double high = fmax(isfinite(greatest) ? ceil(2 * log10(greatest)) / 2 : low, low + 1);
    return (Axis){pow(10, low), pow(10, high), .logarithmic = true, .unit = unit, .title = title};
}

double axis_position(const Axis *axis, double value)
{
    const double position = axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                                              : (value - axis->low) / (axis->high - axis->low);
    return isfinite(position) ? position : NAN;
}

/* 1, 2, 5, 10 and so on. */
static GArray *add_fine_ticks(GArray *ticks, const Axis *axis)
{
    for (double value = round_step(axis->low); value <= axis->high * (1 + 1e-6);) {
        g_array_append_val(ticks, value);
        value = round_step(value * 1.5);
    }
    return ticks;
}

GArray *axis_ticks(const Axis *axis, int intervals)
{
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(double));
    if (axis->ticks)
        return g_array_append_vals(ticks, axis->ticks, axis->tick_count);
    if (!axis->unit)
        return ticks;
    const double low = axis->logarithmic ? log10(axis->low) : axis->low;
    const double high = axis->logarithmic ? log10(axis->high) : axis->high;
    if (axis->logarithmic && high - low < 2)
        return add_fine_ticks(ticks, axis);
    const double least = (high - low) / intervals;
    const double step = axis->logarithmic ? ceil(least - 1e-6) : tick_step(least, axis->unit);
    for (int i = 0; i <= intervals; i++) {
        const double place = (ceil(low / step - 1e-6) + i) * step;
        const double value = axis->logarithmic ? pow(10, place) : place;
        if (place <= high + step * 1e-6)
            g_array_append_val(ticks, value);
    }
    return ticks;
}

Text axis_label(const Axis *axis, double value)
{
    if (value == 0)
        return (Text){"0"};
    Text label = strcmp(axis->unit, "%") == 0 ? percent(value) : quantity(value, axis->unit);
    /* "2 h 0 min" and "1.50 GB/s" are too long for a tick. */
    g_autoptr(GRegex) idle_digits =
        g_regex_new(" 0 \\w+$|\\.0+\\b|(\\.\\d*[1-9])0+\\b", 0, 0, NULL);
    g_autofree char *shorter = g_regex_replace(idle_digits, label.text, -1, 0, "\\1", 0, NULL);
    g_strlcpy(label.text, shorter, sizeof label.text);
    return label;
}
