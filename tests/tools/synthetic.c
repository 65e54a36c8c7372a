/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/tools/synthetic.h"

#include <string.h>

static const double GIB = 1 << 30;
static const double CLOCK = 2.4e9;
static const double NOISE = 0.02;

struct behaviour {
    const char *name;
    double busy;      /* of a working task's core */
    double bandwidth; /* shares of the ceilings */
    double flops;
    double vectorized;
    double ipc;
    double imbalance;   /* how much less work the last task has than the first; it spins instead */
    double hangs_after; /* the share of the run after which nothing happens; 0 for never */
    bool serial;        /* only the first task runs */
};

static const Behaviour BEHAVIOURS[] = {
    {"memory-bound", 0.995, .bandwidth = 0.93, .flops = 0.012, .vectorized = 0.97, .ipc = 0.4},
    {"compute-bound", 0.995, .bandwidth = 0.15, .flops = 0.86, .vectorized = 0.99, .ipc = 2.7},
    {"scalar", 0.995, .bandwidth = 0.05, .flops = 0.025, .vectorized = 0.02, .ipc = 2.2},
    {"idle", 0.004, .bandwidth = 1e-4, .flops = 1e-7, .ipc = 0.7},
    {"serial", 0.995, .bandwidth = 0.1, .flops = 0.1, .vectorized = 0.8, .ipc = 2, .serial = true},
    {"imbalanced", 0.995, .bandwidth = 0.2, .flops = 0.2, .vectorized = 0.9, .ipc = 1.9,
     .imbalance = 0.9},
    {"hang", 0.995, .bandwidth = 0.15, .flops = 0.86, .vectorized = 0.99, .ipc = 2.7,
     .hangs_after = 0.3},
};

const Behaviour *behaviour_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(BEHAVIOURS); i++)
        if (strcmp(BEHAVIOURS[i].name, name) == 0)
            return &BEHAVIOURS[i];
    return NULL;
}

const Behaviour *behaviour_at_random(GRand *random)
{
    return &BEHAVIOURS[g_rand_int_range(random, 0, G_N_ELEMENTS(BEHAVIOURS))];
}

char *behaviour_names(void)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(BEHAVIOURS); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", BEHAVIOURS[i].name);
    return g_string_free(names, FALSE);
}

/* Every row is written by the same calls in the same order, and the first row makes the columns. */
typedef struct {
    const Workload *workload;
    GRand *random;
    Record *record;
    int next_column;
} Writer;

static void put_column(Writer *writer, Column column, double value)
{
    if (writer->record->times->len == 1)
        record_add_column(writer->record, column);
    record_put(writer->record, writer->next_column++, value);
}

static void put(Writer *writer, Metric metric, Origin origin, double value)
{
    put_column(writer, (Column){metric, origin, SCOPE_STEP, 0, NULL}, value);
}

static double about(Writer *writer, double value)
{
    return value * g_rand_double_range(writer->random, 1 - NOISE, 1);
}

/* Of all tasks in one row. */
typedef struct {
    double busy, useful, memory, flop_rate, bandwidth;
} Totals;

static void put_task(Writer *writer, int task, bool hangs, Totals *totals)
{
    const Workload *workload = writer->workload;
    const Behaviour *behaviour = workload->behaviour;
    const bool runs = !hangs && (task == 0 || !behaviour->serial);
    const double busy = runs ? about(writer, behaviour->busy) : 0;
    const double useful = busy * (1 - behaviour->imbalance * task / MAX(workload->tasks - 1, 1));
    const double work = useful / behaviour->busy;
    const double memory = 1.7 * GIB;
    const double flop_rate =
        work * behaviour->flops * machine_ceiling(workload->machine, CEILING_FLOPS_DP, 1);

    put_column(writer, (Column){METRIC_CPU_BUSY, ORIGIN_OS, SCOPE_TASK, task, NULL}, busy);
    put_column(writer, (Column){METRIC_CPU_BUSY, ORIGIN_OS, SCOPE_CPU, task, NULL}, busy);
    if (workload->sources == SOURCE_COUNTERS)
        put_column(writer, (Column){METRIC_FLOP_RATE, ORIGIN_COUNTER, SCOPE_CPU, task, NULL},
                   flop_rate);
    if (workload->sources == SOURCE_SAMPLES)
        put_column(writer,
                   (Column){METRIC_TIME_USEFUL, ORIGIN_SAMPLED, SCOPE_THREAD, task, "solver"},
                   useful);
    totals->busy += busy;
    totals->useful += useful;
    totals->memory += memory;
    totals->flop_rate += flop_rate;
    totals->bandwidth += work * behaviour->bandwidth / workload->tasks *
                         machine_ceiling(workload->machine, CEILING_MEMORY, workload->tasks);
}

static void put_system(Writer *writer, const Totals *totals)
{
    put(writer, METRIC_CPU_BUSY, ORIGIN_OS, totals->busy);
    put(writer, METRIC_CPU_SYSTEM, ORIGIN_OS, about(writer, 0.01 * totals->busy));
    put(writer, METRIC_RUNQUEUE_WAIT, ORIGIN_OS, about(writer, 0.002 * totals->busy));
    put(writer, METRIC_IO_WAIT, ORIGIN_OS, 0);
    put(writer, METRIC_THREADS, ORIGIN_OS, writer->workload->tasks);
    put(writer, METRIC_ACTIVE_THREADS, ORIGIN_OS, ceil(totals->busy));
    put(writer, METRIC_MIGRATIONS, ORIGIN_OS, 0);
    put(writer, METRIC_MEMORY_USED, ORIGIN_OS, totals->memory);
    put(writer, METRIC_IO_READ, ORIGIN_OS, 0);
    put(writer, METRIC_IO_WRITE, ORIGIN_OS, about(writer, 2e3 * totals->busy));
}

static void put_rates(Writer *writer, Origin origin, const Totals *totals)
{
    const double vectorized = writer->workload->behaviour->vectorized;
    put(writer, METRIC_FLOP_RATE, origin, totals->flop_rate);
    put(writer, METRIC_FLOP_RATE_SCALAR, origin, totals->flop_rate * (1 - vectorized));
    put(writer, METRIC_FLOP_RATE_512, origin, totals->flop_rate * vectorized);
    put(writer, METRIC_MEMORY_BANDWIDTH, origin, totals->bandwidth);
}

static void put_counters(Writer *writer, const Totals *totals)
{
    const Behaviour *behaviour = writer->workload->behaviour;
    const double retiring = behaviour->ipc / 5;
    put_rates(writer, ORIGIN_COUNTER, totals);
    put(writer, METRIC_CYCLES, ORIGIN_COUNTER, totals->busy * CLOCK);
    put(writer, METRIC_UNHALTED, ORIGIN_COUNTER, totals->busy);
    put(writer, METRIC_INSTRUCTIONS, ORIGIN_COUNTER, totals->busy * CLOCK * behaviour->ipc);
    put(writer, METRIC_TOPDOWN_RETIRING, ORIGIN_COUNTER, retiring);
    put(writer, METRIC_TOPDOWN_SPECULATION, ORIGIN_COUNTER, 0.02);
    put(writer, METRIC_TOPDOWN_FRONTEND, ORIGIN_COUNTER, 0.04);
    put(writer, METRIC_TOPDOWN_BACKEND, ORIGIN_COUNTER, 0.94 - retiring);
    put_column(writer, (Column){METRIC_POWER_PACKAGE, ORIGIN_COUNTER, SCOPE_SOCKET, 0, NULL},
               about(writer, 100 + 4 * totals->busy));
}

static void put_samples(Writer *writer, const Totals *totals)
{
    const Behaviour *behaviour = writer->workload->behaviour;
    const double useful = totals->useful, waiting = totals->busy - useful;
    put_rates(writer, ORIGIN_SAMPLED, totals);
    put(writer, METRIC_TIME_SAMPLED, ORIGIN_SAMPLED, totals->busy);
    put(writer, METRIC_TIME_OWN, ORIGIN_SAMPLED, useful);
    put(writer, METRIC_TIME_USEFUL, ORIGIN_SAMPLED, useful);
    put(writer, METRIC_TIME_RATED, ORIGIN_SAMPLED, useful);
    put(writer, METRIC_TIME_MPI, ORIGIN_SAMPLED, waiting);
    put(writer, METRIC_TIME_WAITING, ORIGIN_SAMPLED, waiting);
    put(writer, METRIC_TIME_SCALAR, ORIGIN_SAMPLED, useful * (1 - behaviour->vectorized));
    put(writer, METRIC_TIME_VECTOR_512, ORIGIN_SAMPLED, useful * behaviour->vectorized);
    put(writer, METRIC_TIME_STREAM, ORIGIN_SAMPLED, behaviour->bandwidth > 0.5 ? useful : 0);
    put(writer, METRIC_TIME_DENSE, ORIGIN_SAMPLED, behaviour->flops > 0.5 ? useful : 0);
    Column function = {METRIC_TIME_FUNCTION, ORIGIN_SAMPLED, SCOPE_FUNCTION, 0, "solve"};
    put_column(writer, function, 0.8 * useful);
    function.label = "update_halo";
    put_column(writer, function, 0.2 * useful);
}

static void put_row(Writer *writer, double end)
{
    const Workload *workload = writer->workload;
    const double hangs_after = workload->behaviour->hangs_after;
    record_add_row(writer->record, end);
    writer->next_column = 0;
    Totals totals = {0};
    for (int task = 0; task < workload->tasks; task++)
        put_task(writer, task, hangs_after > 0 && end > hangs_after * workload->seconds, &totals);
    put_system(writer, &totals);
    if (workload->sources == SOURCE_COUNTERS)
        put_counters(writer, &totals);
    if (workload->sources == SOURCE_SAMPLES)
        put_samples(writer, &totals);
}

static void describe_node(Record *record, const Workload *workload)
{
    const Machine *machine = workload->machine;
    for (int core = 0; core < machine->cores; core++) {
        const int domain = core * machine->numa_domains / machine->cores;
        record_add_cpu(record,
                       (Cpu){core, core, domain, domain, core * machine->sockets / machine->cores});
    }
    record_set_fact(record, FACT_NODE_CPU_MODEL, machine->cpu_model);
    record_set_number(record, FACT_NODE_CORES, machine->cores);
    record_set_number(record, FACT_NODE_MEMORY, 4 * GIB * machine->cores);
    record_set_fact(record, "node.governor", "performance");
    record_set_fact(record, "node.smt", "off");

    g_autofree char *cpus = g_strdup_printf("0-%d", workload->tasks - 1);
    g_autoptr(GString) masks = g_string_new("0");
    for (int task = 1; task < workload->tasks; task++)
        g_string_append_printf(masks, ";%d", task);
    record_set_fact(record, FACT_JOB_CPUS, cpus);
    record_set_fact(record, FACT_STEP_CPUS, cpus);
    record_set_number(record, FACT_JOB_MEMORY, 2 * GIB * workload->tasks);
    record_set_number(record, FACT_STEP_TASKS, workload->tasks);
    record_set_number(record, FACT_STEP_CPUS_PER_TASK, 1);
    record_set_fact(record, FACT_BIND_PLAN, masks->str);
    record_set_fact(record, FACT_BIND_SEEN, masks->str);
    record_set_fact(record, FACT_BIND_DECISION, "each task bound to its own cores");
}

Record *synthetic_record(const Workload *workload, GRand *random)
{
    Writer writer = {workload, random, record_new(), 0};
    describe_node(writer.record, workload);
    if (workload->sources != SOURCE_COUNTERS) {
        record_set_missing(writer.record, METRIC_FLOP_RATE, MISSING_NO_PMU);
        record_set_missing(writer.record, METRIC_MEMORY_BANDWIDTH, MISSING_NO_PMU);
        record_set_missing(writer.record, METRIC_INSTRUCTIONS, MISSING_NO_PMU);
    }
    for (double age = 0; age < workload->seconds;) {
        age += workload->interval > 0 ? workload->interval : CLAMP(age / 100, 0.25, 60);
        put_row(&writer, MIN(age, workload->seconds));
    }
    return writer.record;
}
