/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The benchmark's loops, once for each instruction set. */
#pragma once

#include "machines/machine.h"

enum {
    LINE_BYTES = 64,
    LINE_DOUBLES = LINE_BYTES / sizeof(double),
    PAGE_DOUBLES = 4096 / sizeof(double),
    KERNEL_STEP = 64, /* doubles; the length of a streaming loop is a multiple of it */
    KERNEL_MAX_ARRAYS = 4,
    NEIGHBOURS = 27,
    STENCIL_PREFETCHES = 2, /* for each vector: of the newest input, and of the output */
    CLOCK_CHAIN = 64,       /* cycles in one repetition of clock_kernel() */
};

/* The first of them are those of Stream. */
typedef enum {
    LOOP_DAXPY = STREAM_COUNT, /* a += s * b */
    LOOP_LOAD_FOUR,            /* reads four arrays, which keeps more misses in flight */
    LOOP_BYPASS,               /* a = b + c * d with stores that bypass the caches */
    LOOP_COUNT
} Loop;

typedef enum {
    STENCIL_2D_STAR,
    STENCIL_2D_BOX,
    STENCIL_2D_STAR_VARIABLE,
    STENCIL_3D_STAR,
    STENCIL_3D_BOX,
    STENCIL_3D_STAR_VARIABLE,
    STENCIL_COUNT
} StencilKind;

/* The 27 points around and at the centre of a cube, numbered in the order of their addresses. */
typedef struct {
    int x, y, z;
} Neighbour;

static inline Neighbour neighbour(int point)
{
    return (Neighbour){point % 3 - 1, point / 3 % 3 - 1, point / 9 - 1};
}

static inline bool neighbour_is_used(Neighbour at, int dimensions, bool box)
{
    return (dimensions == 3 || at.z == 0) && (box || at.x * at.x + at.y * at.y + at.z * at.z <= 1);
}

/* A stencil's sweep over a grid that is taken as one long row. All but in[i +- 1] is aligned. */
typedef struct {
    double *out;
    const double *in;           /* with a margin of one layer, one row and one line on both sides */
    const double *coefficients; /* if variable: an array for each point, stride doubles apart */
    ptrdiff_t row, plane;       /* in doubles */
    size_t stride;
    size_t count; /* a multiple of LINE_DOUBLES */
} Sweep;

typedef void FlopsKernel(long repetitions);
typedef void LoopKernel(double *const *arrays, size_t count, long repetitions);
typedef void StencilKernel(const Sweep *sweep);

typedef struct {
    const char *name;
    int vector_bytes;
    bool fused; /* it has fused multiply-add */
    int chains; /* a repetition of a flops kernel is that many multiply-adds */
    FlopsKernel *flops[CEILING_FLOPS_SCALAR + 1];
    LoopKernel *loops[LOOP_COUNT];
    StencilKernel *stencils[STENCIL_COUNT];
} KernelSet;

/* Those that this CPU can run, the widest first; NULL after the last. There are none for
 * architectures other than x86-64 and AArch64. */
const KernelSet *kernel_set(int index);

/* Integer additions that each wait for the one before, and so count the core's cycles. */
void clock_kernel(long repetitions);

/* Whether transfers between different cache levels take turns on this CPU, as on Intel's. */
bool cpu_serializes_transfers(void);
