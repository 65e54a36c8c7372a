/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stencils of radius one on grids of doubles, and the work that the models see in them. Pure. */
#pragma once

#include "machines/ecm.h"
#include "machines/kernels.h"

typedef struct {
    const char *name; /* "3d-star-variable" */
    int dimensions;
    bool box;      /* with the diagonal neighbours */
    bool variable; /* each point has an array of coefficients */
} Stencil;

/* One thread's grid: layers that are rows of edge points in 2D, and square planes in 3D. */
typedef struct {
    const Stencil *stencil;
    size_t edge, layers;
} Grid;

const Stencil *stencil_info(StencilKind kind);

int stencil_points(const Stencil *stencil);

/* Input, output and coefficients. */
int stencil_arrays(const Stencil *stencil);

size_t grid_layer_points(const Grid *grid);

/* The traffic for one cache line of results, by the layer conditions. That many cores share the
 * machine's caches, whose sizes are multiplied by cache_scale first. */
void grid_traffic(const Grid *grid, const Machine *machine, int cores, double cache_scale,
                  Traffic traffic[LEVEL_COUNT]);

/* The same with the core's cycles, for our kernel with vectors of that many bytes. */
Work grid_work(const Grid *grid, const Machine *machine, int cores, int vector_bytes);
