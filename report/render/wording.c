/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/wording.h"

#include <string.h>

const Headline HEADLINES[HEADLINE_COUNT] = {
    {METRIC_CPU_UTILIZATION, "Cores in use", "How much of the allocated core time was used."},
    {METRIC_WAIT_SHARE, "Waiting", "CPU time spent waiting for other tasks or threads."},
    {METRIC_FLOP_RATE, "Flop rate", "Additions and multiplications of real numbers per second."},
    {METRIC_MEMORY_BANDWIDTH, "Memory bandwidth", "Data moved between memory and the processors."},
    {METRIC_INTENSITY, "Intensity", "Arithmetic done for each byte moved to or from memory."},
    {METRIC_VECTOR_SHARE, "Vectorized", "Arithmetic done on several numbers at once."},
    {METRIC_IPC, "Instructions/cycle", "Under 1, a core mostly waits; from 2, it runs smoothly."},
    {METRIC_MEMORY_PEAK, "Peak memory", "The most in use at once, on all nodes together."},
    {METRIC_ENERGY, "Energy", "What the measured parts consumed. 3.6 MJ are a kilowatt-hour."},
    {METRIC_GPU_UTILIZATION, "GPUs in use", "How much of the time the GPUs had work."},
};

static const Headline *find_headline(Metric metric)
{
    for (size_t i = 0; i < HEADLINE_COUNT; i++)
        if (HEADLINES[i].metric == metric)
            return &HEADLINES[i];
    return NULL;
}

const char *metric_label(Metric metric)
{
    if (metric == METRIC_MEMORY_USED)
        return "Memory in use";
    const Headline *headline = find_headline(metric);
    return headline ? headline->label : metric_info(metric)->description;
}

bool metric_is_share(Metric metric)
{
    const MetricInfo *info = metric_info(metric);
    const bool is_count = info->aggregation == AGGREGATE_SUM || metric == METRIC_REGION_CALLS ||
                          metric == METRIC_ECM_SATURATION;
    return strcmp(info->unit, "1") == 0 && !is_count;
}

Text metric_text(Metric metric, double value)
{
    const char *unit = metric_info(metric)->unit;
    if (metric_is_share(metric))
        return percent(value);
    Text text = quantity(value, unit);
    if (isfinite(value) && strcmp(unit, "cpu") == 0)
        g_strlcat(text.text, value == 1 ? " CPU" : " CPUs", sizeof text.text);
    return text;
}

Text figure_text(const Part *part, Metric metric)
{
    const Figure *figure = &part->figures[metric];
    Text text = {""};
    if (isfinite(figure->value) && figure->origin == ORIGIN_SAMPLED)
        text = (Text){"~"};
    g_strlcat(text.text, metric_text(metric, figure->value).text, sizeof text.text);
    return text;
}

const char *figure_missing(const Part *part, Metric metric)
{
    const Figure *figure = &part->figures[metric];
    if (isfinite(figure->value))
        return NULL;
    if (figure->missing)
        return figure->missing;
    return find_headline(metric) ? MISSING_NOT_MEASURED : NULL;
}

static void add_to_gaps(GArray *gaps, const Part *part, Metric metric)
{
    const char *reason = figure_missing(part, metric);
    if (!reason)
        return;
    guint i = 0;
    while (i < gaps->len && strcmp(g_array_index(gaps, Gap, i).reason, reason) != 0)
        i++;
    if (i == gaps->len)
        g_array_append_vals(gaps, &(Gap){.reason = reason}, 1);
    Gap *gap = &g_array_index(gaps, Gap, i);
    gap->metrics[gap->count++] = metric;
}

GArray *part_gaps(const Part *part, bool headlines_only)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
    for (size_t i = 0; i < HEADLINE_COUNT; i++)
        add_to_gaps(gaps, part, HEADLINES[i].metric);
    for (Metric metric = 0; metric < METRIC_COUNT && !headlines_only; metric++)
        if (!find_headline(metric))
            add_to_gaps(gaps, part, metric);
    return gaps;
}

const char *origin_words(Origin origin)
{
    static const char *const words[ORIGIN_COUNT] = {
        [ORIGIN_COUNTER] = "hardware counters",
        [ORIGIN_OS] = "operating system",
        [ORIGIN_DECLARED] = "declared by the program",
        [ORIGIN_SAMPLED] = "estimated from code samples",
    };
    return words[origin];
}

Tone pattern_tone(const PatternInfo *pattern)
{
    static const Tone tones[] = {[KIND_LIMIT] = TONE_GOOD,
                                 [KIND_BELOW_ROOF] = TONE_WARNING,
                                 [KIND_PARALLEL] = TONE_BAD,
                                 [KIND_ALLOCATION] = TONE_BAD,
                                 [KIND_NONE] = TONE_STRONG};
    return tones[pattern->kind];
}

char *finding_tag(const Finding *finding)
{
    if (finding->pattern->kind == KIND_NONE)
        return g_strdup_printf("(%s)", finding->pattern->name);
    return g_strdup_printf("(%s, %s confidence)", finding->pattern->name,
                           confidence_name(finding->confidence));
}

const char *finding_advice(const Finding *finding, const Finding *verdict)
{
    return finding->pattern->kind == KIND_LIMIT && verdict->pattern->kind != KIND_LIMIT
               ? ""
               : finding->advice;
}

char *finding_stakes(const Finding *finding)
{
    const double least_core_hours = 0.1, least_speedup = 1.05;
    g_autoptr(GString) text = g_string_new(NULL);
    if (finding->core_hours >= least_core_hours)
        g_string_append_printf(text, "%s %s core-hours are at stake. ",
                               finding->pattern->kind == KIND_BELOW_ROOF ? "At most" : "About",
                               amount(finding->core_hours).text);
    if (isfinite(finding->speedup) && finding->speedup >= least_speedup)
        g_string_append_printf(text, "The hardware allows at most %.1f times the speed. ",
                               finding->speedup);
    return text->len > 0 ? g_strndup(text->str, text->len - 1) : NULL;
}

const char *job_title(const Summary *summary)
{
    if (summary->alias)
        return summary->alias;
    return summary->id ? summary->id : "without an id";
}

char *job_size(const Summary *summary)
{
    const Part *whole = summary->whole;
    GString *text =
        g_string_new(isfinite(whole->elapsed) ? duration(whole->elapsed).text : "An unknown time");
    g_string_append_printf(text, " on %s", counted(MAX(whole->nodes, 1), "node").text);
    if (whole->gpus > 0)
        g_string_append_printf(text, ", %s", counted(whole->gpus, "GPU").text);
    if (whole->kernels_only)
        return g_string_free(text, FALSE);
    if (whole->cores > 0)
        g_string_append_printf(text, ", %s", counted(whole->cores, "core").text);
    if (summary->core_hours >= 0.01)
        g_string_append_printf(text, ", %s core-hours", amount(summary->core_hours).text);
    return g_string_free(text, FALSE);
}

Text amount(double value)
{
    Text text = quantity(value, "1");
    if (!(value >= 999.5 && value < 1e20))
        return text;
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%.0f", value);
    for (gssize place = (gssize)digits->len - 3; place > 0; place -= 3)
        g_string_insert_c(digits, place, ',');
    g_strlcpy(text.text, digits->str, sizeof text.text);
    return text;
}

Text counted(double count, const char *noun)
{
    Text text;
    g_snprintf(text.text, sizeof text.text, "%s %s%s", amount(count).text, noun,
               count == 1 ? "" : "s");
    return text;
}

Text plain_number(double value, int digits)
{
    char format[sizeof "%.17g"];
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    Text text;
    g_ascii_formatd(text.text, sizeof text.text, format, value);
    return text;
}

static Text time_text(double seconds, GDateTime *(*convert)(gint64), const char *format)
{
    const double year_9999 = 253370764800;
    Text text = {""};
    if (seconds >= 0 && seconds < year_9999) {
        g_autoptr(GDateTime) time = convert((gint64)seconds);
        g_autofree char *formatted = g_date_time_format(time, format);
        g_strlcpy(text.text, formatted, sizeof text.text);
    }
    return text;
}

Text utc_time(double seconds)
{
    return time_text(seconds, g_date_time_new_from_unix_utc, "%Y-%m-%dT%H:%M:%SZ");
}

Text local_time(double seconds)
{
    return time_text(seconds, g_date_time_new_from_unix_local, "%Y-%m-%d %H:%M");
}
