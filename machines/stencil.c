/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/stencil.h"

#include "machines/layer.h"

#include <math.h>

enum {
    MOST_ACCESSES = 2 * NEIGHBOURS + 1
};

const Stencil *stencil_info(StencilKind kind)
{
    static const Stencil stencils[STENCIL_COUNT] = {
        [STENCIL_2D_STAR] = {"2d-star", 2, false, false},
        [STENCIL_2D_BOX] = {"2d-box", 2, true, false},
        [STENCIL_2D_STAR_VARIABLE] = {"2d-star-variable", 2, false, true},
        [STENCIL_3D_STAR] = {"3d-star", 3, false, false},
        [STENCIL_3D_BOX] = {"3d-box", 3, true, false},
        [STENCIL_3D_STAR_VARIABLE] = {"3d-star-variable", 3, false, true},
    };
    return &stencils[kind];
}

int stencil_points(const Stencil *stencil)
{
    return stencil->box ? (int)pow(3, stencil->dimensions) : 2 * stencil->dimensions + 1;
}

int stencil_arrays(const Stencil *stencil)
{
    return 2 + (stencil->variable ? stencil_points(stencil) : 0);
}

size_t grid_layer_points(const Grid *grid)
{
    return grid->stencil->dimensions == 3 ? grid->edge * grid->edge : grid->edge;
}

/* Those of the input's points, and then one for each array that is only streamed. */
static size_t find_distances(const Grid *grid, double distances[MOST_ACCESSES])
{
    const Stencil *stencil = grid->stencil;
    const double edge = (double)grid->edge;
    size_t count = 0;
    for (int point = 0; point < NEIGHBOURS; point++) {
        const Neighbour at = neighbour(point);
        if (neighbour_is_used(at, stencil->dimensions, stencil->box))
            distances[count++] = (at.x + (at.y + at.z * edge) * edge) * sizeof(double);
    }
    layer_distances(distances, count);
    for (int array = 1; array < stencil_arrays(stencil); array++)
        distances[count++] = INFINITY;
    return count;
}

void grid_traffic(const Grid *grid, const Machine *machine, int cores, double cache_scale,
                  Traffic traffic[LEVEL_COUNT])
{
    double distances[MOST_ACCESSES];
    const size_t count = find_distances(grid, distances);
    const double bytes = (double)(grid_layer_points(grid) * grid->layers * sizeof(double)) *
                         stencil_arrays(grid->stencil);

    /* A level that the machine lacks has no link, and catches nothing more than the one before. */
    double capacity = 0;
    traffic[LEVEL_L1] = (Traffic){0, 0};
    for (LevelKind kind = LEVEL_L2; kind < LEVEL_COUNT; kind++) {
        const Level *inner = &machine->levels[kind - 1];
        const int sharers = MIN(cores, MAX(inner->shared_by, 1));
        capacity = fmax(capacity, inner->size * cache_scale / sharers);
        const double misses = (double)layer_misses(distances, count, capacity);
        const bool used = bytes > capacity && machine->levels[kind].described;
        traffic[kind] = used ? (Traffic){misses * LINE_BYTES, LINE_BYTES} : (Traffic){0, 0};
    }
}

Work grid_work(const Grid *grid, const Machine *machine, int cores, int vector_bytes)
{
    const Stencil *stencil = grid->stencil;
    const int points = stencil_points(stencil);
    const double flops = 2.0 * points * LINE_DOUBLES;

    /* A box loads each row once. A star loads its left and right neighbours too, and once in each
     * line those straddle two and count twice. */
    const int straddling = stencil->box ? 0 : 2;
    const int operands = stencil->box ? points / 3 : points * (stencil->variable ? 2 : 1);
    const int loads = (operands + STENCIL_PREFETCHES) * LINE_BYTES / vector_bytes + straddling;
    const double loads_per_cycle = machine->levels[LEVEL_L1].loads_per_cycle;

    Work work = {
        .compute_cycles =
            flops * machine->clock * cores / machine_ceiling(machine, CEILING_FLOPS_DP, cores),
        .load_cycles = loads_per_cycle > 0 ? loads / loads_per_cycle : 0,
    };
    grid_traffic(grid, machine, cores, 1, work.traffic);
    return work;
}
