/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The benchmark's loops do the work that they are credited with, in each instruction set that this
 * CPU has. */
#include "machines/kernels.h"

enum {
    COUNT = 3 * KERNEL_STEP,
    STRIDE = COUNT + LINE_DOUBLES,
    ROW = 2 * LINE_DOUBLES,
    PLANE = 5 * ROW,
    MARGIN = PLANE + ROW + LINE_DOUBLES,
    TOTAL = 2 * MARGIN + 9 * STRIDE,
};

static double memory[TOTAL] __attribute__((aligned(LINE_BYTES)));

/* Small whole numbers, whose sums are exact in any order. */
static double initial(ptrdiff_t index)
{
    return (double)(index * index % 101 + 1);
}

static void fill(void)
{
    for (int i = 0; i < TOTAL; i++)
        memory[i] = initial(i);
}

static double loop_result(int loop, int i)
{
    const double b = initial(STRIDE + i), c = initial(2 * STRIDE + i), d = initial(3 * STRIDE + i);
    if (loop == STREAM_COPY)
        return b;
    return loop == STREAM_TRIAD || loop == LOOP_BYPASS ? b + c * d : initial(i);
}

static void test_loops(const void *set)
{
    const KernelSet *kernels = set;
    double *arrays[] = {memory, memory + STRIDE, memory + 2 * STRIDE, memory + 3 * STRIDE};
    for (int loop = 0; loop < LOOP_COUNT; loop++) {
        fill();
        kernels->loops[loop](arrays, COUNT, 2);
        for (int i = 0; i < TOTAL; i++)
            g_assert_cmpfloat(memory[i], ==, i < COUNT ? loop_result(loop, i) : initial(i));
    }
}

static double stencil_result(StencilKind kind, const Sweep *sweep, int i)
{
    const bool variable = kind == STENCIL_2D_STAR_VARIABLE || kind == STENCIL_3D_STAR_VARIABLE;
    const bool box = kind == STENCIL_2D_BOX || kind == STENCIL_3D_BOX;
    const int depth = kind >= STENCIL_3D_STAR;
    double sum = 0;
    int point = 0;
    for (int z = -depth; z <= depth; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++)
                if (box || ABS(x) + ABS(y) + ABS(z) <= 1)
                    sum += sweep->in[i + z * PLANE + y * ROW + x] *
                           (variable ? sweep->coefficients[i + point++ * STRIDE] : 1);
    return sum;
}

static void test_stencils(const void *set)
{
    const KernelSet *kernels = set;
    double *out = memory + 2 * MARGIN + STRIDE;
    const Sweep sweep = {out, memory + MARGIN, out + STRIDE, ROW, PLANE, STRIDE, COUNT};
    for (StencilKind kind = 0; kind < STENCIL_COUNT; kind++) {
        fill();
        kernels->stencils[kind](&sweep);
        for (int i = 0; i < COUNT; i++)
            g_assert_cmpfloat(out[i], ==, stencil_result(kind, &sweep, i));
        g_assert_cmpfloat(out[COUNT], ==, initial(out + COUNT - memory));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (int i = 0; kernel_set(i); i++) {
        g_autofree char *loops = g_strdup_printf("/kernels/%s/loops", kernel_set(i)->name);
        g_autofree char *stencils = g_strdup_printf("/kernels/%s/stencils", kernel_set(i)->name);
        g_test_add_data_func(loops, kernel_set(i), test_loops);
        g_test_add_data_func(stencils, kernel_set(i), test_stencils);
    }
    return g_test_run();
}
