/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/course.h"

#include "report/analysis/groups.h"
#include "report/analysis/overlap.h"
#include "report/analysis/slices.h"

#include <string.h>

enum {
    NO_SLICE = -1
};

/* Coverage is in seconds times the weight of each digest, so that a gap in an idle batch script
 * matters less than one in the step that does the work. */
struct track {
    double sum;      /* values times seconds; for a mean, times weight too */
    double covered;  /* where there was a value */
    double expected; /* where there should have been one */
};

/* Where a slice of a digest meets a bin. */
typedef struct {
    int slice, bin;
    double from, to;
} Piece;

static void add_pieces(const Course *course, const Digest *digest, Interval interval,
                       GArray *pieces)
{
    int slice = 0;
    int bin = (int)((interval.from - course->start) / course->span * course->bins);
    bin = CLAMP(bin, 0, course->bins - 1);
    for (double from = interval.from; from < interval.to;) {
        while (slice < digest->slices && digest->start + digest->ends[slice] <= from)
            slice++;
        while (bin < course->bins - 1 && course_time(course, bin + 1) <= from)
            bin++;
        Piece piece = {slice < digest->slices ? slice : NO_SLICE, bin, from, interval.to};
        if (piece.slice != NO_SLICE)
            piece.to = MIN(piece.to, digest->start + digest->ends[slice]);
        if (bin < course->bins - 1)
            piece.to = MIN(piece.to, course_time(course, bin + 1));
        g_array_append_val(pieces, piece);
        from = piece.to;
    }
}

static GArray *pieces_new(const Course *course, const Digest *digest, const Interval *intervals,
                          guint count)
{
    GArray *pieces = g_array_sized_new(FALSE, FALSE, sizeof(Piece), 2 * digest->slices);
    for (guint i = 0; i < count && course->span > 0; i++)
        add_pieces(course, digest, intervals[i], pieces);
    return pieces;
}

static void add_series(Course *course, const Series *series, const GArray *pieces, double weight)
{
    Track **slot = &course->tracks[series->metric][series->origin];
    if (!*slot)
        *slot = g_new0(Track, course->bins);
    const double factor = metric_info(series->metric)->aggregation == AGGREGATE_MEAN ? weight : 1;
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        const double seconds = piece->to - piece->from;
        Track *track = &(*slot)[piece->bin];
        track->expected += weight * seconds;
        if (piece->slice != NO_SLICE && !isnan(series->values[piece->slice])) {
            track->sum += series->values[piece->slice] * factor * seconds;
            track->covered += weight * seconds;
        }
    }
}

/* A device's values count from where those of earlier steps end. */
static void add_device(Course *course, const Digest *digest, const Series *series,
                       GHashTable *counted_until)
{
    char *key = g_strdup_printf("%d %d %s", series->metric, series->origin, series->device);
    const double *counted = g_hash_table_lookup(counted_until, key);
    const Interval rest = {counted ? fmax(*counted, digest->start) : digest->start, digest->until};
    g_autoptr(GArray) pieces = pieces_new(course, digest, &rest, 1);
    add_series(course, series, pieces, 1);
    const double until = fmax(rest.from, rest.to);
    g_hash_table_insert(counted_until, key, g_memdup2(&until, sizeof until));
}

static bool is_counted_on_cpus(Metric metric, Origin origin)
{
    return metric_info(metric)->owner == OWNER_CPUS && origin == ORIGIN_COUNTER;
}

static void add_to_node(Host *node, const Digest *digest, const GArray *pieces)
{
    const Series *used = digest_find(digest, METRIC_CPU_UTILIZATION);
    for (guint i = 0; used && i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        if (piece->slice != NO_SLICE && !isnan(used->values[piece->slice]))
            node->busy[piece->bin] += used->values[piece->slice] * (piece->to - piece->from);
    }
}

static void add_digest(Course *course, Host *node, const Digest *digest, const GArray *own_times,
                       GHashTable *counted_until)
{
    const double cores = digest->step_cores.cores->len;
    g_autoptr(GArray) all =
        pieces_new(course, digest, &(Interval){digest->start, digest->until}, 1);
    g_autoptr(GArray) own =
        pieces_new(course, digest, (const Interval *)(void *)own_times->data, own_times->len);
    for (guint i = 0; i < own->len; i++) {
        const Piece *piece = &g_array_index(own, Piece, i);
        course->held[piece->bin] += cores * (piece->to - piece->from);
    }
    for (guint i = 0; i < digest->series->len; i++) {
        const Series *series = &g_array_index(digest->series, Series, i);
        if (series->device)
            add_device(course, digest, series, counted_until);
        else if (is_counted_on_cpus(series->metric, series->origin))
            add_series(course, series, own, cores);
        else
            add_series(course, series, all, digest->activity);
    }
    add_to_node(node, digest, all);
    course->from_misses |= digest->bandwidth_from_misses && own->len > 0;
}

static void node_free(void *data)
{
    Host *node = data;
    g_ptr_array_unref(node->digests);
    core_set_clear(&node->cores);
    g_free(node->busy);
    g_free(node);
}

static void add_node(Course *course, GPtrArray *digests, bool whole_job)
{
    Host *node = g_new(Host, 1);
    *node = (Host){
        .first = digests->pdata[0],
        .digests = g_ptr_array_ref(digests),
        .cores = {g_array_new(FALSE, FALSE, sizeof(Core)), 0},
        .busy = g_new0(double, course->bins),
    };
    g_autoptr(GPtrArray) own_times = overlap_own_times(digests);
    g_autoptr(GHashTable) counted_until =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < digests->len; i++) {
        const Digest *digest = digests->pdata[i];
        core_set_merge(&node->cores, whole_job ? &digest->job_cores : &digest->step_cores);
        add_digest(course, node, digest, own_times->pdata[i], counted_until);
    }
    course->cores += (int)node->cores.cores->len;
    course->cpus += node->cores.cpu_count;
    g_ptr_array_add(course->nodes, node);
}

/* About as fine as the samples of the longest step. */
static void lay_out_bins(Course *course)
{
    const Digest *longest = course->digests->pdata[0];
    course->start = longest->start;
    for (guint i = 0; i < course->digests->len; i++) {
        const Digest *digest = course->digests->pdata[i];
        course->span = fmax(course->span, digest->until - course->start);
        if (digest->duration > longest->duration)
            longest = digest;
    }
    const double bins = round(course->span / longest->duration * longest->slices);
    course->bins = (int)fmin(fmax(bins, 1), TIMELINE_MAX_BINS);
}

static void find_main_step(Course *course)
{
    double most = -1;
    for (guint s = 0; s < course->steps->len; s++) {
        const GPtrArray *step = course->steps->pdata[s];
        double work = 0;
        int tasks = 0;
        for (guint i = 0; i < step->len; i++) {
            const Digest *digest = step->pdata[i];
            work += digest->activity * digest->duration;
            tasks += digest->tasks;
        }
        if (work > most) {
            most = work;
            course->main = step->pdata[0];
            course->tasks = tasks;
        }
    }
}

Course *course_new(const GPtrArray *digests, bool whole_job)
{
    Course *course = g_new0(Course, 1);
    course->digests = digests;
    course->steps = digests_group(digests, digest_step);
    course->nodes = g_ptr_array_new_with_free_func(node_free);
    find_main_step(course);
    lay_out_bins(course);
    course->held = g_new0(double, course->bins);
    g_autoptr(GPtrArray) nodes = digests_group(digests, digest_node);
    for (guint n = 0; n < nodes->len; n++)
        add_node(course, nodes->pdata[n], whole_job);
    return course;
}

void course_free(Course *course)
{
    if (!course)
        return;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        for (Origin origin = 0; origin < ORIGIN_COUNT; origin++)
            g_free(course->tracks[metric][origin]);
    }
    g_ptr_array_unref(course->steps);
    g_ptr_array_unref(course->nodes);
    g_free(course->held);
    g_free(course);
}

static double window_span(const Course *course, Window window)
{
    return course_time(course, window.end) - course_time(course, window.first);
}

bool course_is_loose_runs(const Course *course)
{
    return course->steps->len > 1 && !digest_fact(course->main, FACT_STEP_START);
}

double course_cores(const Course *course, Window window)
{
    if (!course_is_loose_runs(course))
        return course->cores;
    double held = 0;
    for (int bin = window.first; bin < window.end; bin++)
        held += course->held[bin];
    return held / window_span(course, window);
}

double course_seconds(const Course *course, Window window)
{
    const Track *track = course->tracks[METRIC_SUSPENDED][ORIGIN_OS];
    double suspended = 0;
    for (int bin = window.first; track && bin < window.end; bin++) {
        if (track[bin].covered > 0)
            suspended += fmin(track[bin].sum / track[bin].covered, 1);
    }
    return window_span(course, window) * (1 - suspended / (window.end - window.first));
}

/* A suspended job does no work, but it keeps its memory and threads, and its node draws power. */
static bool goes_on_while_suspended(Metric metric)
{
    const char *unit = metric_info(metric)->unit;
    return metric != METRIC_CPU_UTILIZATION &&
           (strcmp(unit, "B") == 0 || strcmp(unit, "1") == 0 || strcmp(unit, "W") == 0);
}

Reading course_read(const Course *course, Metric metric, Origin origin, Window window)
{
    const Track *track = course->tracks[metric][origin];
    if (!track)
        return (Reading){NAN, 0};
    Track total = {0};
    for (int bin = window.first; bin < window.end; bin++) {
        total.sum += track[bin].sum;
        total.covered += track[bin].covered;
        total.expected +=
            is_counted_on_cpus(metric, origin) ? course->held[bin] : track[bin].expected;
    }
    /* Between steps nothing runs, and that is known. */
    const double coverage = total.expected > 0 ? total.covered / total.expected : 1;
    if (metric_info(metric)->aggregation == AGGREGATE_MEAN)
        return (Reading){total.sum / total.covered, coverage};
    const double seconds = goes_on_while_suspended(metric) ? window_span(course, window)
                                                           : course_seconds(course, window);
    const double value = total.sum / coverage / seconds;
    return (Reading){isfinite(value) ? value : NAN, coverage};
}
