/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Two processes take turns at the same work on the same memory, on all their threads. A turn is so
 * short that whatever else slows the machine hits both alike.
 *
 *     turns FILE compute|memory SECONDS first|second
 *
 * FILE is new, and in memory. The first process prints how much longer its turns took than those
 * of the second: the median, and the half-width of its 95% confidence interval, in percent. */
#include "tests/kernels/kernels.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGE = 1 << 22, /* elements of each array and thread */
    SMALL = 1 << 10,
    COMPUTE_REPEATS = 50000,
    MEMORY_REPEATS = 4,
    MOST_TURNS = 1 << 14,
    OVER = -1,
};

/* A thread's own. Their distance is no power of two. */
typedef double Arrays[3][LARGE + 64];

/* Starts as zeros. */
typedef struct {
    atomic_int turn; /* the first process has the even ones */
    double seconds[MOST_TURNS];
    _Alignas(64) Arrays arrays[];
} Table;

static Table *open_table(const char *path)
{
    const size_t size = sizeof(Table) + omp_get_max_threads() * sizeof(Arrays);
    const int fd = open(path, O_RDWR | O_CREAT, 0600);
    if (fd < 0 || ftruncate(fd, (off_t)size) < 0)
        err(EXIT_FAILURE, "%s", path);
    Table *table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (table == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);
    close(fd);
    return table;
}

/* Returns the time of a mean thread. */
static double work(Table *table, bool computes)
{
    double seconds = 0;
#pragma omp parallel reduction(+ : seconds)
    {
        Arrays *own = &table->arrays[omp_get_thread_num()];
        const long length = computes ? SMALL : LARGE;
        const double start = omp_get_wtime();
        for (int i = 0; i < (computes ? COMPUTE_REPEATS : MEMORY_REPEATS); i++)
            (computes ? polynomial : triad)(length, 0, length, (*own)[0], (*own)[1], (*own)[2],
                                            NULL);
        seconds = omp_get_wtime() - start;
    }
    return seconds / omp_get_max_threads();
}

static void set_turn(Table *table, int turn)
{
    table->turn = turn;
    syscall(SYS_futex, &table->turn, FUTEX_WAKE, 1);
}

/* False when the game is over. */
static bool await_turn(Table *table, int turn)
{
    const struct timespec patience = {.tv_sec = 30};
    while (table->turn == turn - 1) {
        if (syscall(SYS_futex, &table->turn, FUTEX_WAIT, turn - 1, &patience) < 0 &&
            errno == ETIMEDOUT)
            errx(EXIT_FAILURE, "the other process does not take its turn");
    }
    return table->turn == turn;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_slowdown(const Table *table, int count)
{
    static double ratios[MOST_TURNS / 2];
    if (count < 10)
        errx(EXIT_FAILURE, "too few turns");
    for (int i = 0; i < count; i++)
        ratios[i] = table->seconds[2 * i] / table->seconds[2 * i + 1];
    qsort(ratios, count, sizeof *ratios, compare);
    const int middle = count / 2, reach = (int)sqrt(count);
    printf("%.3f %.3f\n", 100 * (ratios[middle] - 1),
           50 * (ratios[middle + reach] - ratios[middle - reach]));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: turns FILE compute|memory SECONDS first|second");
    Table *table = open_table(argv[1]);
    const bool computes = strcmp(argv[2], "compute") == 0, first = strcmp(argv[4], "first") == 0;
    const double end = omp_get_wtime() + strtod(argv[3], NULL);
    int turn = !first;
    for (; await_turn(table, turn); turn += 2) {
        if (first && (omp_get_wtime() > end || turn == MOST_TURNS))
            break;
        table->seconds[turn] = work(table, computes);
        set_turn(table, turn + 1);
    }
    set_turn(table, OVER);
    if (first)
        print_slowdown(table, turn / 2);
    return 0;
}
