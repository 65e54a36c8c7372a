/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs one kernel on OMP_NUM_THREADS threads and prints the flops and the bytes of memory traffic,
 * with write-allocate, that the whole run needed.
 *
 *     kernels-COMPILER-LEVEL KERNEL SECONDS [KIB] [dynamic]
 *
 * KIB is the size of all data. Without it or with 0, that is several times the caches. */
#include "tests/kernels/kernels.h"

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef enum {
    INDEX_NONE,
    INDEX_SPARSE,
    INDEX_CYCLE,
} IndexKind;

typedef struct {
    const char *name;
    Kernel *kernel;
    double flops, bytes; /* for each point */
    int dimensions;      /* of the points, and of the large arrays; 0: points but no arrays */
    int large;           /* how many of a, b and c are large */
    int halo;
    IndexKind index;
} Problem;

static const Problem problems[] = {
    {"triad", triad, 2, 32, 1, 3, 0, INDEX_NONE},
    {"daxpy", daxpy, 2, 24, 1, 2, 0, INDEX_NONE},
    {"dot", dot, 2, 16, 1, 2, 0, INDEX_NONE},
    {"triad_single", triad_single, 4, 32, 1, 3, 0, INDEX_NONE},
    {"backward", backward, 2, 32, 1, 3, 0, INDEX_NONE},
    {"strided", strided, 1, 32, 1, 3, 0, INDEX_NONE},
    {"branchy", branchy, 2, 32, 1, 3, 0, INDEX_NONE},
    {"polynomial", polynomial, 2 * DEGREE, 24, 1, 2, 0, INDEX_NONE},
    {"blocked", blocked, 2 * BLOCK_REPEATS, 24, 1, 2, 0, INDEX_NONE},
    {"jacobi2d", jacobi2d, 4, 24, 2, 2, 2, INDEX_NONE},
    {"tiled", tiled, 4, 24, 2, 2, 2, INDEX_NONE},
    {"jacobi3d", jacobi3d, 6, 24, 3, 2, 2, INDEX_NONE},
    {"two_loops", two_loops, 4, 40, 2, 3, 0, INDEX_NONE},
    {"matvec", matvec, 2, 8, 2, 1, 0, INDEX_NONE},
    {"matmul", matmul, 2, 0, 2, 3, 0, INDEX_NONE},
    {"spmv", spmv, 2 * ROW_ENTRIES, 12 * ROW_ENTRIES + 28, 1, 1, 0, INDEX_SPARSE},
    {"pi", pi, 6, 0, 0, 0, 0, INDEX_NONE},
    {"chase", chase, 0, 1, 1, 0, 0, INDEX_CYCLE},
    {"scatter", scatter, 0, 8, 1, 1, 0, INDEX_NONE},
};

typedef struct {
    long n, items;
    double points;
    double *arrays[3];
    int *index;
} Data;

static double memory_size(void)
{
    g_autofree char *kib = NULL;
    g_file_get_contents("/sys/devices/system/cpu/cpu0/cache/index3/size", &kib, NULL, NULL);
    return fmax(256 << 20, kib ? 4 * 1024 * strtod(kib, NULL) : 0);
}

static void *allocate(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        perror("mmap");
        exit(1);
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static double *make_array(long length)
{
    double *array = allocate(length * sizeof *array);
    for (long i = 0; i < length; i++)
        array[i] = 1;
    return array;
}

static int *make_sparse_index(long n)
{
    int *index = allocate((n + 1) * (ROW_ENTRIES + 1) * sizeof *index), *column = index + n + 1;
    for (int row = 0; row <= n; row++) {
        index[row] = row * ROW_ENTRIES;
        for (int i = 0; i < ROW_ENTRIES; i++)
            *column++ = row + 100 * i < n ? row + 100 * i : row - 1;
    }
    return index;
}

/* A linear congruential generator of full period, over the largest power of two that fits. */
static int *make_cycle(long n)
{
    int *index = allocate(n * sizeof *index);
    const unsigned mask = (1U << (int)log2((double)n)) - 1;
    for (unsigned i = 0; i < n; i++)
        index[i] = (int)((i * 1664525 + 1013904223) & mask);
    return index;
}

static Data make_data(const Problem *problem, double bytes)
{
    const int dimensions = problem->dimensions > 0 ? problem->dimensions : 1;
    const int entries = problem->index == INDEX_SPARSE ? ROW_ENTRIES : 1;
    const double point_size = entries * (8 * problem->large + 4 * (problem->index != INDEX_NONE));
    Data data = {.n = lround(pow(bytes / fmax(point_size, 4), 1.0 / dimensions)) / 4 * 4};
    data.items = data.n - problem->halo;
    data.points = pow((double)data.items, dimensions + (problem->kernel == matmul));
    const long large = entries * lround(pow((double)data.n, dimensions));
    const long small = large > data.n ? data.n : BLOCK;
    for (int i = 0; i < 3; i++)
        data.arrays[i] = make_array(i < problem->large ? large : small);
    if (problem->index != INDEX_NONE)
        data.index =
            problem->index == INDEX_SPARSE ? make_sparse_index(data.n) : make_cycle(data.n);
    return data;
}

/* Small problems are repeated within a thread, or the barrier would take most of the time. */
static void sweep(const Problem *problem, const Data *data, long chunks, long repeats)
{
#pragma omp parallel for schedule(runtime)
    for (long chunk = 0; chunk < chunks; chunk++) {
        for (long i = 0; i < repeats; i++)
            problem->kernel(data->n, data->items * chunk / chunks,
                            data->items * (chunk + 1) / chunks, data->arrays[0], data->arrays[1],
                            data->arrays[2], data->index);
    }
}

int main(int argc, char **argv)
{
    const Problem *problem = NULL;
    for (size_t i = 0; argc > 2 && i < G_N_ELEMENTS(problems); i++)
        problem = strcmp(argv[1], problems[i].name) == 0 ? &problems[i] : problem;
    if (!problem) {
        fprintf(stderr, "usage: %s KERNEL SECONDS [KIB] [dynamic]\n", argv[0]);
        return 2;
    }
    const double size = argc > 3 ? 1024 * strtod(argv[3], NULL) : 0;
    const bool dynamic = argc > 4;
    const Data data = make_data(problem, size > 0 ? size : memory_size());
    const long chunks =
        dynamic ? (long)fmin(data.items, data.points / BLOCK) : omp_get_max_threads();
    const long repeats = (long)fmax(2e7 / data.points / (data.index ? ROW_ENTRIES : 1), 1);
    omp_set_schedule(dynamic ? omp_sched_dynamic : omp_sched_static, 1);

    double points = 0;
    for (const double end = omp_get_wtime() + strtod(argv[2], NULL); omp_get_wtime() < end;) {
        sweep(problem, &data, chunks, size > 0 ? repeats : 1);
        points += data.points * (size > 0 ? (double)repeats : 1);
    }
    printf("%.6g %.6g\n", points * problem->flops, size > 0 ? 0 : points * problem->bytes);
    return 0;
}
