/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The words that all formats use for the same things. */
#pragma once

#include "common/units.h"
#include "report/analysis/summary.h"
#include "report/render/terminal.h"

/* A figure that every summary has, as a value or with the reason why it is missing. */
typedef struct {
    Metric metric;
    const char *label;   /* "Cores in use" */
    const char *meaning; /* for someone who does not know the term */
} Headline;

enum {
    HEADLINE_COUNT = 10
};
extern const Headline HEADLINES[HEADLINE_COUNT];

/* A short name for people. */
const char *metric_label(Metric metric);

/* Whether it runs from 0 to 1 and reads as a percentage. */
bool metric_is_share(Metric metric);

/* "87%", "63.6 GB/s", "3.20 CPUs". */
Text metric_text(Metric metric, double value);

/* The same, with "~" before an estimate from code samples. */
Text figure_text(const Part *part, Metric metric);

/* One of the MISSING_ reasons; NULL if the figure has a value or does not apply. */
const char *figure_missing(const Part *part, Metric metric);

/* The figures that are missing for one reason. */
typedef struct {
    const char *reason;
    int count;
    Metric metrics[METRIC_COUNT];
} Gap;

/* Gap: one for each reason, with the headlines first in each. */
GArray *part_gaps(const Part *part, bool headlines_only);

/* "hardware counters", "the operating system" and so on. */
const char *origin_words(Origin origin);

/* Good for a job at a limit of the hardware, bad for one that wastes what it was given. */
Tone pattern_tone(const PatternInfo *pattern);

/* "(idle, high confidence)", and no confidence where there is no verdict. */
char *finding_tag(const Finding *finding);

/* Its advice; "" for a limit that is only a lesser finding, whose praise would contradict the
 * verdict. */
const char *finding_advice(const Finding *finding, const Finding *verdict);

/* "About 12 core-hours are at stake.", or NULL if nothing is known. The caller frees it. */
char *finding_stakes(const Finding *finding);

/* The id that its user knows: "42_3" rather than "45". Never NULL. */
const char *job_title(const Summary *summary);

/* "10 min 7 s on 2 nodes, 144 cores, 24.3 core-hours". The caller frees it. */
char *job_size(const Summary *summary);

/* "0.25", "63.6", "1,234,567". */
Text amount(double value);

/* "1 node", "2 nodes". */
Text counted(double count, const char *noun);

/* For programs: "6.359e+10", in any locale. */
Text plain_number(double value, int digits);

/* "2027-01-02T10:00:00Z" and "2027-01-02 11:00"; empty for a time that no calendar has. */
Text utc_time(double seconds);
Text local_time(double seconds);
