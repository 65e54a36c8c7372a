/* SPDX-License-Identifier: GPL-3.0-or-later */
/* stolen-time SECONDS: reads the clock on every thread, and prints the share of the time in which
 * a thread was interrupted. Longer holes are the time slices of other processes. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define SHORTEST_HOLE 0.5e-6
#define LONGEST_HOLE 60e-6

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const double seconds = strtod(argv[1], NULL);
    double stolen = 0;
#pragma omp parallel reduction(+ : stolen)
    for (double last = omp_get_wtime(), end = last + seconds; last < end;) {
        const double now = omp_get_wtime();
        stolen += now - last > SHORTEST_HOLE && now - last < LONGEST_HOLE ? now - last : 0;
        last = now;
    }
    printf("%.6f\n", stolen / seconds / omp_get_max_threads());
    return 0;
}
