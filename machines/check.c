/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Plans, runs and records the check. check_judge.c holds it against the models. */
#include "machines/check.h"

#include "common/error.h"

enum {
    ROUNDS = 3,
    SMALL_TRIALS = 4,
    SMALL_POINTS = 1 << 20, /* a larger grid is swept just once a round */
    FEWEST_LAYERS = 12,     /* so that the layers at the border hardly count */
    SKEW_DOUBLES = 7 * LINE_DOUBLES,
};

/* Whole cache lines, and no powers of two, whose rows would fall on the same cache sets. They are
 * the same on every node, so that two checks can be compared. Each list ends with 0. */
static const size_t EDGES[][14] = {
    {24, 56, 104, 216, 440, 1000, 2200, 5000, 12200, 40200, 200200, 1000200, 4000200},
    {8, 16, 24, 40, 56, 88, 136, 216, 344, 552, 888, 1400, 2200},
};

typedef struct {
    Probe probe;
    StencilKernel *kernel;
    Grid grid;
} Run;

/* The input's margin holds the neighbours of the first and the last layer. */
static size_t margin(const Grid *grid)
{
    return grid_layer_points(grid) + grid->edge + LINE_DOUBLES;
}

static size_t array_stride(const Grid *grid)
{
    const size_t points = grid_layer_points(grid) * grid->layers;
    return (points + PAGE_DOUBLES - 1) / PAGE_DOUBLES * PAGE_DOUBLES + SKEW_DOUBLES;
}

static void sweep_grid(const void *task, double *slice, long repetitions)
{
    const Run *run = task;
    const Grid *grid = &run->grid;
    const size_t stride = array_stride(grid);
    double *out = slice + 2 * margin(grid) + stride;
    const Sweep sweep = {
        .in = slice + margin(grid),
        .out = out,
        .coefficients = out + stride,
        .row = (ptrdiff_t)grid->edge,
        .plane = (ptrdiff_t)grid_layer_points(grid),
        .stride = stride,
        .count = grid_layer_points(grid) * grid->layers,
    };
    for (long r = 0; r < repetitions; r++)
        run->kernel(&sweep);
}

/* As many layers as a slice holds; 0 if those are too few. */
static size_t most_layers(const Grid *grid, size_t slice)
{
    const size_t arrays = (size_t)stencil_arrays(grid->stencil);
    const size_t reserved = 2 * margin(grid) + arrays * (PAGE_DOUBLES + SKEW_DOUBLES);
    const size_t layers = (slice - MIN(slice, reserved)) / arrays / grid_layer_points(grid);
    return layers >= FEWEST_LAYERS ? layers : 0;
}

/* Squares and cubes, cut short where they outgrow the memory. */
static void plan_sizes(GArray *cases, const Bench *bench, const Stencil *stencil, size_t skipped)
{
    for (const size_t *edge = EDGES[stencil->dimensions - 2]; *edge; edge++) {
        Case c = {.grid = {stencil, *edge}, .cores = 1, .in_scaling = *edge == skipped};
        const size_t most = most_layers(&c.grid, bench_slice(bench, 1));
        c.grid.layers = c.in_scaling ? most : MIN(*edge, most);
        if (c.grid.layers > 0)
            g_array_append_val(cases, c);
    }
}

/* The grid fills each thread's slice, so that it is in memory on any number of cores. */
static void plan_stencil(GArray *cases, const Bench *bench, const Stencil *stencil)
{
    const size_t edge = stencil->dimensions == 3 ? 344 : 12200;
    plan_sizes(cases, bench, stencil, edge);
    g_autoptr(GArray) counts = bench_core_counts(bench);
    for (guint i = 1; i < counts->len; i++) {
        Case c = {.grid = {stencil, edge}, g_array_index(counts, int, i), .in_scaling = true};
        while (!(c.grid.layers = most_layers(&c.grid, bench_slice(bench, c.cores))) &&
               c.grid.edge > LINE_DOUBLES)
            c.grid.edge = c.grid.edge / LINE_DOUBLES * 3 / 4 * LINE_DOUBLES;
        if (c.grid.layers > 0)
            g_array_append_val(cases, c);
    }
}

static bool run_cases(Bench *bench, GArray *cases, Progress *progress, GError **error)
{
    g_autofree Run *runs = g_new0(Run, cases->len);
    for (guint i = 0; i < ROUNDS * cases->len; i++) {
        Case *c = &g_array_index(cases, Case, i % cases->len);
        Run *run = &runs[i % cases->len];
        const size_t points = grid_layer_points(&c->grid) * c->grid.layers;
        if (i < cases->len)
            *run = (Run){
                {sweep_grid, run, c->cores, .trials = points < SMALL_POINTS ? SMALL_TRIALS : 1},
                bench->kernels->stencils[c->grid.stencil - stencil_info(0)],
                c->grid,
            };
        if (progress)
            progress((double)i / (ROUNDS * cases->len), c->grid.stencil->name);
        if (!bench_run(bench, &run->probe, error))
            return false;
        c->rate = run->probe.best * (double)points * c->cores;
    }
    return true;
}

Check *check_run(Bench *bench, const Machine *machine, Progress *progress, GError **error)
{
    if (!ecm_knows(machine) || isnan(machine_ceiling(machine, CEILING_FLOPS_DP, 1))) {
        error_set(error,
                  "the machine %s lacks the clock, levels or ceilings that the models need; "
                  "'nperf machine measure' writes a file that has them",
                  machine->name);
        return NULL;
    }
    g_autoptr(Check) check = g_new0(Check, 1);
    check->machine = machine;
    check->cases = g_array_new(FALSE, FALSE, sizeof(Case));
    check->start = (double)g_get_real_time() / G_USEC_PER_SEC;
    const gint64 begun = g_get_monotonic_time();
    if (!bench_allocate(bench, error))
        return NULL;
    for (StencilKind kind = 0; kind < STENCIL_COUNT; kind++)
        plan_stencil(check->cases, bench, stencil_info(kind));
    if (!run_cases(bench, check->cases, progress, error))
        return NULL;

    check->seconds = (double)(g_get_monotonic_time() - begun) / G_USEC_PER_SEC;
    check->disturbed = bench_was_disturbed(bench);
    check_judge(check->cases, machine, bench->kernels->vector_bytes);
    return g_steal_pointer(&check);
}

void check_free(Check *check)
{
    if (check)
        g_array_unref(check->cases);
    g_free(check);
}

static void record_figure(Record *record, const char *region, Metric metric, double value)
{
    const Column column = {metric, ORIGIN_DECLARED, SCOPE_REGION, -1, region};
    record_put(record, record_add_column(record, column), value);
}

/* The time is that of a fixed number of updates, so that it compares between grids whose number
 * of layers differs with the nodes' memory. */
static void record_case(Record *record, const Case *c)
{
    static const double UPDATES = 1e9;
    g_autofree char *name =
        g_strdup_printf("%s N=%zu cores=%d", c->grid.stencil->name, c->grid.edge, c->cores);
    const Traffic memory = c->work.traffic[LEVEL_MEMORY];
    record_figure(record, name, METRIC_REGION_TIME, UPDATES / c->rate);
    record_figure(record, name, METRIC_FLOP_RATE, c->rate * 2 * stencil_points(c->grid.stencil));
    if (c->home == LEVEL_MEMORY)
        record_figure(record, name, METRIC_MEMORY_BANDWIDTH,
                      c->rate * (memory.in + memory.out) / LINE_DOUBLES);
}

static void record_cpus(Record *record, const Bench *bench)
{
    g_autoptr(Bitmap) cpus = hwloc_bitmap_alloc();
    for (guint i = 0; i < bench->cores->len; i++)
        hwloc_bitmap_set(cpus, (unsigned)g_array_index(bench->cores, Cpu, i).cpu);
    g_autofree char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, cpus);
    record_set_fact(record, FACT_JOB_CPUS, list);
    record_set_fact(record, FACT_STEP_CPUS, list);
    record_set_number(record, FACT_JOB_CPU_COUNT, bench->cores->len);
}

void check_record(const Check *check, const Bench *bench, const char *id)
{
    Record *record = bench->node;
    record_set_fact(record, FACT_JOB_ID, id);
    record_set_fact(record, FACT_JOB_NAME, "machine-check");
    record_set_fact(record, FACT_JOB_ORIGIN, "check");
    record_set_fact(record, FACT_JOB_USER, g_get_user_name());
    record_set_fact(record, FACT_JOB_NODES, "1");
    record_set_fact(record, FACT_STEP_ID, "0");
    record_set_fact(record, FACT_STEP_COMPLETE, "1");
    record_set_fact(record, FACT_STEP_EXIT, "0");
    record_set_number(record, FACT_STEP_START, check->start);
    record_set_fact(record, "node.vector_kernels", bench->kernels->name);
    if (check->disturbed)
        record_set_fact(record, FACT_NOTE "busy", "Other work competed with this check.");
    record_cpus(record, bench);
    record_add_row(record, check->seconds);
    for (guint i = 0; i < check->cases->len; i++)
        record_case(record, &g_array_index(check->cases, Case, i));
}
