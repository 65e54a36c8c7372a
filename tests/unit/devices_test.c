/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Verdicts and figures that depend on GPUs, file servers and energy counters. */
#include "tests/unit/job_builder.h"

#define GPU(record, index, metric, ...) PUT(record, metric, COUNTER, GPU, index, __VA_ARGS__)
#define NODE(record, metric, ...) PUT(record, metric, OS, NODE, 0, __VA_ARGS__)

/* One thread spins on an A100, and seven cores are unused. */
static Record *add_gpu_step(Job *job, double utilization, double dram, double fp64)
{
    Record *record = add_busy_step(job, "0-7", 1);
    record_set_fact(record, FACT_NODE_GPU_MODEL, "NVIDIA A100-SXM4-40GB");
    COUNTED(record, FLOP_RATE, 1e3);
    COUNTED(record, MEMORY_BANDWIDTH, 1e6);
    GPU(record, 0, GPU_UTILIZATION, utilization);
    GPU(record, 0, GPU_MEMORY_PEAK_SHARE, dram);
    GPU(record, 0, GPU_BANDWIDTH, dram * 1555e9);
    GPU(record, 0, GPU_FP64_ACTIVE, fp64);
    return record;
}

JOB_TEST(bandwidth_has_two_denominators)
{
    add_gpu_step(job, 1, 0.715, 0.1);
    const Part *whole = summarize(job);
    assert_verdict(whole, "gpu-memory-bandwidth");
    g_assert_cmpuint(whole->findings->len, ==, 1);
    assert_figure(whole, GPU_MEMORY_PEAK_SHARE, 0.715);
    assert_figure(whole, GPU_MEMORY_ROOF_SHARE, 0.8114);
    assert_figure(whole, MEMORY_BANDWIDTH, 1e6);
}

JOB_TEST(compute_and_underuse)
{
    add_gpu_step(job, 0.95, 0.2, 0.8);
    assert_verdict(summarize(job), "gpu-compute");
    GPU(add_gpu_step(job, 1, 0.2, 0.1), 0, GPU_OCCUPANCY, 0.1);
    g_assert_nonnull(strstr(part_verdict(summarize(job))->evidence, "Occupancy is 10%"));
    add_gpu_step(job, 0.3, 0.27, 0);
    assert_verdict(summarize(job), "gpu-underused");
    g_assert_null(finding_of(job->summary->whole, "serial"));
}

JOB_TEST(integer_work_is_computing)
{
    GPU(add_gpu_step(job, 1, 0, 0), 0, GPU_INTEGER_ACTIVE, 0.99);
    assert_verdict(summarize(job), "gpu-compute");
    g_assert_nonnull(strstr(part_verdict(job->summary->whole)->advice, "indices"));
}

JOB_TEST(tensor_work_has_no_flop_rate)
{
    for (int mostly_tensor = 0; mostly_tensor <= 1; mostly_tensor++) {
        Record *record = add_gpu_step(job, 1, 0.2, 0.3);
        GPU(record, 0, GPU_FP32_ACTIVE, 0.1);
        GPU(record, 0, GPU_FLOP_RATE, 5e12);
        GPU(record, 0, GPU_TENSOR_ACTIVE, mostly_tensor ? 0.6 : 0.2);
        const Part *whole = summarize(job);
        g_assert_cmpint(!!isnan(part_value(whole, METRIC_GPU_FLOP_RATE)), ==, mostly_tensor);
        g_assert_cmpint(!!isnan(part_value(whole, METRIC_GPU_INTENSITY)), ==, mostly_tensor);
    }
}

JOB_TEST(busy_gpus_of_which_no_more_is_known_get_no_verdict)
{
    add_gpu_step(job, 0.97, NAN, NAN);
    assert_verdict(summarize(job), "unclassified");
    record_set_number(add_busy_step(job, "0-7", 0), FACT_STEP_GPUS, 2);
    assert_verdict(summarize(job), "unclassified");
    g_assert_cmpint(job->summary->whole->gpus, ==, 2);
}

JOB_TEST(an_idle_device_is_named)
{
    Record *record = add_gpu_step(job, 1, 0.85, 0);
    GPU(record, 1, GPU_UTILIZATION, 0);
    GPU(record, 1, GPU_MEMORY_PEAK_SHARE, 0);
    GPU(record, 1, GPU_BANDWIDTH, 0);
    const Part *whole = summarize(job);
    assert_verdict(whole, "gpu-idle");
    g_assert_nonnull(strstr(part_verdict(whole)->evidence, "gpu 1 on n1"));
    g_assert_cmpstr(part_verdict(whole)->paste, ==, "--gpus-per-node=1");
    assert_near(finding_of(whole, "gpu-memory-bandwidth")->weight, 0.5);

    add_gpu_step(job, 0, 0, 0);
    assert_verdict(summarize(job), "gpu-idle");
}

JOB_TEST(input_that_starves_the_gpu_is_the_verdict)
{
    Record *record = add_step(job, "0", "n1", "0-7", 0, 1000);
    OS(record, CPU_BUSY, 0.2);
    OS(record, IO_WAIT, 3);
    GPU(record, 0, GPU_UTILIZATION, 0.2);
    assert_verdict(summarize(job), "io-bound");
}

JOB_TEST(overlapping_steps_count_devices_and_energy_once)
{
    for (int step = 0; step < 2; step++) {
        Record *record = add_step(job, step ? "0" : "batch", "n1", "0-7", 0, 1000);
        GPU(record, 0, POWER_GPU, 300);
        NODE(record, POWER_PACKAGE, 200);
        if (step)
            PUT(record, POWER_PACKAGE, COUNTER, SOCKET, 0, 200);
    }
    const Part *whole = summarize(job);
    g_assert_cmpint(whole->gpus, ==, 1);
    assert_figure(whole, ENERGY, 500e3);
    g_assert_cmpstr(whole->figures[METRIC_ENERGY].note, ==, "of the processors and GPUs only");
}

static const Finding *wait_for_servers(Job *job, double bytes, double metadata)
{
    Record *record = add_step(job, "0", "n1", "0-7", 0, 1000);
    record_set_number(record, FACT_STEP_TASKS, 8);
    OS(record, CPU_BUSY, 0.5);
    NODE(record, FS_READ, bytes);
    NODE(record, FS_METADATA, metadata);
    return part_verdict(summarize(job));
}

JOB_TEST(waiting_for_a_file_server_is_not_idle)
{
    g_assert_nonnull(strstr(wait_for_servers(job, 2e9, 10)->advice, "bandwidth"));
    assert_verdict(job->summary->whole, "io-bound");
    g_assert_nonnull(strstr(wait_for_servers(job, 1e6, 5000)->advice, "storm"));
    assert_verdict(job->summary->whole, "io-bound");
    g_assert_cmpstr(wait_for_servers(job, 1e5, 2)->pattern->name, ==, "idle");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_JOB_TEST("devices", bandwidth_has_two_denominators);
    ADD_JOB_TEST("devices", compute_and_underuse);
    ADD_JOB_TEST("devices", integer_work_is_computing);
    ADD_JOB_TEST("devices", tensor_work_has_no_flop_rate);
    ADD_JOB_TEST("devices", busy_gpus_of_which_no_more_is_known_get_no_verdict);
    ADD_JOB_TEST("devices", an_idle_device_is_named);
    ADD_JOB_TEST("devices", input_that_starves_the_gpu_is_the_verdict);
    ADD_JOB_TEST("devices", overlapping_steps_count_devices_and_energy_once);
    ADD_JOB_TEST("devices", waiting_for_a_file_server_is_not_idle);
    return g_test_run();
}
