/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/units.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const Text UNKNOWN = {"-"};

G_GNUC_PRINTF(1, 2) static Text text_printf(const char *format, ...)
{
    Text result;
    va_list args;
    va_start(args, format);
    vsnprintf(result.text, sizeof result.text, format, args);
    va_end(args);
    return result;
}

static Text three_digits(double value)
{
    const double size = fabs(value);
    if (size >= 1e9 || (size < 0.9995 && size > 0))
        return text_printf("%.3g", value);
    if (size >= 99.95 || value == round(value))
        return text_printf("%.0f", value);
    return text_printf(size >= 9.995 ? "%.1f" : "%.2f", value);
}

Text quantity(double value, const char *unit)
{
    static const char *const decimal[] = {"", "k", "M", "G", "T", "P", "E"};
    static const char *const binary[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    if (!isfinite(value))
        return UNKNOWN;
    if (strcmp(unit, "s") == 0)
        return duration(value);
    if (strcmp(unit, "1") == 0 || strcmp(unit, "cpu") == 0 || strcmp(unit, "1/cycle") == 0)
        return three_digits(value);
    const gboolean bytes = strcmp(unit, "B") == 0;
    size_t prefix = 0;
    for (; fabs(value) >= 999.5 && prefix + 1 < G_N_ELEMENTS(decimal); prefix++)
        value /= bytes ? 1024 : 1000;
    return text_printf("%s %s%s", three_digits(value).text, (bytes ? binary : decimal)[prefix],
                       unit[0] == '1' ? unit + 1 : unit);
}

Text percent(double share)
{
    if (!isfinite(share))
        return UNKNOWN;
    return text_printf(share >= 0.0005 && share < 0.0095 ? "%.1f%%" : "%.0f%%", 100 * share);
}

Text duration(double seconds)
{
    if (!isfinite(seconds))
        return UNKNOWN;
    if (seconds > 0 && seconds < 0.1)
        return seconds < 1e-3 ? text_printf("%s us", three_digits(seconds * 1e6).text)
                              : text_printf("%s ms", three_digits(seconds * 1e3).text);
    if (seconds < 59.95)
        return text_printf("%s s", three_digits(seconds).text);
    const double whole = round(seconds);
    if (whole < 3600)
        return text_printf("%.0f min %.0f s", floor(whole / 60), fmod(whole, 60));
    if (whole < 48 * 3600)
        return text_printf("%.0f h %.0f min", floor(whole / 3600), floor(fmod(whole, 3600) / 60));
    return text_printf("%.0f d %.0f h", floor(whole / 86400), floor(fmod(whole, 86400) / 3600));
}
