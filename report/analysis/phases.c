/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Binary segmentation: a window is cut where that explains most of the variance of a few features,
 * as long as the two sides differ clearly. */
#include "report/analysis/phases.h"

#include "report/analysis/figures.h"

enum {
    MAX_PHASES = 12,
    LEAST_BINS = 2,
};

typedef enum {
    SCALE_NONE,  /* already a share */
    SCALE_CORES, /* busy CPUs */
    SCALE_PEAK,  /* a rate: by its own highest value */
} Scale;

/* Loop rates from code samples are too noisy in single bins; the kinds of loops stand in. */
static const struct {
    Metric metric;
    Scale scale;
} features[] = {
    {METRIC_CPU_UTILIZATION, SCALE_NONE},  {METRIC_GPU_UTILIZATION, SCALE_NONE},
    {METRIC_TIME_WAITING, SCALE_CORES},    {METRIC_TIME_STREAM, SCALE_CORES},
    {METRIC_TIME_DENSE, SCALE_CORES},      {METRIC_TIME_INTERPRETER, SCALE_CORES},
    {METRIC_IO_WAIT, SCALE_CORES},         {METRIC_FLOP_RATE, SCALE_PEAK},
    {METRIC_MEMORY_BANDWIDTH, SCALE_PEAK}, {METRIC_GPU_MEMORY_PEAK_SHARE, SCALE_NONE},
};

enum {
    FEATURE_COUNT = G_N_ELEMENTS(features)
};

/* Running sums over the bins that have a value. */
typedef struct {
    double sum[TIMELINE_MAX_BINS + 1];
    int count[TIMELINE_MAX_BINS + 1];
} Sums;

typedef struct {
    int bin; /* 0 if there is no good cut */
    double gain;
} Cut;

static void sum_feature(const Course *course, const Thresholds *thresholds, size_t f, Sums *sums)
{
    double peak = 0;
    for (int bin = 0; bin < course->bins; bin++) {
        const Figure figure =
            figure_read(thresholds, course, features[f].metric, (Window){bin, bin + 1});
        const bool known = !isnan(figure.value) &&
                           !(features[f].scale == SCALE_PEAK && figure.origin == ORIGIN_SAMPLED);
        sums->sum[bin + 1] = sums->sum[bin] + (known ? figure.value : 0);
        sums->count[bin + 1] = sums->count[bin] + known;
        peak = known ? fmax(peak, figure.value) : peak;
    }
    const double scales[] = {1, course->cores, peak};
    for (int bin = 0; bin <= course->bins && peak > 0; bin++)
        sums->sum[bin] /= scales[features[f].scale];
}

static Cut best_cut(const Sums *sums, Window window, int least_bins, double least_change)
{
    Cut best = {0};
    for (int bin = window.first + least_bins; bin <= window.end - least_bins; bin++) {
        double gain = 0, change = 0;
        for (const Sums *f = sums; f < sums + FEATURE_COUNT; f++) {
            const double before = f->count[bin] - f->count[window.first];
            const double after = f->count[window.end] - f->count[bin];
            if (before == 0 || after == 0)
                continue;
            const double difference = (f->sum[bin] - f->sum[window.first]) / before -
                                      (f->sum[window.end] - f->sum[bin]) / after;
            gain += difference * difference * before * after / (before + after);
            change = MAX(change, fabs(difference));
        }
        if (change >= least_change && gain > best.gain)
            best = (Cut){bin, gain};
    }
    return best;
}

/* Cuts the window that gains most. False if none can be cut. */
static bool cut_once(GArray *windows, const Sums *sums, int least_bins, double least_change)
{
    Cut best = {0};
    guint place = 0;
    for (guint w = 0; w < windows->len; w++) {
        const Cut cut = best_cut(sums, g_array_index(windows, Window, w), least_bins, least_change);
        if (cut.gain > best.gain) {
            best = cut;
            place = w;
        }
    }
    if (best.bin == 0)
        return false;
    const Window rest = {best.bin, g_array_index(windows, Window, place).end};
    g_array_index(windows, Window, place).end = best.bin;
    g_array_insert_val(windows, place + 1, rest);
    return true;
}

GArray *phases_find(const Course *course, const Thresholds *thresholds)
{
    GArray *windows = g_array_new(FALSE, FALSE, sizeof(Window));
    const Window whole = course_whole(course);
    g_array_append_val(windows, whole);
    const double least_share = fmax(threshold(thresholds, "phases.least_share"),
                                    threshold(thresholds, "phases.least_seconds") / course->span);
    const int least_bins = (int)fmax(ceil(fmin(least_share, 1) * course->bins), LEAST_BINS);
    if (course->bins < 2 * least_bins)
        return windows;

    g_autofree Sums *sums = g_new0(Sums, FEATURE_COUNT);
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        sum_feature(course, thresholds, f, &sums[f]);
    const double least_change = threshold(thresholds, "phases.least_change");
    while (windows->len < MAX_PHASES && cut_once(windows, sums, least_bins, least_change))
        continue;
    return windows;
}
