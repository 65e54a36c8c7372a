/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Nsight Compute's profiles. The kernels become regions, each the sum of its launches, of a run
 * that did nothing else. */
#include "common/error.h"
#include "report/import/importer.h"
#include "report/import/ncu_table.h"

#include <fnmatch.h>
#include <string.h>

#define ORIGIN "ncu"

enum {
    MAX_KERNELS = 3000, /* the longest are kept, so that their columns fit a record */
    WARP_THREADS = 32,
};

/* What a launch may have, beside the metrics that are taken as they are. */
typedef enum {
    SECONDS = METRIC_COUNT,
    CYCLES,
    DRAM_BYTES,
    DRAM_READ,
    DRAM_WRITTEN,
    L2_BYTES,
    L1_BYTES,
    TENSOR_INSTRUCTIONS,
    ACTIVE_THREADS,
    OPERATIONS, /* add, multiply and multiply-add in double, then single, then half precision */
    HALF_MULTIPLY_ADDS = OPERATIONS + 8,
    OPERATION_RATES = OPERATIONS + 9, /* the same, a cycle */
    QUANTITY_COUNT = OPERATION_RATES + 9
} Quantity;

#define OPERATION(place, name)                                                                     \
    {"sm*__sass_thread_inst_executed_op_" name "_pred_on.sum", OPERATIONS + (place)},              \
    {                                                                                              \
        "sm*__sass_thread_inst_executed_op_" name "_pred_on.sum.per_cycle_elapsed",                \
            OPERATION_RATES + (place)                                                              \
    }

/* By their own names, and by the labels of the details page. */
static const struct {
    const char *pattern;
    int quantity;
} names[] = {
    {"gpu__time_duration.sum", SECONDS},
    {"Duration", SECONDS},
    {"sm*__cycles_elapsed.avg", CYCLES},
    {"sm*__cycles_elapsed.avg.per_second", METRIC_GPU_CLOCK},
    {"SM Frequency", METRIC_GPU_CLOCK},
    {"dram__bytes.sum", DRAM_BYTES},
    {"dram__bytes_read.sum", DRAM_READ},
    {"dram__bytes_write.sum", DRAM_WRITTEN},
    {"dram__bytes.sum.per_second", METRIC_GPU_BANDWIDTH},
    {"*dram_*throughput.avg.pct_of_peak_sustained_elapsed", METRIC_GPU_MEMORY_PEAK_SHARE},
    {"DRAM Throughput", METRIC_GPU_MEMORY_PEAK_SHARE},
    {"SOL DRAM", METRIC_GPU_MEMORY_PEAK_SHARE},
    {"Memory Throughput", METRIC_GPU_BANDWIDTH},
    {"lts__t_bytes.sum", L2_BYTES},
    {"l1tex__t_bytes.sum", L1_BYTES},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", METRIC_GPU_OCCUPANCY},
    {"Achieved Occupancy", METRIC_GPU_OCCUPANCY},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", ACTIVE_THREADS},
    {"Avg. Active Threads Per Warp", ACTIVE_THREADS},
    {"smsp__thread_inst_executed_per_inst_executed.pct", METRIC_GPU_WARP_EFFICIENCY},
    {"sm*__inst_executed_pipe_tensor.sum", TENSOR_INSTRUCTIONS},
    {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_*", METRIC_GPU_TENSOR_ACTIVE},
    {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_*", METRIC_GPU_FP64_ACTIVE},
    {"sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_*", METRIC_GPU_FP32_ACTIVE},
    {"sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_*", METRIC_GPU_INTEGER_ACTIVE},
    OPERATION(0, "dadd"),
    OPERATION(1, "dmul"),
    OPERATION(2, "dfma"),
    OPERATION(3, "fadd"),
    OPERATION(4, "fmul"),
    OPERATION(5, "ffma"),
    OPERATION(6, "hadd"),
    OPERATION(7, "hmul"),
    OPERATION(8, "hfma"),
};

/* The CSV names no device, only its compute capability. */
static const struct {
    double capability;
    const char *type;
} types[] = {{7.0, "v100"}, {8.0, "a100"}, {9.0, "h100"}};

typedef struct {
    const NcuValue *first;
    double values[QUANTITY_COUNT];
} Launch;

/* Of one kernel, or of them all. */
typedef struct {
    const char *name;
    double seconds, launches;
    double sums[METRIC_COUNT], known_seconds[METRIC_COUNT];
} Total;

/* -1 for a metric that is of no use. */
static int quantity_of(const char *metric)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (fnmatch(names[i].pattern, metric, FNM_CASEFOLD) == 0)
            return names[i].quantity;
    }
    return -1;
}

static double either(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* Of the precisions from first to before end. A kind that was not counted is taken to be absent. */
static double flop_rate(const double *values, int first, int end)
{
    double rate = NAN;
    for (int i = 3 * first; i < 3 * end; i++) {
        const double operations = either(values[OPERATIONS + i] / values[SECONDS],
                                         values[OPERATION_RATES + i] * values[METRIC_GPU_CLOCK]);
        if (!isnan(operations))
            rate = fmax(rate, 0) + (i % 3 == 2 ? 2 : 1) * operations;
    }
    return rate;
}

static void derive_rates(double *values)
{
    const double seconds = values[SECONDS] =
        either(values[SECONDS], values[CYCLES] / values[METRIC_GPU_CLOCK]);
    const double bytes = either(values[DRAM_BYTES], values[DRAM_READ] + values[DRAM_WRITTEN]);
    values[METRIC_GPU_BANDWIDTH] = either(bytes / seconds, values[METRIC_GPU_BANDWIDTH]);
    values[METRIC_GPU_L2_BANDWIDTH] = values[L2_BYTES] / seconds;
    values[METRIC_GPU_L1_BANDWIDTH] = values[L1_BYTES] / seconds;
    /* From Ampere on, plain multiply-adds in half precision run on the tensor pipe too. */
    const double products =
        values[TENSOR_INSTRUCTIONS] - either(values[HALF_MULTIPLY_ADDS], 0) / WARP_THREADS;
    values[METRIC_GPU_TENSOR_RATE] = (products < 0 ? 0 : products) / seconds;
    values[METRIC_GPU_FLOP_RATE] = flop_rate(values, 0, 3);
    values[METRIC_GPU_FLOP_RATE_SP] =
        either(flop_rate(values, 1, 3), 0 * values[METRIC_GPU_FLOP_RATE]);
    values[METRIC_GPU_WARP_EFFICIENCY] =
        either(values[ACTIVE_THREADS] / WARP_THREADS, values[METRIC_GPU_WARP_EFFICIENCY]);
}

static void add_launch(Total *total, const double *values)
{
    total->launches++;
    total->seconds += values[SECONDS];
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (isfinite(values[metric])) {
            total->sums[metric] += values[metric] * values[SECONDS];
            total->known_seconds[metric] += values[SECONDS];
        }
    }
}

/* The entry for a key, which is all zeros at first. The list owns it. */
static void *entry_for(GHashTable *index, GPtrArray *list, const char *key, size_t size)
{
    void *entry = g_hash_table_lookup(index, key);
    if (!entry) {
        g_ptr_array_add(list, entry = g_malloc0(size));
        g_hash_table_insert(index, g_strdup(key), entry);
    }
    return entry;
}

static GPtrArray *gather_launches(const GArray *values)
{
    GPtrArray *launches = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < values->len; i++) {
        const NcuValue *value = &g_array_index(values, NcuValue, i);
        /* The details page has a "Memory Throughput" of the DRAM, and one of the busiest unit. */
        if (value->quantity == METRIC_GPU_BANDWIDTH && g_str_equal(value->unit, "%"))
            continue;
        g_autofree char *key = g_strdup_printf("%u %s", value->table, value->launch);
        Launch *launch = entry_for(index, launches, key, sizeof *launch);
        for (int q = 0; !launch->first && q < QUANTITY_COUNT; q++)
            launch->values[q] = NAN;
        launch->first = launch->first ? launch->first : value;
        launch->values[value->quantity] = value->value;
    }
    return launches;
}

/* Leaves out launches without a time, as where the profiler was interrupted. */
static GPtrArray *gather_kernels(const GPtrArray *launches, Total *all)
{
    GPtrArray *kernels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < launches->len; i++) {
        Launch *launch = launches->pdata[i];
        derive_rates(launch->values);
        if (!(launch->values[SECONDS] > 1e-12 && launch->values[SECONDS] < IMPORT_MAX_SECONDS))
            continue;
        Total *kernel = entry_for(index, kernels, launch->first->kernel, sizeof *kernel);
        kernel->name = launch->first->kernel;
        add_launch(kernel, launch->values);
        add_launch(all, launch->values);
    }
    return kernels;
}

static int longest_first(const void *a, const void *b)
{
    const double one = (*(Total *const *)a)->seconds, other = (*(Total *const *)b)->seconds;
    return (one < other) - (one > other);
}

static void put_figures(Record *record, const Total *total, Column column)
{
    for (column.metric = 0; column.metric < METRIC_COUNT; column.metric++)
        importer_put(record, column,
                     total->sums[column.metric] / total->known_seconds[column.metric]);
}

/* Instances of a template may differ only beyond a label's length. */
static char *kernel_label(const char *name)
{
    const int kept = RECORD_MAX_LABEL - (int)sizeof "... 12345678";
    return strlen(name) <= RECORD_MAX_LABEL
               ? g_strdup(name)
               : g_strdup_printf("%.*s... %08x", kept, name, g_str_hash(name));
}

static void add_kernels(Record *record, GPtrArray *kernels)
{
    if (kernels->len > MAX_KERNELS) {
        g_ptr_array_sort(kernels, longest_first);
        g_ptr_array_set_size(kernels, MAX_KERNELS);
        record_set_fact(record, FACT_NOTE "regions", "Only the longest kernels are listed.");
    }
    for (guint i = 0; i < kernels->len; i++) {
        const Total *kernel = kernels->pdata[i];
        g_autofree char *label = kernel_label(kernel->name);
        Column column = {METRIC_REGION_TIME, ORIGIN_COUNTER, SCOPE_REGION, -1, label};
        importer_put(record, column, kernel->seconds);
        column.metric = METRIC_REGION_CALLS;
        importer_put(record, column, kernel->launches);
        put_figures(record, kernel, column);
    }
}

static void describe_run(Record *record, const NcuValue *first)
{
    record_set_fact(record, FACT_STEP_KERNELS, "1");
    record_set_fact(record, FACT_NODE_NAME, *first->host ? first->host : "node");
    record_set_number(record, FACT_JOB_NODES, 1);
    if (*first->program)
        record_set_fact(record, FACT_STEP_APPLICATION, first->program);
    g_autofree char *capability = g_strdelimit(g_strdup(first->capability), ",", '.');
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strtod(capability, NULL) != types[i].capability)
            continue;
        record_set_fact(record, FACT_NODE_TYPE, types[i].type);
        record_set_fact(record, FACT_NOTE "gpu",
                        "Nsight Compute's CSV does not name the GPU. Unless --machine names a "
                        "type, the commonest one of its compute capability is taken.");
    }
}

static char *make_id(const GPtrArray *kernels)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (guint i = 0; i < kernels->len; i++) {
        const Total *kernel = kernels->pdata[i];
        g_checksum_update(checksum, (const guchar *)kernel->name, -1);
        g_checksum_update(checksum, (const guchar *)&kernel->seconds, sizeof kernel->seconds);
        g_checksum_update(checksum, (const guchar *)kernel->sums, sizeof kernel->sums);
    }
    return importer_job_id(ORIGIN, checksum);
}

static bool read_ncu(void *state G_GNUC_UNUSED, Input *input, GPtrArray *jobs, GError **error)
{
    g_autoptr(GArray) values = ncu_table_read(input, quantity_of, error);
    if (!values)
        return false;
    if (values->len == 0)
        return fail(error,
                    "%s: no row has an ID, a kernel, and a value of a metric that nperf knows",
                    input->path);
    Total all = {0};
    g_autoptr(GPtrArray) launches = gather_launches(values);
    g_autoptr(GPtrArray) kernels = gather_kernels(launches, &all);
    if (kernels->len == 0)
        return fail(error,
                    "%s: no kernel has a time; add gpu__time_duration.sum to ncu's --metrics",
                    input->path);

    g_autofree char *id = make_id(kernels);
    g_autofree char *name = input_stem(input);
    Record *record = importer_add_record(importer_add_job(jobs), ORIGIN, id, 0);
    record_set_fact(record, FACT_JOB_NAME, name);
    describe_run(record, &g_array_index(values, NcuValue, 0));
    if (all.launches < launches->len)
        record_set_number(record, FACT_DROPPED ORIGIN, launches->len - all.launches);
    record_add_row(record, all.seconds);
    put_figures(record, &all, (Column){.origin = ORIGIN_COUNTER, .scope = SCOPE_GPU});
    add_kernels(record, kernels);
    return true;
}

const Importer ncu_importer = {
    .title = "Nsight Compute CSV",
    .recognizes = ncu_table_recognizes,
    .read = read_ncu,
};
