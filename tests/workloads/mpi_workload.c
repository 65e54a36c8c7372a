/* SPDX-License-Identifier: GPL-3.0-or-later */
/* mpi-workload SECONDS STEPS FACTOR: each rank computes STEPS steps between two reductions, and
 * rank 0 FACTOR times as many. It prints the share of the time that the ranks spent in MPI. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static volatile double sink;

__attribute__((noinline)) static void logistic_map(long steps)
{
    double x = 0.3;
    for (long step = 0; step < steps; step++)
        x = 3.7 * x * (1 - x);
    sink = x;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const double seconds = strtod(argv[1], NULL), start = MPI_Wtime();
    const long steps = (long)(strtod(argv[2], NULL) * (rank == 0 ? strtod(argv[3], NULL) : 1));
    double waited = 0;
    for (int done = 0; !done;) {
        logistic_map(steps);
        const double before = MPI_Wtime();
        done = before - start > seconds;
        MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
        waited += MPI_Wtime() - before;
    }
    MPI_Allreduce(MPI_IN_PLACE, &waited, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.3f\n", waited / ranks / seconds);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
