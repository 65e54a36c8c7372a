/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/traffic.h"

#include "machines/layer.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t step;
    double address;
    bool dense; /* it leaves out no line, so one that follows it finds all of its own loaded */
    double cached, stored; /* bytes per unit of time */
} Stream;

static int compare_streams(const void *left, const void *right)
{
    const Stream *a = left, *b = right;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

static double bytes_of_lines(uint64_t lines, double step)
{
    return fmin(step, CACHE_LINE * __builtin_popcountll(lines));
}

/* In the order of their steps, then of their addresses. */
static size_t list_streams(const Loop *loop, const Position *position, const double *speeds,
                           Stream *streams)
{
    size_t count = 0;
    for (size_t i = loop->has_counter; i < loop->tracks->len; i++) {
        const Track *track = loop_track(loop, i);
        const double step = fabs((double)position->steps[i]);
        if (speeds[i] > 0) {
            streams[count++] = (Stream){
                .step = position->steps[i],
                .address = (double)position->values[i],
                .dense = bytes_of_lines(track->cached_lines, step) == step,
                .cached = speeds[i] * bytes_of_lines(track->cached_lines, step),
                .stored = speeds[i] * bytes_of_lines(track->stored_lines, step),
            };
        }
    }
    qsort(streams, count, sizeof *streams, compare_streams);
    return count;
}

/* Only streams of the same step keep their distance. */
static void find_distances(const Stream *streams, size_t count, double *distances)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && streams[end].step == streams[first].step; end++)
            distances[end] = streams[end].address;
        layer_distances(distances + first, end - first);
    }
}

Traffic traffic_of_streams(const Loop *loop, const Position *position, const double *speeds,
                           double cache_size)
{
    Stream streams[LOOP_MAX_TRACKS];
    double distances[LOOP_MAX_TRACKS];
    const size_t count = list_streams(loop, position, speeds, streams);
    find_distances(streams, count, distances);

    /* Streams that meet in the cache load their lines once, and write them back once. */
    Traffic traffic = {0};
    double cached = 0, stored = 0;
    for (size_t i = 0; i < count; i++) {
        cached = fmax(cached, streams[i].cached);
        stored = fmax(stored, streams[i].stored);
        const bool meets_next =
            distances[i] < CACHE_LINE ||
            (streams[i].dense && layer_cache_needed(distances, count, distances[i]) <= cache_size);
        if (!meets_next) {
            traffic.touched += fmax(cached, stored);
            traffic.moved += cached + stored;
            cached = stored = 0;
        }
    }
    return traffic;
}
