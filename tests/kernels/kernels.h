/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loops of known work. kernels.c has all of them, and kernels.f90 the first few again. */
#pragma once

enum {
    TILE = 500,   /* columns that the tiled stencil does at a time */
    BLOCK = 2048, /* elements that the blocked triad goes over again and again */
    BLOCK_REPEATS = 8,
    DEGREE = 8,
    ROW_ENTRIES = 27, /* of the sparse matrix */
};

/* Does the items from first up to last: elements, rows or planes of a problem of edge n. */
typedef void Kernel(long n, long first, long last, double *restrict a, double *restrict b,
                    double *restrict c, const int *restrict index);

Kernel triad, daxpy, dot, jacobi2d, jacobi3d, matvec, spmv;
Kernel triad_single, backward, strided, branchy, tiled, two_loops, blocked, matmul, polynomial, pi,
    chase, scatter;
