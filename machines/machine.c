/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/machine.h"

#include <math.h>

/* A known figure on a curve over the number of cores. */
typedef struct {
    int cores;
    double value;
} Point;

const char *ceiling_name(CeilingKind kind)
{
    static const char *const names[CEILING_COUNT] = {
        "flops_dp", "flops_sp", "flops_scalar", "l1", "l2", "l3", "memory",
    };
    return names[kind];
}

const char *ceiling_unit(CeilingKind kind)
{
    return kind < CEILING_L1 ? "flop/s" : "B/s";
}

const char *level_name(LevelKind level)
{
    return ceiling_name(level_ceiling(level));
}

const char *stream_name(Stream stream)
{
    static const char *const names[STREAM_COUNT] = {"load", "copy", "update", "triad"};
    return names[stream];
}

static void ceiling_clear(void *ceiling)
{
    g_free(((Ceiling *)ceiling)->source);
}

static void bandwidth_clear(void *bandwidth)
{
    g_free(((Bandwidth *)bandwidth)->source);
}

Machine *machine_new(const char *name)
{
    Machine *machine = g_new0(Machine, 1);
    machine->name = g_strdup(name);
    machine->ceilings = g_array_new(FALSE, FALSE, sizeof(Ceiling));
    g_array_set_clear_func(machine->ceilings, ceiling_clear);
    machine->bandwidths = g_array_new(FALSE, FALSE, sizeof(Bandwidth));
    g_array_set_clear_func(machine->bandwidths, bandwidth_clear);
    for (LevelKind level = 0; level < LEVEL_COUNT; level++)
        machine->levels[level].kind = level;
    return machine;
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    for (LevelKind level = 0; level < LEVEL_COUNT; level++)
        g_free(machine->levels[level].source);
    g_array_unref(machine->ceilings);
    g_array_unref(machine->bandwidths);
    g_free(machine->name);
    g_free(machine->cpu_model);
    g_free(machine->gpu_model);
    g_free(machine->path);
    g_free(machine);
}

void machine_add_ceiling(Machine *machine, CeilingKind kind, int cores, double value,
                         const char *source)
{
    const Ceiling ceiling = {kind, cores, value, g_strdup(source)};
    g_array_append_val(machine->ceilings, ceiling);
}

void machine_add_bandwidth(Machine *machine, LevelKind level, Stream stream, int cores,
                           double value, const char *source)
{
    const Bandwidth bandwidth = {level, stream, cores, value, g_strdup(source)};
    g_array_append_val(machine->bandwidths, bandwidth);
}

int machine_domain_cores(const Machine *machine)
{
    const int domains = MAX(machine->numa_domains, 1);
    int cores = machine->cores;
    for (guint i = 0; machine->cores == 0 && i < machine->ceilings->len; i++)
        cores = MAX(cores, g_array_index(machine->ceilings, Ceiling, i).cores);
    return MAX((cores + domains - 1) / domains, 1);
}

static int by_cores(const void *a, const void *b)
{
    return ((const Point *)a)->cores - ((const Point *)b)->cores;
}

/* The first point with at least that many cores, or count. */
static guint first_from(const Point *points, guint count, int cores)
{
    guint i = 0;
    while (i < count && points[i].cores < cores)
        i++;
    return i;
}

static double line_at(Point a, Point b, int cores)
{
    return a.value + (b.value - a.value) * (cores - a.cores) / (b.cores - a.cores);
}

/* For what each core brings with it. */
static double scaling_curve_at(const Point *points, guint count, int cores)
{
    const guint above = first_from(points, count, cores);
    if (above > 0 && above < count)
        return line_at(points[above - 1], points[above], cores);
    const Point nearest = points[MIN(above, count - 1)];
    return nearest.value * cores / nearest.cores;
}

/* A straight line between two far points would cut below a curve that saturates, and jobs would
 * stand above their roof. This is the highest concave curve through the points instead: it goes
 * on with the slope before the gap until it meets the line that comes back from behind it. */
static double saturating_curve_at(const Point *points, guint count, int cores)
{
    static const Point origin = {0, 0};
    const guint above = first_from(points, count, cores);
    if (above == count)
        return points[count - 1].value;
    const Point high = points[above];
    if (high.cores == cores)
        return high.value;

    const Point low = above > 0 ? points[above - 1] : origin;
    double bound = high.value;
    if (above > 0)
        bound = fmin(bound, line_at(above > 1 ? points[above - 2] : origin, low, cores));
    if (above + 1 < count)
        bound = fmin(bound, line_at(high, points[above + 1], cores));
    return fmax(bound, line_at(low, high, cores));
}

/* Within a domain. A figure for several domains tells where one saturates, if nothing else does. */
static double domain_curve_at(const Point *points, guint count, int domain, int cores)
{
    guint inside = first_from(points, count, domain + 1);
    g_autofree Point *curve = g_memdup2(points, count * sizeof *points);
    if (inside < count && (inside == 0 || points[inside - 1].cores < domain)) {
        const Point widest = points[count - 1];
        const double known = inside > 0 ? points[inside - 1].value : 0;
        curve[inside++] = (Point){domain, fmax(known, widest.value * domain / widest.cores)};
    }
    return saturating_curve_at(curve, inside, cores);
}

static double memory_curve_at(const Point *points, guint count, int domain, int cores)
{
    if (cores <= domain)
        return domain_curve_at(points, count, domain, cores);
    const guint above = first_from(points, count, cores);
    if (above < count && points[above].cores == cores)
        return points[above].value;

    const int full = cores / domain;
    const int rest = cores % domain;
    double sum = full * domain_curve_at(points, count, domain, domain);
    if (rest > 0)
        sum += domain_curve_at(points, count, domain, rest);
    return above < count ? fmin(sum, points[above].value) : sum;
}

static double curve_at(const Machine *machine, bool memory, GArray *curve, int cores)
{
    if (curve->len == 0 || cores < 1)
        return NAN;
    g_array_sort(curve, by_cores);
    Point *points = &g_array_index(curve, Point, 0);

    /* More cores can always do what fewer did. */
    for (guint i = 1; i < curve->len; i++)
        points[i].value = fmax(points[i].value, points[i - 1].value);
    if (!memory)
        return scaling_curve_at(points, curve->len, cores);

    /* A measurement that was confined to a few cores does not tell where a domain saturates. */
    const int domain = machine_domain_cores(machine);
    if (machine->measured && points[curve->len - 1].cores < MIN(cores, domain))
        return NAN;
    return memory_curve_at(points, curve->len, domain, cores);
}

double machine_ceiling(const Machine *machine, CeilingKind kind, int cores)
{
    g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < machine->ceilings->len; i++) {
        const Ceiling *ceiling = &g_array_index(machine->ceilings, Ceiling, i);
        if (ceiling->kind == kind)
            g_array_append_vals(curve, &(Point){ceiling->cores, ceiling->value}, 1);
    }
    return curve_at(machine, kind == CEILING_MEMORY, curve, cores);
}

double machine_bandwidth(const Machine *machine, LevelKind level, Stream stream, int cores)
{
    g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint i = 0; i < machine->bandwidths->len; i++) {
        const Bandwidth *bandwidth = &g_array_index(machine->bandwidths, Bandwidth, i);
        if (bandwidth->level == level && bandwidth->stream == stream)
            g_array_append_vals(curve, &(Point){bandwidth->cores, bandwidth->value}, 1);
    }
    if (curve->len == 0)
        return machine_ceiling(machine, level_ceiling(level), cores);
    return curve_at(machine, level == LEVEL_MEMORY, curve, cores);
}
