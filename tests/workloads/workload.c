/* SPDX-License-Identifier: GPL-3.0-or-later */
/* workload KIND SECONDS [KIND SECONDS]...: behaves in these ways, one after the other, on
 * OMP_NUM_THREADS threads. */
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGE = 1 << 24, /* doubles: three such arrays leave any cache */
    SMALL = 1 << 13, /* and three of these fit in L2 */
    LANES = 96,
};

static double end;
static volatile double sink;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double *array_new(size_t count)
{
    double *array = aligned_alloc(64, count * sizeof *array);
    for (size_t i = 0; i < count; i++)
        array[i] = 1 + (double)(i % 7);
    return array;
}

__attribute__((noinline)) static void triad(double *restrict a, const double *restrict b,
                                            const double *restrict c, size_t count)
{
    for (size_t i = 0; i < count; i++)
        a[i] = b[i] + 3 * c[i];
}

static void repeat_triad(size_t count)
{
    double *a = array_new(count), *b = array_new(count), *c = array_new(count);
    while (now() < end) {
        for (size_t done = 0; done < LARGE; done += count)
            triad(a, b, c, count);
    }
    sink = a[count / 2];
    free(a);
    free(b);
    free(c);
}

static void stream(void)
{
#pragma omp parallel
    repeat_triad(LARGE);
}

static void stream_in_cache(void)
{
#pragma omp parallel
    repeat_triad(SMALL);
}

__attribute__((noinline)) static void multiply_add(long rounds)
{
    float x[LANES];
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = (float)lane;
    for (long round = 0; round < rounds; round++) {
#pragma GCC unroll 24
        for (int lane = 0; lane < LANES; lane++)
            x[lane] = x[lane] * 0.999F + 0.5F;
    }
    for (int lane = 0; lane < LANES; lane++)
        sink += x[lane];
}

static void dense(void)
{
#pragma omp parallel
    while (now() < end)
        multiply_add(5000000);
}

__attribute__((noinline)) static void logistic_map(long steps)
{
    double x = 0.3;
    for (long step = 0; step < steps; step++)
        x = 3.7 * x * (1 - x);
    sink = x;
}

static void scalar(void)
{
#pragma omp parallel
    while (now() < end)
        logistic_map(5000000);
}

static void one_thread(void)
{
    while (now() < end)
        logistic_map(5000000);
}

static void divide(void)
{
#pragma omp parallel
    while (now() < end) {
        double x = 1;
        for (int step = 0; step < 2000000; step++)
            x = 1 + 2 / x;
        sink = x;
    }
}

static void functions(void)
{
#pragma omp parallel
    while (now() < end) {
        double x = 1;
        for (int step = 0; step < 200000; step++)
            x = exp(sin(x + step));
        sink = x;
    }
}

static void columns(void)
{
    const size_t order = 4000;
    double *matrix = array_new(order * order);
    for (size_t column = 0; now() < end; column = (column + 1) % order) {
        double sum = 0;
        for (size_t row = 0; row < order; row++)
            sum += matrix[row * order + column];
        sink = sum;
    }
    free(matrix);
}

static uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

static void integer(void)
{
#pragma omp parallel
    for (uint64_t state = 1; now() < end; sink = (double)state) {
        for (int step = 0; step < 5000000; step++)
            next_random(&state);
    }
}

static void chase(void)
{
#pragma omp parallel
    {
        size_t *next = malloc(LARGE * sizeof *next);
        for (size_t i = 0; i < LARGE; i++)
            next[i] = (i * 1664525 + 1013904223) % LARGE;
        for (size_t place = 0; now() < end; sink = (double)place) {
            for (int step = 0; step < 500000; step++)
                place = next[place];
        }
        free(next);
    }
}

/* The first thread has that many times the work of each other between two barriers. */
static void share_out(long steps, double first_has)
{
    static _Thread_local double factor = 1;
    factor = first_has;
    while (now() < end) {
#pragma omp parallel
        logistic_map((long)((double)steps * factor));
    }
}

static void uneven(void)
{
    share_out(1000000, 5);
}

static void nearly_even(void)
{
    share_out(4000000, 1.1);
}

static void barriers(void)
{
    share_out(10, 1);
}

static void lock(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel
    while (now() < end) {
        for (int step = 0; step < 10000; step++) {
            pthread_mutex_lock(&mutex);
            sink = step;
            pthread_mutex_unlock(&mutex);
        }
    }
}

static void rest(void)
{
    while (now() < end)
        usleep(20000);
}

/* 50 MiB a second, also where a guest's first touch of a page is slow. */
static void leak(void)
{
    for (double next = now(); now() < end;) {
        sink = array_new(1 << 17)[1];
        for (next += 0.02; now() < next;)
            logistic_map(100000);
    }
}

static void small_writes(void)
{
    char name[] = "workload.XXXXXX";
    const int fd = mkstemp(name);
    unlink(name);
    for (off_t place = 0; now() < end; place = (place + 64) % (1 << 24)) {
        if (pwrite(fd, name, sizeof name, place) < 0 || (place % 4096 == 0 && fdatasync(fd) < 0))
            exit(EXIT_FAILURE);
    }
    close(fd);
}

static const struct {
    const char *name;
    void (*run)(void);
} kinds[] = {
    {"stream", stream},
    {"cache", stream_in_cache},
    {"dense", dense},
    {"scalar", scalar},
    {"one-thread", one_thread},
    {"divide", divide},
    {"integer", integer},
    {"chase", chase},
    {"uneven", uneven},
    {"even", nearly_even},
    {"barriers", barriers},
    {"sleep", rest},
    {"leak", leak},
    {"writes", small_writes},
    {"functions", functions},
    {"columns", columns},
    {"lock", lock},
};

int main(int argc, char **argv)
{
    for (int arg = 1; arg + 1 < argc; arg += 2) {
        size_t kind = 0;
        while (strcmp(argv[arg], kinds[kind].name) != 0) {
            if (++kind == sizeof kinds / sizeof *kinds) {
                fprintf(stderr, "workload: unknown kind '%s'\n", argv[arg]);
                return EXIT_FAILURE;
            }
        }
        end = now() + strtod(argv[arg + 1], NULL);
        kinds[kind].run();
    }
    return argc > 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
