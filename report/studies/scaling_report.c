/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tables of a scaling study. */
#include "report/studies/scaling_report.h"

#include "report/render/wording.h"

enum {
    BRIEF_KERNELS = 10
};

static const char *const MODES[] = {"strong", "weak", "mixed", "assumed-strong"};

/* A terminal has room for the columns that are not wide. */
static Table *stage_table_new(const Scaling *scaling, ColumnFlags wide)
{
    const ColumnFlags known = COLUMN_NUMERIC | COLUMN_OPTIONAL;
    const TableColumn columns[] = {
        {"kernel", NULL, COLUMN_DATA, 0},
        {"concurrency", scaling->heading, COLUMN_NUMERIC, 0},
        {"nodes", NULL, COLUMN_DATA, 0},
        {"cores", NULL, COLUMN_DATA, 0},
        {"job", NULL, COLUMN_DATA, 0},
        {"runs", NULL, COLUMN_DATA, 0},
        {"elapsed", "Time", COLUMN_NUMERIC, 0},
        {"spread", "Spread", known, 0},
        {"work", NULL, COLUMN_DATA, 0},
        {"speedup", "Speed-up", COLUMN_NUMERIC, 0},
        {"efficiency", wide ? "Eff." : "Efficiency", COLUMN_NUMERIC, 0},
        {"step_speedup", "Step", known, 0},
        {"locality_factor", "Locality", known, 0},
        {"bandwidth_factor", wide ? "Bandw." : "Bandwidth", known, 0},
        {"wait_share", wide ? "Wait" : "Waiting", known, 0},
        {"shape", "Shape", 0, 0},
        {"gpu_occupancy", "Occupancy", known | wide, 0},
        {"gpu_warp_efficiency", "Warp efficiency", known | wide, 0},
        {"cpu_utilization", "In use", known | wide, 0},
        {"flop_rate", "Flop rate", known | wide, 0},
        {"memory_bandwidth", "Memory", known | wide, 0},
        {"intensity", "Flop/B", known | wide, 0},
        {"flop_ceiling", NULL, COLUMN_DATA, 0},
        {"memory_ceiling", NULL, COLUMN_DATA, 0},
        {"roof_share", "Of roof", known | wide, 0},
        {"energy", "Energy", known | wide, 0},
        {"source", NULL, COLUMN_DATA, 0},
        {"verdict", NULL, COLUMN_DATA, 0},
    };
    return table_new(columns, G_N_ELEMENTS(columns));
}

static void add_shape(Table *table, Shape shape)
{
    table_add_text(table, shape_name(shape))->tone = shape_tone(shape);
}

static void add_stage(Table *table, const char *kernel, const Stage *stage)
{
    const Sample *sample = &stage->sample;
    const bool rated =
        stage_value(stage, TRAIT_FLOP_RATE) > 0 || stage_value(stage, TRAIT_BANDWIDTH) > 0;
    table_add_text(table, kernel);
    table_add_quantity(table, stage->concurrency, "1");
    table_add_quantity(table, stage->trial->nodes, "1");
    table_add_quantity(table, stage->trial->cores, "1");
    table_add_text(table, stage->trial->id);
    table_add_quantity(table, stage->runs, "1");
    table_add_quantity(table, stage_value(stage, TRAIT_SECONDS), "s");
    table_add_share(table, stage->spread);
    table_add_factor(table, stage->work);
    table_add_factor(table, stage->speedup);
    table_add_share(table, stage->efficiency);
    table_add_factor(table, stage->gain);
    table_add_factor(table, stage->locality_factor);
    table_add_factor(table, stage->bandwidth_factor);
    table_add_share(table, stage_value(stage, TRAIT_WAIT_SHARE));
    if (isnan(stage->gain))
        table_add_text(table, NULL);
    else
        add_shape(table, stage->shape);
    table_add_share(table, stage_value(stage, TRAIT_OCCUPANCY));
    table_add_share(table, stage_value(stage, TRAIT_WARP_EFFICIENCY));
    table_add_share(table, stage_value(stage, TRAIT_UTILIZATION));
    table_add_quantity(table, stage_value(stage, TRAIT_FLOP_RATE), "flop/s");
    table_add_quantity(table, stage_value(stage, TRAIT_BANDWIDTH), "B/s");
    table_add_quantity(table, sample_intensity(sample), "1");
    table_add_quantity(table, stage_value(stage, TRAIT_FLOP_PEAK), "flop/s");
    table_add_quantity(table, stage_value(stage, TRAIT_MEMORY_ROOF), "B/s");
    table_add_share(table, sample_roof_share(sample));
    table_add_quantity(table, stage_value(stage, TRAIT_ENERGY), "J");
    table_add_text(table, rated ? origin_name(sample->origin) : NULL);
    table_add_pattern(table, sample->verdict);
}

static Table *add_stages(Table *table, const Trajectory *trajectory)
{
    for (guint i = 0; i < trajectory->stages->len; i++)
        add_stage(table, trajectory->name, trajectory_stage(trajectory, i));
    return table;
}

static Table *add_kernel_stages(Table *table, const Scaling *scaling)
{
    for (guint k = 0; k < scaling->kernels->len; k++)
        add_stages(table, scaling->kernels->pdata[k]);
    return table;
}

static Table *kernel_table(const Scaling *scaling, guint limit)
{
    static const TableColumn columns[] = {
        {"name", "Kernel", 0, 24},
        {"mode", NULL, COLUMN_DATA, 0},
        {"elapsed", "Time", COLUMN_NUMERIC, 0},
        {"speedup", "Speed-up", COLUMN_NUMERIC, 0},
        {"efficiency", "Eff.", COLUMN_NUMERIC, 0},
        {"gpu_occupancy", "Occ.", COLUMN_NUMERIC | COLUMN_OPTIONAL, 0},
        {"gpu_warp_efficiency", "Warp", COLUMN_NUMERIC | COLUMN_OPTIONAL, 0},
        {"shape", "Shape", 0, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint k = 0; k < MIN(scaling->kernels->len, limit); k++) {
        const Trajectory *kernel = scaling->kernels->pdata[k];
        const Stage *last = trajectory_last(kernel);
        table_add_text(table, kernel->name);
        table_add_text(table, MODES[kernel->mode]);
        table_add_quantity(table, stage_value(last, TRAIT_SECONDS), "s");
        table_add_factor(table, last->speedup);
        table_add_share(table, last->efficiency);
        table_add_share(table, stage_value(last, TRAIT_OCCUPANCY));
        table_add_share(table, stage_value(last, TRAIT_WARP_EFFICIENCY));
        add_shape(table, kernel->shape);
    }
    return table;
}

Outline *scaling_outline(const Scaling *scaling)
{
    Outline *outline = outline_new(scaling->trials);
    scaling_describe(scaling, outline);
    outline_add(
        outline,
        (Section){"sizes", "size", "Sizes",
                  g_strdup("Speed-up and efficiency count from the smallest size. Each step "
                           "is the product of two factors: locality, the change in work for "
                           "a byte of memory traffic, and the change in bandwidth."),
                  .table = add_stages(stage_table_new(scaling, 0), scaling->whole),
                  .brief = add_stages(stage_table_new(scaling, COLUMN_DATA), scaling->whole)});
    outline_add(outline,
                (Section){"kernels", "kernel", "The longest kernels, at their largest size",
                          .table = kernel_table(scaling, G_MAXUINT),
                          .brief = kernel_table(scaling, BRIEF_KERNELS)});
    outline_add(outline,
                (Section){"kernel_sizes", "size",
                          .table = add_kernel_stages(stage_table_new(scaling, 0), scaling)});
    return outline;
}

Document *scaling_document(const Scaling *scaling, const Outline *outline)
{
    const Trajectory *whole = scaling->whole;
    Document *document = document_new("scaling");
    node_set_number(document, "version", 1);
    node_set_number(document, "runs", scaling->runs);
    node_set(document, "unit", scaling->unit);
    node_set(document, "machine", trajectory_last(whole)->trial->machine);
    node_set(document, "mode", MODES[whole->mode]);
    node_set(document, "shape", shape_name(whole->shape));
    Node *allocation = node_add(document, "allocation", NULL);
    if (!scaling->same_hardware) {
        node_set_number(allocation, "limit", whole->limit->concurrency);
        node_set_number(allocation, "domain_limit",
                        whole->filled ? whole->filled->concurrency : NAN);
        node_set_number(allocation, "efficient", whole->efficient->concurrency);
        node_set_number(allocation, "least_energy",
                        whole->frugal ? whole->frugal->concurrency : NAN);
    }
    outline_elements(outline, document);
    return document;
}

GString *scaling_csv(const Scaling *scaling)
{
    g_autoptr(Table) table = add_stages(stage_table_new(scaling, 0), scaling->whole);
    return table_csv(add_kernel_stages(table, scaling));
}
