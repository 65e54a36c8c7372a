/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/studies/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

double mean_of(double *values, size_t count) /* NOLINT(readability-non-const-parameter) */
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count > 0 ? sum / (double)count : NAN;
}

double deviation_of(double *values, size_t count)
{
    const double mean = mean_of(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

/* For whole degrees of freedom the distribution is a finite series in the cosine of an angle. */
double student_tails(double t, unsigned freedom)
{
    const double angle = atan(fabs(t) / sqrt(freedom));
    const bool odd = freedom % 2;
    double sum = 0, term = odd ? cos(angle) : 1;
    for (unsigned k = odd ? 3 : 2; k <= freedom; k += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (k - 1) / k;
    }
    return 1 - (odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum);
}

double normal_tails(double z)
{
    return erfc(fabs(z) / G_SQRT2);
}

double portability_of(const double *efficiencies, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += 1 / efficiencies[i];
    return (double)count / sum;
}

/* A cluster goes by the index of its first point. */
typedef struct {
    size_t count, dimensions;
    double *centroids;
    size_t *sizes; /* 0 for one that has been merged into another, or is finished */
    size_t *parents;
} Forest;

static double ward_distance(const Forest *forest, size_t a, size_t b)
{
    const double *one = forest->centroids + a * forest->dimensions;
    const double *other = forest->centroids + b * forest->dimensions;
    const double m = (double)forest->sizes[a], n = (double)forest->sizes[b];
    double squares = 0;
    for (size_t d = 0; d < forest->dimensions; d++)
        squares += (one[d] - other[d]) * (one[d] - other[d]);
    return sqrt(2 * m * n / (m + n) * squares);
}

/* The cluster itself if no other lies within the distance. A tie goes to the previous link of the
 * chain, which could otherwise run in a circle. */
static size_t nearest(const Forest *forest, size_t cluster, size_t previous, double within)
{
    size_t best = previous;
    double least = previous == cluster ? nextafter(within, INFINITY)
                                       : ward_distance(forest, cluster, previous);
    for (size_t other = 0; other < forest->count; other++) {
        if (other == cluster || forest->sizes[other] == 0)
            continue;
        const double distance = ward_distance(forest, cluster, other);
        if (distance < least) {
            best = other;
            least = distance;
        }
    }
    return best;
}

static void merge(const Forest *forest, size_t into, size_t from)
{
    double *centroid = forest->centroids + into * forest->dimensions;
    const double *other = forest->centroids + from * forest->dimensions;
    forest->sizes[into] += forest->sizes[from];
    const double share = (double)forest->sizes[from] / (double)forest->sizes[into];
    for (size_t d = 0; d < forest->dimensions; d++)
        centroid[d] += share * (other[d] - centroid[d]);
    forest->sizes[from] = 0;
    forest->parents[from] = into;
}

/* Follows nearest neighbours until two are each other's. A merger never brings a cluster nearer to
 * a third, so one without a neighbour in reach is finished. */
void ward_cluster(const double *points, size_t count, size_t dimensions, double distance,
                  size_t *clusters)
{
    g_autofree double *centroids = g_memdup2(points, count * dimensions * sizeof *points);
    g_autofree size_t *sizes = g_new(size_t, count);
    g_autofree size_t *chain = g_new(size_t, count);
    const Forest forest = {count, dimensions, centroids, sizes, clusters};
    for (size_t i = 0; i < count; i++) {
        sizes[i] = 1;
        clusters[i] = i;
    }
    for (size_t first = 0, length = 0; first < count;) {
        if (length == 0 && sizes[first] == 0) {
            first++;
            continue;
        }
        if (length == 0)
            chain[length++] = first;
        const size_t top = chain[length - 1], previous = length > 1 ? chain[length - 2] : top;
        const size_t next = nearest(&forest, top, previous, distance);
        if (next == top) {
            sizes[top] = length = 0;
        } else if (next == previous) {
            merge(&forest, MIN(top, next), MAX(top, next));
            length -= 2;
        } else {
            chain[length++] = next;
        }
    }
    for (size_t i = 0; i < count; i++)
        clusters[i] = clusters[clusters[i]];
}
