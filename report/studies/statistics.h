/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The arithmetic of comparisons. */
#pragma once

#include <stddef.h>

/* NAN if there are none. Its type is that of median_of(). */
double mean_of(double *values, size_t count);

/* The sample standard deviation; NAN for fewer than two. */
double deviation_of(double *values, size_t count);

/* The chance of a value at least as far from 0, on either side: under Student's t distribution
 * with one or more degrees of freedom, and under the standard normal one. */
double student_tails(double t, unsigned freedom);
double normal_tails(double z);

/* Performance portability (Pennycook, Sewall and Lee, 2016): the harmonic mean of the efficiencies
 * on a set of platforms, or 0 if one of them is 0, which stands for "does not run there". */
double portability_of(const double *efficiencies, size_t count);

/* Agglomerative clustering of points, given row by row, with Ward's linkage and Euclidean
 * distances. Clusters merge up to the distance, which is defined as in SciPy. Each point gets the
 * index of the first point of its cluster. It takes quadratic time and linear memory. */
void ward_cluster(const double *points, size_t count, size_t dimensions, double distance,
                  size_t *clusters);
