/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The loops for one instruction set. kernels.c includes this once for each, having defined SET (its
 * name), TARGET, VECTOR_BYTES, FUSED, CHAINS (enough to hide the latency of a multiply-add),
 * STORE_BYPASS and LANES_FROM (a vector's worth of consecutive numbers). It defines kernels_SET. */

#define NAMED(name) G_PASTE(name##_, SET)
#define KERNEL __attribute__((target(TARGET))) static
#define INLINED __attribute__((target(TARGET), always_inline)) static inline

#define Doubles NAMED(Doubles)
#define Column NAMED(Column)
#define Floats NAMED(Floats)
#define Unaligned NAMED(Unaligned)
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double Unaligned __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(8)));

#define LANES (VECTOR_BYTES / sizeof(double))
#define AT(pointer) (*(Doubles *)(pointer))

/* The lanes with these numbers, of two vectors laid end to end. */
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...)                                                                         \
    __builtin_shuffle(a, b, (gint64 __attribute__((vector_size(VECTOR_BYTES)))){__VA_ARGS__})
#endif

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

/* The models assume perfect prefetching, but the hardware's runs too little ahead of a stencil. */
INLINED void NAMED(prefetch)(const Sweep *sweep, size_t i, int dimensions)
{
    const ptrdiff_t newest = sweep->row + (dimensions == 3 ? sweep->plane : 0);
    __builtin_prefetch(sweep->in + i + newest + PREFETCH_DOUBLES);
    __builtin_prefetch(sweep->out + i + PREFETCH_DOUBLES);
}

/* One load and one multiply-add for each point, and a load more for a variable coefficient. */
INLINED void NAMED(star)(const Sweep *given, int dimensions, bool variable)
{
    const Sweep sweep = *given;
    Doubles constant = (Doubles){0} + 1.0;
    OPAQUE(constant);
    for (size_t i = 0; i < sweep.count; i += LANES) {
        const double *coefficient = sweep.coefficients + i;
        Doubles sum = {0};
        NAMED(prefetch)(&sweep, i, dimensions);
        UNROLLED
        for (int point = 0; point < NEIGHBOURS; point++) {
            const Neighbour at = neighbour(point);
            if (!neighbour_is_used(at, dimensions, false))
                continue;
            const double *in = sweep.in + i + at.z * sweep.plane + at.y * sweep.row + at.x;
            sum += (variable ? AT(coefficient) : constant) * *(const Unaligned *)in;
            coefficient += variable ? sweep.stride : 0;
        }
        AT(sweep.out + i) = sum;
    }
}

/* What the points at one x give to the results on their right, at the same x, and on their left. */
typedef struct {
    Doubles right, same, left;
} Column;

INLINED Column NAMED(column)(const Sweep *sweep, const double *in, Column weights, int dimensions)
{
    Column sums = {0};
    UNROLLED
    for (int point = 0; point < NEIGHBOURS; point++) {
        const Neighbour at = neighbour(point);
        if (at.x != 0 || !neighbour_is_used(at, dimensions, true))
            continue;
        Doubles x;
        GET(AT(in + at.z * sweep->plane + at.y * sweep->row));
        sums.right += weights.right * x;
        sums.same += weights.same * x;
        sums.left += weights.left * x;
    }
    return sums;
}

/* One load for each row and one multiply-add for each point. Sums are shifted rather than loads,
 * of which two in three would straddle cache lines and, with 512 bits, halve the speed. */
INLINED void NAMED(box)(const Sweep *given, int dimensions)
{
    const Sweep sweep = *given;
    const Doubles ones = (Doubles){0} + 1.0;
    Column weights = {ones, ones, ones};
    OPAQUE(weights.right);
    OPAQUE(weights.same);
    OPAQUE(weights.left);
    Column before = NAMED(column)(&sweep, sweep.in - LANES, weights, dimensions);
    Column here = NAMED(column)(&sweep, sweep.in, weights, dimensions);
    for (size_t i = 0; i < sweep.count; i += LANES) {
        NAMED(prefetch)(&sweep, i, dimensions);
        const Column after = NAMED(column)(&sweep, sweep.in + i + LANES, weights, dimensions);
        AT(sweep.out + i) = SHUFFLE(before.right, here.right, LANES_FROM(LANES - 1)) + here.same +
                            SHUFFLE(here.left, after.left, LANES_FROM(1));
        before = here;
        here = after;
    }
}

#define STENCIL_KERNEL(name, shape, ...)                                                           \
    KERNEL void NAMED(name)(const Sweep *sweep)                                                    \
    {                                                                                              \
        NAMED(shape)(sweep, __VA_ARGS__);                                                          \
    }

STENCIL_KERNEL(star_2d, star, 2, false)
STENCIL_KERNEL(box_2d, box, 2)
STENCIL_KERNEL(variable_2d, star, 2, true)
STENCIL_KERNEL(star_3d, star, 3, false)
STENCIL_KERNEL(box_3d, box, 3)
STENCIL_KERNEL(variable_3d, star, 3, true)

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
#undef LANES_FROM
