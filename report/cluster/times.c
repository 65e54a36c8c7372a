/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/times.h"

#include "common/error.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    NO_YEAR = -9999,
    LEAST_STAMP_DIGITS = 9, /* fewer are a date, as in "010227" */
};

/* NAN unless the name begins exactly one unit. */
static double unit_seconds(const char *name)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1},     {"minutes", MINUTE},  {"hours", HOUR},     {"days", DAY},
                 {"weeks", 7 * DAY}, {"months", 30 * DAY}, {"years", 365 * DAY}};
    double seconds = NAN;
    int matches = 0;
    for (size_t u = 0; u < G_N_ELEMENTS(units); u++) {
        if (g_ascii_strncasecmp(name, units[u].name, strlen(name)) == 0) {
            seconds = units[u].seconds;
            matches++;
        }
    }
    return matches == 1 ? seconds : NAN;
}

/* A number without a unit is multiplied by bare_unit. NAN for anything else. */
static double span_seconds(const char *text, double bare_unit)
{
    char *unit;
    const double count = g_ascii_strtod(text, &unit);
    if (!g_ascii_isdigit(*text) || unit != text + strspn(text, G_CSET_DIGITS "."))
        return NAN;
    unit += strspn(unit, " ");
    return count * (*unit ? unit_seconds(unit) : count == 0 ? 1 : bare_unit);
}

bool age_parse(const char *text, double *seconds, GError **error)
{
    *seconds = span_seconds(text, NAN);
    return isfinite(*seconds) ||
           fail(error,
                "'%s' is not an age like 90d; the units are seconds, minutes, hours, days, weeks, "
                "months and years",
                text);
}

bool elapsed_parse(const char *text, double *seconds)
{
    const char *dash = strchr(text, '-');
    char *end = NULL;
    const double days = dash ? (double)g_ascii_strtoull(text, &end, 10) : 0;
    if (dash && (end != dash || dash == text))
        return false;
    int parts = 0;
    *seconds = 0;
    for (const char *part = dash ? dash + 1 : text; g_ascii_isdigit(*part); part = end + 1) {
        *seconds = *seconds * MINUTE + (double)g_ascii_strtoull(part, &end, 10);
        parts++;
        if (*end != ':')
            break;
    }
    *seconds += days * DAY;
    return (parts == 3 || (parts == 2 && !dash)) && *end == '\0';
}

bool time_parse_stamp(const char *text, GTimeZone *zone, double *seconds)
{
    const size_t digits = strspn(text, G_CSET_DIGITS);
    if (digits >= LEAST_STAMP_DIGITS && text[digits] == '\0') {
        *seconds = (double)g_ascii_strtoull(text, NULL, 10);
        return true;
    }
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
    if (time)
        *seconds = (double)g_date_time_to_unix(time);
    return time != NULL;
}

/* Reads the first of the formats that fits, and returns what follows it. */
static const char *read_first(const char *text, const char *const *formats, struct tm *fields)
{
    for (const char *const *format = formats; *format; format++) {
        struct tm attempt = *fields;
        const char *rest = strptime(text, *format, &attempt);
        if (rest && *rest != ':' && !g_ascii_isdigit(*rest)) {
            *fields = attempt;
            return rest;
        }
    }
    return text;
}

static const char *clock_for_word(const char *text)
{
    static const char *const words[][2] = {{"today", "00:00"},     {"midnight", "00:00"},
                                           {"elevenses", "11:00"}, {"noon", "12:00"},
                                           {"fika", "15:00"},      {"teatime", "16:00"}};
    for (size_t w = 0; w < G_N_ELEMENTS(words); w++) {
        if (g_ascii_strcasecmp(text, words[w][0]) == 0)
            return words[w][1];
    }
    return text;
}

static GDateTime *parse_calendar(const char *text, GDateTime *now)
{
    static const char *const dates[] = {"%Y-%m-%d", "%m/%d/%y", "%m/%d/%Y", "%m.%d.%y", "%m/%d",
                                        "%m.%d",    "%m%d%y",   "%m%d",     NULL};
    static const char *const clocks[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", NULL};
    const int month = g_date_time_get_month(now) - 1;
    const struct tm today = {
        .tm_year = NO_YEAR, .tm_mon = month, .tm_mday = g_date_time_get_day_of_month(now)};
    struct tm fields = today;
    const char *rest = read_first(text, dates, &fields);
    /* "%m%d%y" would take "0102" as the 0th of some month, or as 01, 0 and 2. */
    if (strspn(text, G_CSET_DIGITS) == strlen("MMDD") && text[strlen("MMDD")] != '-') {
        fields = today;
        rest = read_first(text, (const char *const[]){"%m%d", NULL}, &fields);
    }
    if (rest != text && *rest && strchr("Tt- ", *rest) && rest[1])
        rest++;
    if (!*text || *read_first(rest, clocks, &fields) != '\0')
        return NULL;
    const int year = fields.tm_year == NO_YEAR ? g_date_time_get_year(now) - (fields.tm_mon > month)
                                               : fields.tm_year + 1900;
    return g_date_time_new(g_date_time_get_timezone(now), year, fields.tm_mon + 1, fields.tm_mday,
                           fields.tm_hour, fields.tm_min, fields.tm_sec);
}

static double parse_offset(const char *text)
{
    if (*text != '+' && *text != '-')
        return *text ? NAN : 0;
    return (*text == '-' ? -1 : 1) * span_seconds(text + 1, 1);
}

bool time_parse(const char *text, GDateTime *now, double *seconds, GError **error)
{
    if (g_ascii_strncasecmp(text, "now", strlen("now")) == 0) {
        *seconds = (double)g_date_time_to_unix(now) + parse_offset(text + strlen("now"));
    } else if (!time_parse_stamp(text, g_date_time_get_timezone(now), seconds)) {
        const bool is_tomorrow = g_ascii_strcasecmp(text, "tomorrow") == 0;
        g_autoptr(GDateTime) day = g_date_time_add_days(now, is_tomorrow);
        g_autoptr(GDateTime) time =
            parse_calendar(clock_for_word(is_tomorrow ? "today" : text), day);
        *seconds = time ? (double)g_date_time_to_unix(time) : NAN;
    }
    return isfinite(*seconds) ||
           fail(error, "'%s' is not a time like 2027-01-31, 2027-01-31T08:00 or now-7days", text);
}

double time_midnight(double seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local((gint64)seconds);
    g_autoptr(GDateTime) midnight = time ? parse_calendar("00:00", time) : NULL;
    return midnight ? (double)g_date_time_to_unix(midnight) : seconds;
}
