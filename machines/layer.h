/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Layer conditions (Stengel et al.; Hornich et al.): which of a loop's accesses still find their
 * line in a cache, because another access to the same array has brought it in. */
#pragma once

#include <stddef.h>

/* The accesses all move through memory at the same speed. Each has a distance: the bytes from it
 * to the next access ahead in its array, or INFINITY for the foremost, which always misses. */

/* Turns the byte offsets or addresses of one array's accesses into their distances, in place.
 * Accesses to several arrays may be given together: the gaps between arrays then act as distances
 * that only a cache for the whole array bridges. */
void layer_distances(double *offsets, size_t count);

/* The bytes of cache that it takes for all accesses with a distance up to reach to hit. */
double layer_cache_needed(const double *distances, size_t count, double reach);

/* How many of the accesses miss in a cache of that many bytes; of a shared cache, give one core's
 * part. Each miss loads as many bytes as the loop advances, and stores count as well, for their
 * write-allocate. A working set that fits whole is for the caller to notice. */
size_t layer_misses(const double *distances, size_t count, double cache_size);
