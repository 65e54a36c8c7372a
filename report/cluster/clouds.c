/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/clouds.h"

#include <string.h>

enum {
    MAX_CLOUDS = 256,
    SHOWN_CLOUDS = 8,
    MAX_SINGLE_JOBS = 200, /* more are gathered on a grid */
    GRID_COLUMNS = 32,
    GRID_ROWS = 24,
};

/* A job that does next to nothing is drawn at the edge, where it does not squash the others. */
static const double LEAST_INTENSITY = 1e-3, MOST_INTENSITY = 1e4;
static const double LEAST_ROOF_SHARE = 1e-3, MOST_ROOF_SHARE = 10;

/* x and y are logarithms. */
typedef struct {
    float x, y, core_hours;
    guint32 place;
} Dot;

typedef struct {
    double x, y, weight, jobs, core_hours;
    Dot heaviest;
} Bin;

static void cloud_free(void *data)
{
    Cloud *cloud = data;
    g_free(cloud->machine);
    g_array_unref(cloud->specks);
    g_array_unref(cloud->points);
    g_free(cloud);
}

GPtrArray *clouds_new(void)
{
    return g_ptr_array_new_with_free_func(cloud_free);
}

/* Imported jobs bring their own ceilings, so a name alone does not make a node type. */
static Cloud *find_cloud(GPtrArray *clouds, const char *machine, const float *roofs)
{
    for (guint c = 0; c < clouds->len; c++) {
        Cloud *cloud = clouds->pdata[c];
        if (cloud->roofs[ROOF_MEMORY] == roofs[ROOF_MEMORY] &&
            cloud->roofs[ROOF_FLOPS_DP] == roofs[ROOF_FLOPS_DP] &&
            strcmp(cloud->machine, machine) == 0)
            return cloud;
    }
    if (clouds->len == MAX_CLOUDS)
        return NULL;
    Cloud *cloud = g_new0(Cloud, 1);
    cloud->machine = g_strdup(machine);
    memcpy(cloud->roofs, roofs, sizeof cloud->roofs);
    cloud->specks = g_array_new(FALSE, FALSE, sizeof(Speck));
    cloud->points = g_array_new(FALSE, FALSE, sizeof(Dot));
    g_ptr_array_add(clouds, cloud);
    return cloud;
}

void clouds_add(GPtrArray *clouds, const Run *run, guint32 place)
{
    const float *roofs = run->row.entry.numbers.values + VALUE_ROOFS;
    const double intensity = run_value(run, VALUE_INTENSITY);
    const double share = run_value(run, VALUE_ROOF_SHARE);
    if (!(intensity > 0 && share > 0 && roofs[ROOF_FLOPS_DP] > 0 && roofs[ROOF_MEMORY] > 0))
        return;
    Cloud *cloud = find_cloud(clouds, run->names[BY_MACHINE], roofs);
    if (!cloud)
        return;
    const double x = CLAMP(intensity, LEAST_INTENSITY, MOST_INTENSITY);
    const double y = CLAMP(share, LEAST_ROOF_SHARE, MOST_ROOF_SHARE) *
                     fmin(roofs[ROOF_FLOPS_DP], roofs[ROOF_MEMORY] * x);
    const Dot dot = {(float)log(x), (float)log(y), (float)run->core_hours, place};
    g_array_append_val(cloud->points, dot);
    cloud->jobs++;
    cloud->core_hours += run->core_hours;
}

static void bin_add(Bin *bin, const Dot *dot)
{
    const double weight = fmax(dot->core_hours, 1e-9);
    if (bin->jobs++ == 0 || dot->core_hours > bin->heaviest.core_hours)
        bin->heaviest = *dot;
    bin->x += dot->x * weight;
    bin->y += dot->y * weight;
    bin->weight += weight;
    bin->core_hours += dot->core_hours;
}

static size_t grid_step(float value, float least, float most, size_t steps)
{
    return most > least ? MIN((size_t)((value - least) / (most - least) * (float)steps), steps - 1)
                        : 0;
}

static int by_speck_hours(const void *a, const void *b)
{
    const double x = ((const Speck *)a)->core_hours, y = ((const Speck *)b)->core_hours;
    return (x < y) - (x > y);
}

static void make_specks(Cloud *cloud)
{
    G_STATIC_ASSERT(MAX_SINGLE_JOBS <= GRID_COLUMNS * GRID_ROWS);
    const Dot *dots = (const Dot *)(void *)cloud->points->data;
    const guint count = cloud->points->len;
    Dot least = dots[0], most = dots[0];
    for (guint d = 0; d < count; d++) {
        least = (Dot){.x = MIN(least.x, dots[d].x), .y = MIN(least.y, dots[d].y)};
        most = (Dot){.x = MAX(most.x, dots[d].x), .y = MAX(most.y, dots[d].y)};
    }
    const size_t bin_count = (size_t)GRID_COLUMNS * GRID_ROWS;
    g_autofree Bin *bins = g_new0(Bin, bin_count);
    for (guint d = 0; d < count; d++) {
        const size_t cell = grid_step(dots[d].y, least.y, most.y, GRID_ROWS) * GRID_COLUMNS +
                            grid_step(dots[d].x, least.x, most.x, GRID_COLUMNS);
        bin_add(&bins[count <= MAX_SINGLE_JOBS ? d : cell], &dots[d]);
    }
    for (const Bin *bin = bins; bin < bins + bin_count; bin++) {
        if (bin->jobs == 0)
            continue;
        const Speck speck = {exp(bin->x / bin->weight),
                             exp(bin->y / bin->weight),
                             bin->jobs,
                             bin->core_hours,
                             bin->heaviest.place,
                             NULL,
                             NULL};
        g_array_append_val(cloud->specks, speck);
    }
    g_array_sort(cloud->specks, by_speck_hours);
}

static int by_cloud_hours(const void *a, const void *b)
{
    const double x = (*(Cloud *const *)a)->core_hours, y = (*(Cloud *const *)b)->core_hours;
    return (x < y) - (x > y);
}

void clouds_finish(GPtrArray *clouds)
{
    g_ptr_array_sort(clouds, by_cloud_hours);
    g_ptr_array_set_size(clouds, (int)MIN(clouds->len, SHOWN_CLOUDS));
    for (guint c = 0; c < clouds->len; c++)
        make_specks(clouds->pdata[c]);
}
