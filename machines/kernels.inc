/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The loops for one instruction set. kernels.c includes this once for each, having defined SET (its
 * name), TARGET, VECTOR_BYTES, FUSED, CHAINS (enough to hide the latency of a multiply-add) and
 * STORE_BYPASS. It defines kernels_SET. */

#define NAMED(name) G_PASTE(name##_, SET)
#define KERNEL __attribute__((target(TARGET))) static
#define INLINED __attribute__((target(TARGET), always_inline)) static inline

#define Doubles NAMED(Doubles)
#define Floats NAMED(Floats)
#define Unaligned NAMED(Unaligned)
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double Unaligned __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(8)));

#define LANES (VECTOR_BYTES / sizeof(double))
#define AT(pointer) (*(Doubles *)(pointer))

/* The compiler must have the value in a register here, and knows nothing of it afterwards. So it
 * can neither drop the work, nor fold it, nor turn a loop into memcpy(). */
#define OPAQUE(value) __asm__ volatile("" : "+" VECTOR_REGISTER(value))

/* The factor is too small to change a sum, and large enough not to be subnormal. */
#define FLOPS_KERNEL(name, Type)                                                                   \
    KERNEL void NAMED(name)(long repetitions)                                                      \
    {                                                                                              \
        Type factor = (Type){0} + 1e-20F;                                                          \
        Type sums[CHAINS];                                                                         \
        OPAQUE(factor);                                                                            \
        UNROLLED                                                                                   \
        for (int c = 0; c < CHAINS; c++)                                                           \
            sums[c] = (Type){0} + 1.0F;                                                            \
        for (long r = 0; r < repetitions; r++) {                                                   \
            UNROLLED                                                                               \
            for (int c = 0; c < CHAINS; c++) {                                                     \
                Type sum = sums[c] + sums[c] * factor;                                             \
                OPAQUE(sum);                                                                       \
                sums[c] = sum;                                                                     \
            }                                                                                      \
        }                                                                                          \
    }

FLOPS_KERNEL(flops_dp, Doubles)
FLOPS_KERNEL(flops_sp, Floats)
FLOPS_KERNEL(flops_scalar, double)

/* Pointers are stepped rather than indexed: Intel's cores take indexed stores more slowly. */
#define LOOP_KERNEL(name, body)                                                                    \
    KERNEL void NAMED(name)(double *const *arrays, size_t count, long repetitions)                 \
    {                                                                                              \
        Doubles factor = (Doubles){0} + 1e-20;                                                     \
        OPAQUE(factor);                                                                            \
        double *const first[] = {arrays[0], arrays[1], arrays[2], arrays[3]};                      \
        for (long r = 0; r < repetitions; r++) {                                                   \
            double *a = first[0], *b = first[1], *c = first[2], *d = first[3];                     \
            for (const double *end = a + count; a < end;) {                                        \
                UNROLLED                                                                           \
                for (size_t i = 0; i < 8 * LANES; i += LANES) {                                    \
                    Doubles x;                                                                     \
                    body;                                                                          \
                }                                                                                  \
                a += 8 * LANES, b += 8 * LANES, c += 8 * LANES, d += 8 * LANES;                    \
                __asm__("" : "+r"(a));                                                             \
            }                                                                                      \
        }                                                                                          \
    }

#define GET(expression)                                                                            \
    x = (expression);                                                                              \
    OPAQUE(x)

LOOP_KERNEL(load, GET(AT(a + i)))
LOOP_KERNEL(copy, GET(AT(b + i)); AT(a + i) = x)
LOOP_KERNEL(update, GET(AT(a + i)); AT(a + i) = x)
LOOP_KERNEL(triad, GET(AT(b + i) + AT(c + i) * AT(d + i)); AT(a + i) = x)
LOOP_KERNEL(daxpy, GET(AT(a + i) + factor * AT(b + i)); AT(a + i) = x)
LOOP_KERNEL(load_four, GET(AT(a + i)); GET(AT(b + i)); GET(AT(c + i)); GET(AT(d + i)))
LOOP_KERNEL(bypass, GET(AT(b + i) + AT(c + i) * AT(d + i)); STORE_BYPASS(a + i, x))

/* One load and one multiply-add for each point, and a load more for a variable coefficient. A box
 * is summed in three parts, since one chain would be longer than a core can look ahead. */
INLINED void NAMED(sweep)(const Sweep *given, int dimensions, bool box, bool variable)
{
    const Sweep sweep = *given;
    Doubles constant = (Doubles){0} + 1.0;
    OPAQUE(constant);
    for (size_t i = 0; i < sweep.count; i += LANES) {
        const double *coefficient = sweep.coefficients + i;
        Doubles sums[3] = {0};
        if (prefetches(dimensions, box)) {
            const double *ahead = sweep.in + i + sweep.row + PREFETCH_DOUBLES;
            __builtin_prefetch(ahead - sweep.plane);
            __builtin_prefetch(ahead);
            __builtin_prefetch(ahead + sweep.plane);
            __builtin_prefetch(sweep.out + i + PREFETCH_DOUBLES);
        }
        UNROLLED
        for (int point = 0; point < NEIGHBOURS; point++) {
            const Neighbour at = neighbour(point);
            if (!neighbour_is_used(at, dimensions, box))
                continue;
            const double *in = sweep.in + i + at.z * sweep.plane + at.y * sweep.row + at.x;
            sums[box ? at.x + 1 : 0] +=
                (variable ? AT(coefficient) : constant) * *(const Unaligned *)in;
            coefficient += variable ? sweep.stride : 0;
        }
        if (box)
            sums[0] += sums[1] + sums[2];
        AT(sweep.out + i) = sums[0];
    }
}

#define STENCIL_KERNEL(name, dimensions, box, variable)                                            \
    KERNEL void NAMED(name)(const Sweep *sweep)                                                    \
    {                                                                                              \
        NAMED(sweep)(sweep, dimensions, box, variable);                                            \
    }

STENCIL_KERNEL(star_2d, 2, false, false)
STENCIL_KERNEL(box_2d, 2, true, false)
STENCIL_KERNEL(variable_2d, 2, false, true)
STENCIL_KERNEL(star_3d, 3, false, false)
STENCIL_KERNEL(box_3d, 3, true, false)
STENCIL_KERNEL(variable_3d, 3, false, true)

static const KernelSet NAMED(kernels) = {
    .name = G_STRINGIFY(SET),
    .vector_bytes = VECTOR_BYTES,
    .fused = FUSED,
    .chains = CHAINS,
    .flops = {NAMED(flops_dp), NAMED(flops_sp), NAMED(flops_scalar)},
    .loops = {NAMED(load), NAMED(copy), NAMED(update), NAMED(triad), NAMED(daxpy), NAMED(load_four),
              NAMED(bypass)},
    .stencils = {NAMED(star_2d), NAMED(box_2d), NAMED(variable_2d), NAMED(star_3d), NAMED(box_3d),
                 NAMED(variable_3d)},
};

#undef SET
#undef TARGET
#undef VECTOR_BYTES
#undef FUSED
#undef CHAINS
#undef STORE_BYPASS
