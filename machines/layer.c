/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/layer.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

void layer_distances(double *offsets, size_t count)
{
    if (count == 0)
        return;
    qsort(offsets, count, sizeof *offsets, ascending);
    for (size_t i = 0; i + 1 < count; i++)
        offsets[i] = offsets[i + 1] - offsets[i];
    offsets[count - 1] = INFINITY;
}

/* While a line waits for its reuse, every access that misses streams as much through the cache. */
double layer_cache_needed(const double *distances, size_t count, double reach)
{
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += fmin(distances[i], reach);
    return bytes;
}

size_t layer_misses(const double *distances, size_t count, double cache_size)
{
    size_t misses = 0;
    for (size_t i = 0; i < count; i++)
        if (isinf(distances[i]) || layer_cache_needed(distances, count, distances[i]) > cache_size)
            misses++;
    return misses;
}
