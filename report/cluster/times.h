/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Times and spans of time as Slurm writes and takes them. Results are seconds, since 1970 for a
 * time. A time without a zone is local. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What sacct takes for --starttime: "2027-01-02", "2027-01-02T10:00", "01/02/27-10:00", "01/02",
 * "10:00", "today", "now-7days" and so on. A date without a year is not in a month still to come.
 */
bool time_parse(const char *text, GDateTime *now, double *seconds, GError **error);

/* What sacct prints: "2027-01-02T10:00:00", or seconds since 1970. */
bool time_parse_stamp(const char *text, GTimeZone *zone, double *seconds);

/* "90d", "12 weeks", "1.5y". A unit can be shortened as long as it is not ambiguous. */
bool age_parse(const char *text, double *seconds, GError **error);

/* What sacct prints for Elapsed: "2-03:04:05", "03:04:05" or "04:05". */
bool elapsed_parse(const char *text, double *seconds);

/* The start of the local day that has the time. */
double time_midnight(double seconds);
