/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/kernels/kernels.h"

/* Weak, so that a kernel in Fortran can take the place of one of these. */
#define KERNEL(name)                                                                               \
    __attribute__((weak)) void name(long n, long first, long last, double *restrict a,             \
                                    double *restrict b, double *restrict c,                        \
                                    const int *restrict index)

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

KERNEL(triad)
{
    for (long i = first; i < last; i++)
        a[i] = b[i] + 0.5 * c[i];
}

KERNEL(daxpy)
{
    for (long i = first; i < last; i++)
        a[i] += 0.5 * b[i];
}

KERNEL(dot)
{
    double sum = 0;
    for (long i = first; i < last; i++)
        sum += a[i] * b[i];
    a[first] = sum / (double)n;
}

static inline void smooth(long n, long row, long from, long to, double *restrict a, const double *b)
{
    for (long i = row * n + from; i < row * n + to; i++)
        a[i] = 0.25 * (b[i - 1] + b[i + 1] + b[i - n] + b[i + n]);
}

KERNEL(jacobi2d)
{
    for (long row = first + 1; row <= last; row++)
        smooth(n, row, 1, n - 1, a, b);
}

KERNEL(jacobi3d)
{
    for (long k = first + 1; k <= last; k++) {
        for (long j = 1; j < n - 1; j++) {
            for (long i = 1; i < n - 1; i++) {
                const long x = (k * n + j) * n + i;
                a[x] = 0.16 *
                       (b[x - 1] + b[x + 1] + b[x - n] + b[x + n] + b[x - n * n] + b[x + n * n]);
            }
        }
    }
}

KERNEL(matvec)
{
    for (long row = first; row < last; row++) {
        double sum = 0;
        for (long i = 0; i < n; i++)
            sum += a[row * n + i] * b[i];
        c[row] = sum;
    }
}

/* The index holds the starts of the rows, and then the columns. */
KERNEL(spmv)
{
    const int *columns = index + n + 1;
    for (long row = first; row < last; row++) {
        double sum = 0;
        for (int i = index[row]; i < index[row + 1]; i++)
            sum += a[i] * b[columns[i]];
        c[row] = sum;
    }
}

KERNEL(triad_single)
{
    float *restrict x = (float *)a, *restrict y = (float *)b, *restrict z = (float *)c;
    for (long i = 2 * first; i < 2 * last; i++)
        x[i] = y[i] + 0.5F * z[i];
}

KERNEL(backward)
{
    for (long i = last - 1; i >= first; i--)
        a[i] = b[i] + 0.5 * c[i];
}

/* The compiler does not know that the stride is 2, and keeps it in a register. */
KERNEL(strided)
{
    const long stride = n > 0 ? 2 : n;
    for (long i = first; i < last; i += stride)
        a[i] = b[i] + 0.5 * c[i];
}

KERNEL(branchy)
{
    volatile long negatives = 0;
    for (long i = first; i < last; i++) {
        a[i] = b[i] + 0.5 * c[i];
        if (a[i] < 0)
            negatives++;
    }
}

KERNEL(tiled)
{
    for (long from = 1; from < n - 1; from += TILE) {
        for (long row = first + 1; row <= last; row++)
            smooth(n, row, from, from + TILE < n ? from + TILE : n - 1, a, b);
    }
}

KERNEL(two_loops)
{
    for (long row = first; row < last; row++) {
        for (long i = row * n; i < (row + 1) * n; i++)
            a[i] += 0.5 * b[i];
        for (long i = row * n; i < (row + 1) * n; i++)
            c[i] = 0.5 * c[i] + 0.5;
    }
}

KERNEL(blocked)
{
    for (long from = first; from < last; from += BLOCK) {
        const long to = from + BLOCK < last ? from + BLOCK : last;
        for (int repeat = 0; repeat < BLOCK_REPEATS; repeat++) {
            for (long i = from; i < to; i++)
                a[i] += 0.5 * b[i];
            __asm__ volatile("" ::: "memory");
        }
    }
}

KERNEL(matmul)
{
    for (long row = first; row < last; row++) {
        for (long k = 0; k < n; k++) {
            for (long i = 0; i < n; i++)
                a[row * n + i] += b[row * n + k] * c[k * n + i];
        }
    }
}

KERNEL(polynomial)
{
    for (long i = first; i < last; i++) {
        double y = 0.5;
#pragma GCC unroll 8
        for (int k = 0; k < DEGREE; k++)
            y = y * b[i] + 0.25;
        a[i] = y;
    }
}

KERNEL(pi)
{
    const double width = 1 / (double)n;
    double sum = 0;
    for (long i = first; i < last; i++) {
        const double x = ((double)i + 0.5) * width;
        sum += 4 / (1 + x * x);
    }
    a[first % BLOCK] = sum;
}

KERNEL(chase)
{
    long at = first;
    for (long i = first; i < last; i += 64)
        at = index[at];
    a[0] = (double)at;
}

KERNEL(scatter)
{
    unsigned long *table = (unsigned long *)a, random = table[first] | 1;
    for (long i = first; i < last; i += 16) {
        random = random * 6364136223846793005UL + 1442695040888963407UL;
        table[(random >> 32) * n >> 32] ^= random;
    }
}

// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
