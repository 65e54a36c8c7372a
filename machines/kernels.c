/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/kernels.h"

#define UNROLLED _Pragma("GCC unroll 64")
#define PREFETCH_DOUBLES (64 * LINE_DOUBLES)
#define TWO_FROM(n) (n), (n) + 1
#define FOUR_FROM(n) TWO_FROM(n), TWO_FROM((n) + 2)
#define EIGHT_FROM(n) FOUR_FROM(n), FOUR_FROM((n) + 4)

void clock_kernel(long repetitions)
{
    long sum = 0;
    for (long r = 0; r < repetitions; r++) {
        /* Of a register, since recent cores add constants while renaming, in no time. */
        UNROLLED
        for (int i = 0; i < CLOCK_CHAIN; i++) {
            sum += r;
            __asm__ volatile("" : "+r"(sum));
        }
    }
}

#if defined(__x86_64__)

#include <immintrin.h>

#define VECTOR_REGISTER "v"

#define SET sse2
#define TARGET "sse2"
#define VECTOR_BYTES 16
#define FUSED false
#define CHAINS 14
#define STORE_BYPASS _mm_stream_pd
#define LANES_FROM TWO_FROM
#include "machines/kernels.inc"

#define SET avx2
#define TARGET "avx2,fma"
#define VECTOR_BYTES 32
#define FUSED true
#define CHAINS 14
#define STORE_BYPASS _mm256_stream_pd
#define LANES_FROM FOUR_FROM
#include "machines/kernels.inc"

#define SET avx512
#define TARGET "avx512f,fma"
#define VECTOR_BYTES 64
#define FUSED true
#define CHAINS 14
#define STORE_BYPASS _mm512_stream_pd
#define LANES_FROM EIGHT_FROM
#include "machines/kernels.inc"

const KernelSet *kernel_set(int index)
{
    static const KernelSet *const sets[] = {&kernels_avx512, &kernels_avx2, &kernels_sse2};
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const int widest = !has_avx2 ? 2 : __builtin_cpu_supports("avx512f") ? 0 : 1;
    return widest + index < (int)G_N_ELEMENTS(sets) ? sets[widest + index] : NULL;
}

bool cpu_serializes_transfers(void)
{
    return __builtin_cpu_is("intel");
}

#elif defined(__aarch64__)

#define VECTOR_REGISTER "w"

/* Arm's cores notice streams of stores themselves, so an ordinary store will do. */
#define SET neon
#define TARGET "+simd"
#define VECTOR_BYTES 16
#define FUSED true
#define CHAINS 24
#define STORE_BYPASS(address, value) (*(Doubles *)(address) = (value))
#define LANES_FROM TWO_FROM
#include "machines/kernels.inc"

const KernelSet *kernel_set(int index)
{
    return index == 0 ? &kernels_neon : NULL;
}

bool cpu_serializes_transfers(void)
{
    return false;
}

#else

const KernelSet *kernel_set(G_GNUC_UNUSED int index)
{
    return NULL;
}

bool cpu_serializes_transfers(void)
{
    return false;
}

#endif
