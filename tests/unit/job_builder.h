/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Jobs built in memory, on a node of 2 sockets with 4 cores and 2 threads each. A socket draws
 * 100 GB/s, which 2 cores saturate, and a core does 50 Gflop/s. */
#pragma once

#include "report/analysis/analyzer.h"

#include <unistd.h>

#define BLOCK_COUNT(...) (sizeof((double[]){__VA_ARGS__}) / sizeof(double))

enum {
    CORES = 8,
    ROWS = 100,
};

static const double EPOCH = 1.8e9;

static const char MACHINE[] =
    "<machine version='1' name='test' cpu_model='Test' sockets='2' cores='8' numa_domains='2' "
    "memory_channels='8'>"
    "<ceiling name='flops_dp' cores='8' value='400e9'/>"
    "<ceiling name='flops_sp' cores='8' value='800e9'/>"
    "<ceiling name='flops_scalar' cores='8' value='50e9'/>"
    "<ceiling name='l2' cores='8' value='800e9'/><ceiling name='l3' cores='8' value='400e9'/>"
    "<ceiling name='memory' cores='1' value='40e9'/><ceiling name='memory' cores='2' value='97e9'/>"
    "<ceiling name='memory' cores='4' value='100e9'/>"
    "<ceiling name='memory' cores='8' value='200e9'/></machine>";

typedef struct {
    Config *config;
    Analyzer *analyzer;
    GPtrArray *records;
    Summary *summary;
} Job;

static inline void job_set_up(Job *job, const void *unused G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    close(g_file_open_tmp("nperf-XXXXXX.xml", &path, NULL));
    g_file_set_contents(path, MACHINE, -1, NULL);
    job->config = config_load(NULL, NULL);
    job->analyzer = analyzer_new(job->config, path, &error);
    unlink(path);
    g_assert_no_error(error);
    job->records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
}

static inline void job_tear_down(Job *job, const void *unused G_GNUC_UNUSED)
{
    summary_free(job->summary);
    g_ptr_array_unref(job->records);
    analyzer_free(job->analyzer);
    config_free(job->config);
}

#define JOB_TEST(name) static void name(Job *job, const void *unused G_GNUC_UNUSED)
#define ADD_JOB_TEST(suite, name)                                                                  \
    g_test_add("/" suite "/" #name, Job, NULL, job_set_up, name, job_tear_down)

/* A finished step of a job that has the same CPUs. CPU n + 8 is the second thread of core n. */
static inline Record *add_step(Job *job, const char *step, const char *node, const char *cpus,
                               double start, double seconds)
{
    Record *record = record_new();
    record_set_fact(record, FACT_JOB_ID, "42");
    record_set_fact(record, FACT_JOB_CPUS, cpus);
    record_set_fact(record, FACT_STEP_CPUS, cpus);
    record_set_fact(record, FACT_STEP_ID, step);
    record_set_fact(record, FACT_NODE_NAME, node);
    record_set_fact(record, FACT_STEP_COMPLETE, "1");
    record_set_number(record, FACT_STEP_START, EPOCH + start);
    for (int cpu = 0; cpu < 2 * CORES; cpu++) {
        const int core = cpu % CORES;
        record_add_cpu(record, (Cpu){cpu, core, core / 4, core / 4, core / 4});
    }
    for (int row = 1; row <= ROWS; row++)
        record_add_row(record, seconds * row / ROWS);
    g_ptr_array_add(job->records, record);
    return record;
}

/* A column whose values each fill an equal part of the rows. */
static inline void put_blocks(Record *record, Column column, const double *values, size_t count)
{
    const int c = record_add_column(record, column);
    for (size_t row = 0; row < record->times->len; row++)
        record_row(record, row)[c] = (float)values[row * count / record->times->len];
}

#define PUT(record, metric, origin, scope, index, ...)                                             \
    put_blocks(record, (Column){METRIC_##metric, ORIGIN_##origin, SCOPE_##scope, index, NULL},     \
               (double[]){__VA_ARGS__}, BLOCK_COUNT(__VA_ARGS__))
#define OS(record, metric, ...) PUT(record, metric, OS, STEP, 0, __VA_ARGS__)
#define COUNTED(record, metric, ...) PUT(record, metric, COUNTER, STEP, 0, __VA_ARGS__)
#define SAMPLED(record, metric, ...) PUT(record, metric, SAMPLED, STEP, 0, __VA_ARGS__)

/* A step with one busy thread on each of the cores. */
static inline Record *add_busy_step(Job *job, const char *cpus, int cores)
{
    Record *record = add_step(job, "0", "n1", cpus, 0, 1000);
    OS(record, CPU_BUSY, cores);
    record_set_number(record, FACT_STEP_TASKS, cores);
    return record;
}

/* Summarizes the records and forgets them, so that a test can go on to another job. */
static inline const Part *summarize(Job *job)
{
    g_autoptr(GError) error = NULL;
    summary_free(job->summary);
    job->summary = analyzer_summarize_records(job->analyzer, job->records, &error);
    g_assert_no_error(error);
    g_ptr_array_set_size(job->records, 0);
    return job->summary->whole;
}

static inline const Finding *finding_of(const Part *part, const char *pattern)
{
    for (guint f = 0; f < part->findings->len; f++) {
        if (g_str_equal(g_array_index(part->findings, Finding, f).pattern->name, pattern))
            return &g_array_index(part->findings, Finding, f);
    }
    return NULL;
}

static inline bool has_note(const Job *job, const char *words)
{
    for (guint n = 0; n < job->summary->notes->len; n++) {
        if (strstr(job->summary->notes->pdata[n], words))
            return true;
    }
    return false;
}

#define assert_verdict(part, expected)                                                             \
    g_assert_cmpstr(part_verdict(part)->pattern->name, ==, expected)
#define assert_near(actual, expected)                                                              \
    g_assert_cmpfloat_with_epsilon(actual, expected, 1e-3 * (expected))
#define assert_figure(part, metric, expected)                                                      \
    assert_near(part_value(part, METRIC_##metric), expected)
#define assert_missing(part, metric, reason)                                                       \
    do {                                                                                           \
        const Figure *figure = &(part)->figures[METRIC_##metric];                                  \
        g_assert_true(isnan(figure->value));                                                       \
        g_assert_cmpstr(figure->missing, ==, reason);                                              \
    } while (0)
