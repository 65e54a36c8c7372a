/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/unit/imported.h"

#define JOB "site/0/042/1700000000/"

/* The samples have ' for ". Nodes have two sockets of two cores. */
static const char cluster[] =
    "{'name': 'site', 'metricConfig': [{'name': 'mem_used', 'scope': 'node', 'unit': 'GB'}],"
    " 'subClusters': [{'name': 'fat', 'nodes': 'big,n[10-19]', 'memoryBandwidth': 900},"
    " {'name': 'thin', 'nodes': 'login,n[01-03,07]', 'socketsPerNode': 2, 'coresPerSocket': 2,"
    "  'flopRateSimd': {'unit': {'base': 'F/s', 'prefix': 'T'}, 'value': 0.2},"
    "  'memoryBandwidth': 50,"
    "  'topology': {'core': [[0], [1], [2], [3]], 'socket': [[0, 1], [2, 3]]}}]}";

static const char meta[] =
    "{'jobId': 42, 'cluster': 'site', 'user': 'ann', 'project': 'p1', 'jobState': 'timeout',"
    " 'startTime': 1700000000, 'duration': 190, 'walltime': 180, 'shared': 'none',"
    " 'resources': [{'hostname': 'n07', 'hwthreads': [0, 1]}]}";

static const char data[] =
    "{'mem_bw': {'socket': {'unit': {'prefix': 'M'}, 'timestep': 60, 'series': ["
    "   {'hostname': 'n07', 'id': '0', 'data': [1000, null, 1e9]},"
    "   {'hostname': 'n07', 'id': 1, 'data': [2000, 5, 5]}]}},"
    " 'mem_used': {'node': {'timestep': 120, 'series': [{'hostname': 'n07', 'data': [7, 9]}]}},"
    " 'cpu_user': {'core': {'timestep': 60, 'series': ["
    "   {'hostname': 'n07', 'id': '0', 'data': [100, 100, 100]},"
    "   {'hostname': 'n07', 'id': '1', 'data': [50, 50, 50]},"
    "   {'hostname': 'n07', 'id': '2', 'data': [100, 100, 100]},"
    "   {'hostname': 'n07', 'id': '3', 'data': [0, 0, 0]}]}},"
    " 'flops_any': {'node': {'unit': 'GF/s', 'timestep': 60,"
    "   'series': [{'hostname': 'n07', 'data': [10, 10, 10]}]}},"
    " 'other': {'node': {'unit': 'GF/s', 'timestep': 60,"
    "   'series': [{'hostname': 'n07', 'data': [4, 4, 4]}]}}}";

static const char *json(const char *text)
{
    return replaced(text, "'", "\"");
}

static const char *write_job(const char *job_meta, const char *job_data)
{
    scratch_file("site/cluster.json", json(cluster));
    scratch_file(JOB "data.json", json(job_data));
    return scratch_file(JOB "meta.json", json(job_meta));
}

static double total_at(const Record *record, size_t row, Metric metric)
{
    return value_at(record, row, metric, SCOPE_STEP, 0, "");
}

static void test_job(void)
{
    g_autoptr(GPtrArray) job = import_job(write_job(meta, data));
    const Record *record = job->pdata[0];
    g_assert_cmpstr(record_fact(record, FACT_JOB_ID), ==, "site-42");
    g_assert_cmpstr(record_fact(record, FACT_JOB_STATE), ==, "TIMEOUT");
    g_assert_cmpstr(record_fact(record, FACT_NODE_TYPE), ==, "site-thin");
    g_assert_cmpstr(record_fact(record, FACT_STEP_CPUS), ==, "0-3");
    assert_near(record_number(record, FACT_JOB_TIME_LIMIT), 180);
    assert_near(record_number(record, FACT_CEILING "memory"), 50e9);
    assert_near(record_number(record, FACT_CEILING "flops_dp"), 100e9);
    assert_near(record_duration(record), 190);
    assert_near(total_at(record, 0, METRIC_MEMORY_BANDWIDTH), 3e9);
    g_assert_true(isnan(total_at(record, 1, METRIC_MEMORY_BANDWIDTH))); /* a gap */
    g_assert_true(isnan(total_at(record, 2, METRIC_MEMORY_BANDWIDTH))); /* an overflow */
    assert_near(total_at(record, 1, METRIC_MEMORY_USED), 7e9);
    assert_near(total_at(record, 2, METRIC_MEMORY_USED), 9e9);
    assert_near(total_at(record, 0, METRIC_CPU_BUSY), 2.5);
    assert_near(value_at(record, 0, METRIC_CPU_BUSY, SCOPE_CPU, 1, ""), 0.5);
}

static void test_flops(void)
{
    g_autoptr(GPtrArray) any = import_job(write_job(meta, data));
    assert_near(step_value(any->pdata[0], METRIC_FLOP_RATE), 10e9);
    assert_near(step_value(any->pdata[0], METRIC_FLOP_RATE_SP), 10e9);
    g_assert_nonnull(record_fact(any->pdata[0], FACT_NOTE "flops"));
    g_autoptr(GPtrArray) split = import_job(write_job(meta, replaced(data, "other", "flops_dp")));
    assert_near(step_value(split->pdata[0], METRIC_FLOP_RATE), 6e9);
    assert_near(step_value(split->pdata[0], METRIC_FLOP_RATE_SP), 2e9);
    g_assert_null(record_fact(split->pdata[0], FACT_NOTE "flops"));
}

static void test_devices(void)
{
    static const struct {
        const char *name;
        Metric metric;
    } traffic[] = {{"ib_recv", METRIC_INFINIBAND_IN},
                   {"ib_xmit_bw", METRIC_INFINIBAND_OUT},
                   {"net_bytes_in_bw", METRIC_ETHERNET_IN},
                   {"lustre_write_bw", METRIC_FS_WRITE}};
    for (size_t i = 0; i < G_N_ELEMENTS(traffic); i++) {
        g_autoptr(GPtrArray) job =
            import_job(write_job(meta, replaced(data, "other", traffic[i].name)));
        assert_near(step_value(job->pdata[0], traffic[i].metric), 4e9);
    }
    const char *gpu = replaced(data, "'other': {'node'", "'acc_utilization': {'accelerator'");
    g_autoptr(GPtrArray) job = import_job(write_job(meta, gpu));
    assert_near(value_at(job->pdata[0], 0, METRIC_GPU_UTILIZATION, SCOPE_GPU, 0, ""), 0.04);
}

static void test_shared_node(void)
{
    const char *shared = replaced(meta, "'shared': 'none'", "'exclusive': 0");
    g_autoptr(GPtrArray) socket = import_job(write_job(shared, data));
    assert_near(step_value(socket->pdata[0], METRIC_CPU_BUSY), 1.5);
    assert_near(step_value(socket->pdata[0], METRIC_MEMORY_BANDWIDTH), 1e9);
    g_assert_true(isnan(step_value(socket->pdata[0], METRIC_MEMORY_USED)));
    g_assert_cmpstr(record_missing(socket->pdata[0], METRIC_MEMORY_USED), ==, MISSING_SHARED);

    g_autoptr(GPtrArray) core = import_job(write_job(replaced(shared, "[0, 1]", "[1]"), data));
    assert_near(step_value(core->pdata[0], METRIC_CPU_BUSY), 0.5);
    g_assert_true(isnan(step_value(core->pdata[0], METRIC_MEMORY_BANDWIDTH)));
    g_assert_true(isnan(value_at(core->pdata[0], 0, METRIC_MEMORY_BANDWIDTH, SCOPE_SOCKET, 0, "")));
    g_assert_cmpstr(record_missing(core->pdata[0], METRIC_MEMORY_BANDWIDTH), ==, MISSING_SHARED);
}

static void test_without_cluster(void)
{
    scratch_file("copied/data.json", json(data));
    const char *unlisted = replaced(meta, ", 'hwthreads': [0, 1]", "");
    g_autoptr(GPtrArray) job = import_job(scratch_file("copied/meta.json", json(unlisted)));
    g_assert_cmpstr(record_fact(job->pdata[0], FACT_STEP_CPUS), ==, "0-3");
    g_assert_null(record_fact(job->pdata[0], FACT_CEILING "memory"));
    g_assert_nonnull(record_fact(job->pdata[0], FACT_NOTE "cluster"));
    assert_near(step_value(job->pdata[0], METRIC_CPU_BUSY), 2.5);
}

/* Whatever the series' length and step, the rows cover the job, and only measured time has values.
 */
static void test_random_lengths(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int round = 0; round < 100; round++) {
        const int seconds = g_rand_int_range(random, 1, 2000),
                  step = g_rand_int_range(random, 1, 90);
        const int samples = g_rand_int_range(random, 1, 60);
        g_autoptr(GString) series = g_string_new(NULL);
        g_string_printf(series,
                        "{'mem_bw': {'node': {'timestep': %d, 'series': "
                        "[{'hostname': 'n07', 'data': [1",
                        step);
        for (int i = 1; i < samples; i++)
            g_string_append(series, ",1");
        g_autofree char *duration = g_strdup_printf("%d", seconds);
        g_autoptr(GPtrArray) job = import_job(
            write_job(replaced(meta, "190", duration), g_string_append(series, "]}]}}}")->str));
        const Record *record = job->pdata[0];
        double measured = 0;
        for (size_t row = 0; row < record->times->len; row++)
            measured += fmax(total_at(record, row, METRIC_MEMORY_BANDWIDTH), 0) *
                        (record_row_start(record, row + 1) - record_row_start(record, row));
        assert_near(record_duration(record), seconds);
        assert_near(measured, seconds < (samples + 1) * step ? seconds : samples * step);
    }
}

static void test_damage(void)
{
    assert_refused(write_job(replaced(meta, "190", "0"), data), "*meta.json: \"duration\" is*");
    assert_refused(write_job(meta, "{'mem_bw':\n {"), "*data.json, line 2: *");
    survive_mutations(JOB "meta.json", json(meta), write_job(meta, data));
    survive_mutations(JOB "data.json", json(data), write_job(meta, data));
    survive_mutations("site/cluster.json", json(cluster), write_job(meta, data));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/clustercockpit/job", test_job);
    g_test_add_func("/clustercockpit/flops", test_flops);
    g_test_add_func("/clustercockpit/devices", test_devices);
    g_test_add_func("/clustercockpit/shared-node", test_shared_node);
    g_test_add_func("/clustercockpit/without-cluster", test_without_cluster);
    g_test_add_func("/clustercockpit/random-lengths", test_random_lengths);
    g_test_add_func("/clustercockpit/damage", test_damage);
    return run_with_scratch_folder();
}
