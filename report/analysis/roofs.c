/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/roofs.h"

#include "report/analysis/balance.h"

#include <stdlib.h>

/* With this share of its cores busy, a job is taken to work on all of them. */
static const double ALL_CORES_SHARE = 0.75;

typedef struct {
    double work;
    int turn; /* its place within its domain */
    int domain;
} RankedCore;

/* Weighted by work, so that the time in which nothing ran does not lower it. */
static int count_cores_in_use(const Course *course, const Host *node, Window window)
{
    const int allocated = (int)node->cores.cores->len;
    double sum = 0, squares = 0;
    for (int bin = window.first; bin < window.end; bin++) {
        sum += node->busy[bin];
        squares += node->busy[bin] * node->busy[bin];
    }
    const double busy = squares / sum / (course->span / course->bins);
    if (!(busy < ALL_CORES_SHARE * allocated))
        return allocated;
    return (int)fmax(ceil(busy - 0.25), 1);
}

static int compare_domains(const void *a, const void *b)
{
    return ((const RankedCore *)a)->domain - ((const RankedCore *)b)->domain;
}

/* Where work does not decide, the domains take turns, which gives the highest ceiling. */
static int compare_work(const void *a, const void *b)
{
    const RankedCore *x = a, *y = b;
    if (x->work != y->work)
        return x->work > y->work ? -1 : 1;
    return x->turn - y->turn;
}

static RankedCore *cores_by_domain(const Host *node, const double *work)
{
    const guint count = node->cores.cores->len;
    RankedCore *cores = g_new(RankedCore, count);
    for (guint c = 0; c < count; c++) {
        const int domain = g_array_index(node->cores.cores, Core, c).domain;
        cores[c] = (RankedCore){work ? work[c] : 0, 0, domain};
    }
    qsort(cores, count, sizeof *cores, compare_domains);
    for (guint c = 1; c < count; c++)
        cores[c].turn = cores[c].domain == cores[c - 1].domain ? cores[c - 1].turn + 1 : 0;
    return cores;
}

/* LIKWID's groups leave out a socket's last channels, and so those of its last NUMA domains. */
static double counted_share_of(const Digest *digest, int domain)
{
    const int in_socket = MAX(digest->domains / MAX(digest->machine->sockets, 1), 1);
    return CLAMP(counted_channel_share(digest) * in_socket - domain % in_socket, 0, 1);
}

/* The cores are sorted by domain. */
static double sum_over_domains(const Digest *digest, CeilingKind kind, const RankedCore *cores,
                               int count)
{
    const Machine *machine = digest->machine;
    /* A node can be split into more domains than its type was measured with. */
    const double most = kind == CEILING_MEMORY && digest->domains > machine->numa_domains
                            ? machine_ceiling(machine, kind, machine->cores) / digest->domains
                            : INFINITY;
    double sum = 0;
    for (int first = 0, end = 1; end <= count; end++) {
        if (end < count && cores[end].domain == cores[first].domain)
            continue;
        const double ceiling = machine_ceiling(machine, kind, end - first);
        const double counted =
            kind == CEILING_MEMORY ? counted_share_of(digest, cores[first].domain) : 1;
        sum += counted * (ceiling > most ? most : ceiling);
        first = end;
    }
    return sum;
}

double counted_channel_share(const Digest *digest)
{
    const double counted = digest_number(digest, FACT_COUNTED_CHANNELS);
    const int channels = digest->machine ? digest->machine->memory_channels : 0;
    return counted >= 1 && counted < channels ? counted / channels : 1;
}

static void add_node(Roofs *roofs, const Course *course, const Host *node, Window window)
{
    const Digest *digest = node->first;
    const int allocated = (int)node->cores.cores->len;
    const int in_use = count_cores_in_use(course, node, window);
    roofs->cores_in_use += in_use;
    if (!digest->machine) {
        for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
            roofs->in_use[kind] = NAN;
        roofs->allocated_memory = roofs->most_memory = roofs->most_flops = NAN;
        return;
    }
    g_autofree double *work = in_use < allocated ? node_core_work(course, node, window) : NULL;
    g_autofree RankedCore *cores = cores_by_domain(node, work);

    roofs->allocated_memory += sum_over_domains(digest, CEILING_MEMORY, cores, allocated);
    roofs->most_memory += machine_ceiling(digest->machine, CEILING_MEMORY, digest->machine->cores);
    roofs->most_flops += 2 * machine_ceiling(digest->machine, CEILING_FLOPS_DP, allocated);
    if (in_use < allocated) {
        qsort(cores, allocated, sizeof *cores, compare_work);
        qsort(cores, in_use, sizeof *cores, compare_domains);
    }
    for (int c = 0; c < in_use; c++)
        roofs->domains_in_use += c == 0 || cores[c].domain != cores[c - 1].domain;
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        if (kind == CEILING_MEMORY || kind == CEILING_L3)
            roofs->in_use[kind] += sum_over_domains(digest, kind, cores, in_use);
        else
            roofs->in_use[kind] += machine_ceiling(digest->machine, kind, in_use);
    }
}

Roofs roofs_measure(const Course *course, Window window)
{
    Roofs roofs = {0};
    for (guint n = 0; n < course->nodes->len; n++)
        add_node(&roofs, course, course->nodes->pdata[n], window);
    return roofs;
}
