// SPDX-License-Identifier: GPL-3.0-or-later
// kernels triad|product: runs for ten seconds, and prints its bytes or flops.
#include <chrono>
#include <cstdio>
#include <cstring>
#include <cublas_v2.h>

__global__ void triad(double2 *a, const double2 *b, const double2 *c)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = make_double2(b[i].x + 3 * c[i].x, b[i].y + 3 * c[i].y);
}

int main(int argc, char **argv)
{
    const int n = 8192, threads = 256;
    const size_t bytes = sizeof(double) * n * n;
    const bool streams = argc > 1 && strcmp(argv[1], "triad") == 0;
    const double one = 1;
    double *a, *b, *c, work = 0;
    cublasHandle_t blas;
    if (cudaMalloc(&a, bytes) || cudaMalloc(&b, bytes) || cudaMalloc(&c, bytes) ||
        cudaMemset(b, 1, bytes) || cudaMemset(c, 2, bytes) || cublasCreate(&blas))
        return 1;
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    while (std::chrono::steady_clock::now() < end) {
        for (int i = 0; i < 10; i++) {
            if (streams)
                triad<<<n * n / 2 / threads, threads>>>((double2 *)a, (double2 *)b, (double2 *)c);
            else
                cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, c, n, &one, a, n);
            work += streams ? 3.0 * bytes : 2.0 * n * n * n;
        }
        if (cudaGetLastError() || cudaDeviceSynchronize())
            return 1;
    }
    printf("%g\n", work);
    return 0;
}
