// SPDX-License-Identifier: GPL-3.0-or-later
// kernels NAME SECONDS [BLOCKS]: repeats a kernel, at least once, and prints its bytes and its
// flops a second, by its own count.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <unistd.h>

constexpr int N = 8192, THREADS = 256, CHAINS = 8, STEPS = 4096;
constexpr size_t CELLS = (size_t)N * N, BYTES = CELLS * sizeof(double);

static double *a, *b, *c;
static cublasHandle_t blas;
static int blocks = CELLS / 2 / THREADS;

struct Work {
    double bytes, flops;
};

__global__ void triad(double2 *a, const double2 *b, const double2 *c)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < CELLS / 2;
         i += gridDim.x * blockDim.x)
        a[i] = make_double2(b[i].x + 3 * c[i].x, b[i].y + 3 * c[i].y);
}

template <class T> __device__ T step(T x, T y)
{
    return x * y + y;
}

template <> __device__ unsigned step(unsigned x, unsigned y)
{
    return __funnelshift_l(x, x, 7) ^ y;
}

// Independent chains of arithmetic in registers.
template <class T> __global__ void chains(T *out, const T *in)
{
    T x[CHAINS];
    const T y = in[threadIdx.x];
    for (int k = 0; k < CHAINS; k++)
        x[k] = in[threadIdx.x + k];
#pragma unroll 16
    for (int i = 0; i < STEPS; i++)
        for (int k = 0; k < CHAINS; k++)
            x[k] = step(x[k], y);
    for (int k = 0; k < CHAINS; k++)
        out[(blockIdx.x * CHAINS + k) * THREADS + threadIdx.x] = x[k];
}

template <class T> static Work run_chains(int grid, int flops_a_step)
{
    chains<<<grid, THREADS>>>((T *)a, (T *)b);
    return {0, 1.0 * flops_a_step * grid * THREADS * CHAINS * STEPS};
}

static Work run_triad()
{
    triad<<<blocks, THREADS>>>((double2 *)a, (double2 *)b, (double2 *)c);
    return {3.0 * BYTES, 2.0 * CELLS};
}

static Work run_product()
{
    const double one = 1;
    cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, b, N, c, N, &one, a, N);
    return {0, 2.0 * N * N * N};
}

static Work run_with_pause(useconds_t microseconds)
{
    const Work work = run_triad();
    usleep(microseconds);
    return work;
}

static const struct {
    const char *name;
    Work (*run)();
} KERNELS[] = {
    {"triad", run_triad},
    {"product", run_product},
    {"double", [] { return run_chains<double>(16384, 2); }},
    {"single", [] { return run_chains<float>(16384, 2); }},
    {"half", [] { return run_chains<half2>(16384, 4); }},
    {"integer", [] { return run_chains<unsigned>(16384, 0); }},
    {"small", [] { return run_chains<double>(8, 2); }},
    {"pausing", [] { return run_with_pause(2000); }},
    {"idle", [] { return run_with_pause(500000); }},
};

static int repeat(Work (*run)(), double seconds)
{
    const auto start = std::chrono::steady_clock::now();
    Work sum = {0, 0};
    std::chrono::duration<double> taken;
    do {
        const Work work = run();
        sum = {sum.bytes + work.bytes, sum.flops + work.flops};
        if (cudaGetLastError() || cudaDeviceSynchronize())
            return 1;
        taken = std::chrono::steady_clock::now() - start;
    } while (taken.count() < seconds);
    printf("%g %g\n", sum.bytes / taken.count(), sum.flops / taken.count());
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3 || cudaMalloc(&a, BYTES) || cudaMalloc(&b, BYTES) || cudaMalloc(&c, BYTES) ||
        cudaMemset(b, 1, BYTES) || cudaMemset(c, 2, BYTES) || cublasCreate(&blas))
        return 1;
    if (argc > 3)
        blocks = atoi(argv[3]);
    for (const auto &kernel : KERNELS) {
        if (strcmp(argv[1], kernel.name) == 0)
            return repeat(kernel.run, atof(argv[2]));
    }
    return 1;
}
