/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tables of a comparison. */
#include "report/studies/compare_report.h"

#include "report/render/wording.h"

#include <hwloc.h>

enum {
    BRIEF_KERNELS = 10,
    BRIEF_VARIANTS = 4, /* beside the baseline */
    BRIEF_ROWS = 40,
};

static const ColumnFlags KNOWN = COLUMN_NUMERIC | COLUMN_OPTIONAL;
static const char *const CHANGES[] = {NULL, "same", "faster", "slower"};

/* People see variants by number wherever they are columns. */
static const char *const NUMBERS[SHOWN_VARIANTS] = {
    "#1", "#2",  "#3",  "#4",  "#5",  "#6",  "#7",  "#8",
    "#9", "#10", "#11", "#12", "#13", "#14", "#15", "#16",
};

static void add_count(Table *table, guint count, bool known)
{
    table_add_quantity(table, known ? count : NAN, "1");
}

static void add_speedup(Table *table, double speedup, Change change)
{
    table_add_factor(table, speedup)->tone = change_tone(change);
}

static void add_change(Table *table, Change change)
{
    table_add_text(table, CHANGES[change])->tone = change_tone(change);
}

static void add_gpu_shares(Table *table, const Sample *sample)
{
    for (Trait trait = TRAIT_GPU_PEAK_SHARE; trait <= TRAIT_GPU_ROOF_SHARE; trait++) {
        const double share = sample->values[trait];
        if (isnan(share))
            table_add_share(table, share);
        else
            table_add_number(table, share, fine_percent(share).text);
    }
}

static void add_variant(Table *table, const Comparison *comparison, guint v)
{
    const Variant *variant = comparison_variant(comparison, v);
    const Trial *trial = variant_first(variant);
    const Standing *standing = &comparison->standings[v];
    const Result *whole = kernel_result(comparison->whole, v);
    const bool compared = v > 0 && standing->kernels > 0;
    add_count(table, v + 1, true);
    table_add_text(table, variant->name);
    table_add_text(table, trial->id);
    table_add_text(table, trial->machine);
    table_add_quantity(table, trial->cores, "1");
    add_count(table, variant->trials->len, true);
    table_add_quantity(table, whole->mean.values[TRAIT_SECONDS], "s");
    table_add_share(table, whole->spread);
    add_speedup(table, standing->speedup, standing->change);
    add_change(table, standing->change);
    table_add_share(table, standing->roof_share);
    table_add_text(table, isnan(standing->roof_share) ? NULL
                          : standing->roof_observed   ? "observed"
                                                      : "machine");
    add_count(table, standing->kernels, compared);
    add_count(table, standing->faster, compared);
    add_count(table, standing->slower, compared);
    table_add_quantity(table, whole->mean.values[TRAIT_FLOP_RATE], "flop/s");
    table_add_quantity(table, whole->mean.values[TRAIT_BANDWIDTH], "B/s");
    table_add_quantity(table, whole->mean.values[TRAIT_ENERGY], "J");
    add_gpu_shares(table, &whole->mean);
    table_add_pattern(table, whole->mean.verdict);
}

static Table *variant_table(const Comparison *comparison, bool brief)
{
    const ColumnFlags wide = brief ? COLUMN_DATA : COLUMN_OPTIONAL;
    const TableColumn columns[] = {
        {"number", "#", COLUMN_NUMERIC, 0},
        {"name", "Variant", 0, 24},
        {"job", NULL, COLUMN_DATA, 0},
        {"machine", "Machine", wide, 24},
        {"cores", "Cores", KNOWN | wide, 0},
        {"runs", "Runs", COLUMN_NUMERIC, 0},
        {"elapsed", "Time", COLUMN_NUMERIC, 0},
        {"spread", "Spread", KNOWN, 0},
        {"speedup", "Speed-up", COLUMN_NUMERIC, 0},
        {"change", "Change", 0, 0},
        {"roof_share", "Roof", KNOWN, 0},
        {"roof", NULL, COLUMN_DATA, 0},
        {"kernels", NULL, COLUMN_DATA, 0},
        {"faster", "Kernels faster", KNOWN | wide, 0},
        {"slower", "Kernels slower", KNOWN | wide, 0},
        {"flop_rate", "Flop rate", KNOWN | wide, 0},
        {"memory_bandwidth", "Memory", KNOWN | wide, 0},
        {"energy", "Energy", KNOWN | wide, 0},
        {"gpu_memory_peak_share", "Of theoretical GPU bandwidth", KNOWN | wide, 0},
        {"gpu_memory_roof_share", "Of measured", KNOWN | wide, 0},
        {"verdict", "Verdict", comparison->kernels->len > 0 ? COLUMN_DATA : wide, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint v = 0; v < MIN(comparison->variants->len, brief ? BRIEF_ROWS : G_MAXUINT); v++)
        add_variant(table, comparison, v);
    return table;
}

static void add_profile_columns(Table *table, ColumnFlags flags)
{
    static const TableColumn columns[] = {
        {"topdown_retiring", "Retiring", 0, 0}, {"topdown_frontend", "Front end", 0, 0},
        {"topdown_speculation", "Spec.", 0, 0}, {"topdown_backend", "Back end", 0, 0},
        {"topdown_core", "Core", 0, 0},         {"topdown_memory", "Memory", 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        table_add_column(table, (TableColumn){columns[i].key, columns[i].heading, flags, 0});
}

static void add_profile(Table *table, const Sample *sample, bool all)
{
    for (Trait trait = TRAIT_RETIRING; trait <= TRAIT_MEMORY; trait++) {
        const bool implied = trait == TRAIT_BACKEND && !isnan(sample->values[TRAIT_MEMORY]);
        table_add_share(table, implied && !all ? NAN : sample->values[trait]);
    }
}

static void add_results(Table *table, const Comparison *comparison, const Kernel *kernel)
{
    for (guint i = 0; i < kernel->results->len; i++) {
        const Result *result = kernel_nth(kernel, i);
        table_add_text(table, kernel->name);
        table_add_text(table, comparison_variant(comparison, result->variant)->name);
        add_count(table, result->repeats->len, true);
        table_add_quantity(table, result->mean.values[TRAIT_SECONDS], "s");
        table_add_share(table, result->spread);
        table_add_factor(table, result->speedup);
        table_add_text(table, isnan(result->speedup)             ? NULL
                              : result->basis == TRAIT_SECONDS   ? "time"
                              : result->basis == TRAIT_FLOP_RATE ? "flops"
                                                                 : "bytes");
        add_change(table, result->change);
        table_add_quantity(table, result->mean.values[TRAIT_FLOP_RATE], "flop/s");
        table_add_quantity(table, result->mean.values[TRAIT_BANDWIDTH], "B/s");
        table_add_share(table, result->roof_share);
        table_add_share(table, kernel->portability);
        add_count(table, (guint)kernel->group, kernel->group > 0);
        add_gpu_shares(table, &result->mean);
        add_profile(table, &result->mean, true);
    }
}

static Table *result_table(const Comparison *comparison)
{
    static const char *const keys[] = {
        "kernel",
        "variant",
        "runs",
        "elapsed",
        "spread",
        "speedup",
        "basis",
        "change",
        "flop_rate",
        "memory_bandwidth",
        "roof_share",
        "portability",
        "group",
        "gpu_memory_peak_share",
        "gpu_memory_roof_share",
    };
    Table *table = table_new(NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, (TableColumn){keys[i], NULL, COLUMN_DATA, 0});
    add_profile_columns(table, COLUMN_DATA);
    add_results(table, comparison, comparison->whole);
    for (guint k = 0; k < comparison->kernels->len; k++)
        add_results(table, comparison, comparison->kernels->pdata[k]);
    return table;
}

static void add_variant_columns(Table *table, guint first, guint end, ColumnFlags flags)
{
    for (guint v = first; v < end; v++)
        table_add_column(table, (TableColumn){NUMBERS[v], NUMBERS[v], flags, 0});
}

/* How far the kernel moved in any variant; a significant slow-down counts above all. */
static double movement(const Kernel *kernel)
{
    double most = -1;
    for (guint i = 0; i < kernel->results->len; i++) {
        const Result *result = kernel_nth(kernel, i);
        const double size = fabs(log(result->speedup));
        most = fmax(most, size / (1 + size) + MAX(result->change, CHANGE_NONE));
    }
    return most;
}

static int most_moved_first(const void *a, const void *b)
{
    const double one = movement(*(Kernel *const *)a), other = movement(*(Kernel *const *)b);
    return (one < other) - (one > other);
}

/* Takes no reference to the kernels. */
static GPtrArray *sorted_kernels(const Comparison *comparison, GCompareFunc order)
{
    GPtrArray *kernels = g_ptr_array_new();
    g_ptr_array_extend(kernels, comparison->kernels, NULL, NULL);
    g_ptr_array_sort(kernels, order);
    return kernels;
}

static Table *kernel_table(const Comparison *comparison, guint rows, guint variants)
{
    const TableColumn columns[] = {
        {"name", "Kernel", 0, variants > 3 ? 26 : 40},
        {"group", "Group", KNOWN, 0},
        {"elapsed", "Time in #1", COLUMN_NUMERIC, 0},
        {"memory_bandwidth", "Memory in #1", rows == BRIEF_KERNELS ? COLUMN_DATA : KNOWN, 0},
        {"roof_share", "Roof in #1", rows == BRIEF_KERNELS ? COLUMN_DATA : KNOWN, 0},
        {"portability", "Portability", rows == BRIEF_KERNELS ? COLUMN_DATA : KNOWN, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    add_variant_columns(table, 1, variants, COLUMN_NUMERIC);
    g_autoptr(GPtrArray) kernels = sorted_kernels(comparison, most_moved_first);
    for (guint k = 0; k < MIN(kernels->len, rows); k++) {
        const Kernel *kernel = kernels->pdata[k];
        const Result *base = kernel_result(kernel, 0);
        table_add_text(table, kernel->name);
        add_count(table, (guint)kernel->group, kernel->group > 0);
        table_add_quantity(table, base ? base->mean.values[TRAIT_SECONDS] : NAN, "s");
        table_add_quantity(table, base ? base->mean.values[TRAIT_BANDWIDTH] : NAN, "B/s");
        table_add_share(table, base ? base->roof_share : NAN);
        table_add_share(table, kernel->portability);
        for (guint v = 1; v < variants; v++) {
            const Result *result = kernel_result(kernel, v);
            add_speedup(table, result ? result->speedup : NAN,
                        result ? result->change : CHANGE_NONE);
        }
    }
    return table;
}

static int longest_first(const void *a, const void *b)
{
    const double one = kernel_nth(*(Kernel *const *)a, 0)->mean.values[TRAIT_SECONDS];
    const double other = kernel_nth(*(Kernel *const *)b, 0)->mean.values[TRAIT_SECONDS];
    return (one < other) - (one > other);
}

/* A row for each kernel in each variant, which also shows one that was renamed as it was tuned. */
static Table *gpu_table(const Comparison *comparison, guint rows)
{
    static const TableColumn columns[] = {
        {"name", "Kernel", 0, 26},
        {"variant", "#", COLUMN_NUMERIC, 0},
        {"elapsed", "Time", COLUMN_NUMERIC, 0},
        {"memory_bandwidth", "Bandwidth", COLUMN_NUMERIC, 0},
        {"gpu_memory_peak_share", "Theoretical", COLUMN_NUMERIC, 0},
        {"gpu_memory_roof_share", "Measured", COLUMN_NUMERIC | COLUMN_OPTIONAL, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) kernels = sorted_kernels(comparison, longest_first);
    for (guint k = 0; k < kernels->len && table_rows(table) < rows; k++) {
        const Kernel *kernel = kernels->pdata[k];
        for (guint i = 0; i < MIN(kernel->results->len, rows); i++) {
            const Result *result = kernel_nth(kernel, i);
            if (isnan(result->mean.values[TRAIT_GPU_PEAK_SHARE]))
                continue;
            table_add_text(table, kernel->name);
            add_count(table, result->variant + 1, true);
            table_add_quantity(table, result->mean.values[TRAIT_SECONDS], "s");
            table_add_quantity(table, result->mean.values[TRAIT_BANDWIDTH], "B/s");
            add_gpu_shares(table, &result->mean);
        }
    }
    return table;
}

/* Programs get no columns for variants, but the table below. */
static Table *group_table(const Comparison *comparison, guint variants)
{
    static const TableColumn columns[] = {
        {"number", "Group", COLUMN_NUMERIC, 0},
        {"kernels", "Kernels", COLUMN_NUMERIC, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    add_profile_columns(table, KNOWN);
    add_variant_columns(table, 1, variants, COLUMN_NUMERIC);
    for (guint g = 0; g < comparison->groups->len; g++) {
        const Group *group = &g_array_index(comparison->groups, Group, g);
        add_count(table, g + 1, true);
        add_count(table, group->kernels->len, true);
        add_profile(table, &group->centre, variants == 0);
        for (guint v = 1; v < variants; v++)
            table_add_factor(table, kernels_speedup(group->kernels, v));
    }
    return table;
}

static Table *group_speedup_table(const Comparison *comparison)
{
    static const TableColumn columns[] = {{.key = "group"}, {.key = "variant"}, {.key = "speedup"}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint g = 0; g < comparison->groups->len; g++) {
        for (guint v = 1; v < comparison->variants->len; v++) {
            add_count(table, g + 1, true);
            table_add_text(table, comparison_variant(comparison, v)->name);
            table_add_factor(
                table, kernels_speedup(g_array_index(comparison->groups, Group, g).kernels, v));
        }
    }
    return table;
}

/* A row for each value of the fact, with the numbers of the variants that have it. */
static void add_fact(Table *table, const Comparison *comparison, const char *name)
{
    g_autoptr(GHashTable) holders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hwloc_bitmap_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (guint v = 0; v < comparison->variants->len; v++) {
        char *value = (char *)variant_fact(comparison_variant(comparison, v), name);
        if (!g_hash_table_contains(holders, value)) {
            g_hash_table_insert(holders, value, hwloc_bitmap_alloc());
            g_ptr_array_add(values, value);
        }
        hwloc_bitmap_set(g_hash_table_lookup(holders, value), v + 1);
    }
    for (guint i = 0; i < values->len; i++) {
        g_autofree char *numbers = NULL;
        hwloc_bitmap_list_asprintf(&numbers, g_hash_table_lookup(holders, values->pdata[i]));
        table_add_text(table, name);
        table_add_text(table, numbers);
        table_add_text(table, values->pdata[i]);
    }
}

static Table *state_table(const Comparison *comparison, guint rows)
{
    static const TableColumn columns[] = {
        {"name", "Fact", 0, 25},
        {"variants", "#", 0, 12},
        {"value", "Value", 0, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) facts = variants_differences(comparison->variants);
    for (guint f = 0; f < facts->len && table_rows(table) < rows; f++)
        add_fact(table, comparison, facts->pdata[f]);
    return table;
}

static void add_kernel_sections(Outline *outline, const Comparison *comparison)
{
    const guint shown = MIN(comparison->variants->len, SHOWN_VARIANTS);
    const guint brief = MIN(shown, BRIEF_VARIANTS + 1);
    outline_add(outline, (Section){.heading = "Speed-up of the kernels, most changed first",
                                   g_strdup("A colour marks a significant change."),
                                   kernel_table(comparison, G_MAXUINT, shown),
                                   kernel_table(comparison, BRIEF_KERNELS, brief)});
    outline_add(outline, (Section){.heading = "The GPU's memory bandwidth, as shares of its peaks",
                                   .table = gpu_table(comparison, G_MAXUINT),
                                   gpu_table(comparison, BRIEF_KERNELS)});
    outline_add(outline,
                (Section){.heading = "Groups of kernels by top-down profile, and their speed-up",
                          g_strdup_printf("Shares of the issue slots in #%u, clustered with "
                                          "Ward's linkage.",
                                          comparison->profiled + 1),
                          group_table(comparison, shown),
                          group_table(comparison, MIN(brief, 4))});
}

Outline *comparison_outline(const Comparison *comparison, bool for_programs)
{
    Outline *outline = outline_new(comparison->trials);
    comparison_describe(comparison, outline);
    outline_add(outline,
                (Section){"variants", "variant", "Variants",
                          g_strdup(comparison->standings[1].of_kernels
                                       ? "The speed-up is the kernels' geometric mean, and the "
                                         "share of the roof their mean."
                                       : NULL),
                          variant_table(comparison, false), variant_table(comparison, true)});
    if (for_programs) {
        outline_add(outline, (Section){"results", "result", .table = result_table(comparison)});
        outline_add(outline, (Section){"groups", "group", .table = group_table(comparison, 0)});
        outline_add(outline, (Section){"group_speedups", "result",
                                       .table = group_speedup_table(comparison)});
    } else {
        add_kernel_sections(outline, comparison);
    }
    outline_add(outline,
                (Section){"differences", "fact", "What differs in the recorded state", NULL,
                          state_table(comparison, G_MAXUINT), state_table(comparison, BRIEF_ROWS)});
    return outline;
}

Document *comparison_document(const Comparison *comparison, const Outline *outline)
{
    const bool grouped = comparison->groups->len > 0;
    Document *document = document_new("comparison");
    node_set_number(document, "version", 1);
    node_set_number(document, "runs", comparison->trials->list->len);
    node_set(document, "baseline", comparison_variant(comparison, 0)->name);
    node_set_flag(document, "slowdown", comparison_has_slowdown(comparison));
    node_set(document, "efficiency",
             comparison->portability == PORTABILITY_APPLICATION ? "application" : "architectural");
    node_set(document, "profiled",
             grouped ? comparison_variant(comparison, comparison->profiled)->name : NULL);
    node_set_number(document, "cluster_distance", comparison->cluster_distance);
    outline_elements(outline, document);
    return document;
}

GString *comparison_csv(const Comparison *comparison)
{
    g_autoptr(Table) table = result_table(comparison);
    return table_csv(table);
}
