/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the series of a ClusterCockpit job mean. A site names its own metrics; these are the names
 * of ClusterCockpit's examples. */
#include "report/import/cockpit_samples.h"

#include <string.h>

/* Of two with the same metric, the first that the job has is taken. */
static const Source plain_sources[] = {
    {"mem_bw", METRIC_MEMORY_BANDWIDTH, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_SOCKET},
    {"mem_used", METRIC_MEMORY_USED, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"cpu_user", METRIC_CPU_BUSY, ORIGIN_OS, KIND_PERCENT, LEVEL_THREAD},
    {"cpu_system", METRIC_CPU_SYSTEM, ORIGIN_OS, KIND_PERCENT, LEVEL_THREAD},
    {"cpu_power", METRIC_POWER_PACKAGE, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_SOCKET},
    {"rapl_power", METRIC_POWER_PACKAGE, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_SOCKET},
    {"mem_power", METRIC_POWER_DRAM, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_SOCKET},
    {"acc_utilization", METRIC_GPU_UTILIZATION, ORIGIN_OS, KIND_PERCENT, LEVEL_GPU},
    {"nv_util", METRIC_GPU_UTILIZATION, ORIGIN_OS, KIND_PERCENT, LEVEL_GPU},
    {"nv_mem_util", METRIC_GPU_MEMORY_BUSY, ORIGIN_OS, KIND_PERCENT, LEVEL_GPU},
    {"acc_mem_used", METRIC_GPU_MEMORY_USED, ORIGIN_OS, KIND_TOTAL, LEVEL_GPU},
    {"nv_fb_mem_used", METRIC_GPU_MEMORY_USED, ORIGIN_OS, KIND_TOTAL, LEVEL_GPU},
    {"acc_power", METRIC_POWER_GPU, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_GPU},
    {"nv_power_usage", METRIC_POWER_GPU, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_GPU},
    {"ib_recv_bw", METRIC_INFINIBAND_IN, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"ib_xmit_bw", METRIC_INFINIBAND_OUT, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"net_bytes_in_bw", METRIC_ETHERNET_IN, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"net_bytes_out_bw", METRIC_ETHERNET_OUT, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"ib_recv", METRIC_INFINIBAND_IN, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"ib_xmit", METRIC_INFINIBAND_OUT, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"net_bytes_in", METRIC_ETHERNET_IN, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"net_bytes_out", METRIC_ETHERNET_OUT, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"lustre_read_bw", METRIC_FS_READ, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"lustre_write_bw", METRIC_FS_WRITE, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
    {"lustre_bw", METRIC_FS_TRAFFIC, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
};

static void add_flops(Samples *table, const char *name, double to_total, double to_single)
{
    Source source = {name, METRIC_FLOP_RATE, ORIGIN_COUNTER, KIND_TOTAL, LEVEL_THREAD};
    samples_add(table, &source, to_total);
    source.metric = METRIC_FLOP_RATE_SP;
    if (to_single != 0)
        samples_add(table, &source, to_single);
}

/* flops_any is twice flops_dp plus flops_sp. */
static void add_flop_rates(Samples *table)
{
    const bool has_double = samples_have(table, "flops_dp");
    if (!samples_have(table, "flops_any") || (has_double && samples_have(table, "flops_sp"))) {
        add_flops(table, "flops_dp", 1, 0);
        add_flops(table, "flops_sp", 1, 1);
        return;
    }
    add_flops(table, "flops_any", 1, 1);
    add_flops(table, "flops_dp", -1, -2);
    if (!has_double)
        record_set_fact(table->node->record, FACT_NOTE "flops",
                        "The flop rate is ClusterCockpit's flops_any, which counts a flop in "
                        "double precision twice. It stands against the single-precision peak.");
}

/* Where the archive has no CPU time, the load average is the nearest thing. */
static void add_busy_cpus(Samples *table)
{
    if (samples_total(table, METRIC_CPU_BUSY)) {
        samples_add(table,
                    &(Source){"cpu_system", METRIC_CPU_BUSY, ORIGIN_OS, KIND_PERCENT, LEVEL_THREAD},
                    1);
        return;
    }
    samples_add(table, &(Source){"cpu_load", METRIC_CPU_BUSY, ORIGIN_OS, KIND_TOTAL, LEVEL_NODE},
                1);
    if (samples_total(table, METRIC_CPU_BUSY))
        record_set_fact(table->node->record, FACT_NOTE "load",
                        "The use of the CPUs is ClusterCockpit's load average, which lags and "
                        "includes threads that wait for I/O.");
}

/* Records hold no ratios, so a ratio becomes the rate that it implies. */
static void add_from_ratio(Samples *table, const char *ratio, Metric metric, Metric base)
{
    const double *bases = samples_total(table, base);
    if (!bases)
        return;
    samples_add(table, &(Source){ratio, metric, ORIGIN_COUNTER, KIND_MEAN, LEVEL_THREAD}, 1);
    double *values = samples_total(table, metric);
    for (size_t row = 0; values && row < table->rows; row++)
        values[row] *= bases[row];
}

static void add_core_rates(Samples *table)
{
    const double *busy = samples_total(table, METRIC_CPU_BUSY);
    add_from_ratio(table, "clock", METRIC_CYCLES, METRIC_CPU_BUSY);
    add_from_ratio(table, "ipc", METRIC_INSTRUCTIONS, METRIC_CYCLES);
    if (busy && samples_total(table, METRIC_CYCLES))
        memcpy(
            samples_column(table, (Column){METRIC_UNHALTED, ORIGIN_COUNTER, SCOPE_STEP, 0, NULL}),
            busy, table->rows * sizeof(double));
}

void cockpit_add_series(const CockpitJob *job, const CockpitNode *node)
{
    g_auto(Samples) table;
    samples_init(&table, job, node);
    bool taken[METRIC_COUNT] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(plain_sources); i++) {
        const Source *source = &plain_sources[i];
        if (!taken[source->metric])
            samples_add(&table, source, 1);
        taken[source->metric] |= samples_have(&table, source->name);
    }
    add_flop_rates(&table);
    add_busy_cpus(&table);
    samples_keep_in_range(&table);
    add_core_rates(&table);
    samples_fill_record(&table);
}
