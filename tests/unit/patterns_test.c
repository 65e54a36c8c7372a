/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Each rule on figures that show its pattern, and on a near miss. */
#include "tests/unit/job_builder.h"

static Record *add_counted_step(Job *job, double flops, double bandwidth, double ipc)
{
    Record *record = add_busy_step(job, "0-7", CORES);
    COUNTED(record, FLOP_RATE, flops);
    COUNTED(record, MEMORY_BANDWIDTH, bandwidth);
    COUNTED(record, CYCLES, 20e9);
    COUNTED(record, INSTRUCTIONS, 20e9 * ipc);
    return record;
}

/* Two tasks that keep their cores busy, and do useful work for these shares of the time. */
static Record *add_spinning_step(Job *job, double first, double second)
{
    Record *record = add_busy_step(job, "0-1", 2);
    SAMPLED(record, TIME_SAMPLED, 2);
    SAMPLED(record, TIME_USEFUL, first + second);
    SAMPLED(record, TIME_WAITING, 2 - first - second);
    SAMPLED(record, TIME_MPI, 2 - first - second);
    PUT(record, TIME_USEFUL, SAMPLED, THREAD, 0, first);
    PUT(record, TIME_USEFUL, SAMPLED, THREAD, 1, second);
    return record;
}

JOB_TEST(memory_bandwidth)
{
    COUNTED(add_counted_step(job, 20e9, 190e9, 0.5), FLOP_RATE_SCALAR, 20e9);
    const Part *whole = summarize(job);
    assert_verdict(whole, "memory-bandwidth");
    g_assert_cmpuint(whole->findings->len, ==, 1);
    g_assert_cmpint(part_verdict(whole)->confidence, ==, CONFIDENCE_HIGH);
    g_assert_cmpstr(part_verdict(whole)->paste, ==, "--ntasks-per-socket=2");

    add_counted_step(job, 20e9, 130e9, 1);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(few_cores_at_the_roof_are_not_idle)
{
    Record *record = add_busy_step(job, "0-3", 2);
    COUNTED(record, MEMORY_BANDWIDTH, 96e9);
    assert_verdict(summarize(job), "memory-bandwidth");
}

JOB_TEST(compute_bound)
{
    add_counted_step(job, 340e9, 10e9, 3);
    assert_verdict(summarize(job), "compute-bound");

    COUNTED(add_counted_step(job, 340e9, 10e9, 3), FLOP_RATE_SP, 340e9);
    assert_verdict(summarize(job), "core-bound");
}

/* All of its time is in rated loops with vectors of 128 or 512 bits, or with none. */
static Record *add_vector_step(Job *job, int bits, double flops, double bandwidth)
{
    Record *record = add_busy_step(job, "0-7", CORES);
    SAMPLED(record, TIME_SAMPLED, CORES);
    SAMPLED(record, TIME_USEFUL, CORES);
    SAMPLED(record, TIME_RATED, CORES);
    SAMPLED(record, TIME_DIVIDE, 0);
    SAMPLED(record, TIME_VECTOR_128, bits == 128 ? CORES : 0);
    SAMPLED(record, TIME_VECTOR_256, 0);
    SAMPLED(record, TIME_VECTOR_512, bits == 512 ? CORES : 0);
    SAMPLED(record, FLOP_RATE, flops);
    SAMPLED(record, MEMORY_BANDWIDTH, bandwidth);
    return record;
}

JOB_TEST(dense_loops_are_judged_by_their_width)
{
    SAMPLED(add_vector_step(job, 128, 40e9, 0), TIME_DENSE, CORES);
    const Part *whole = summarize(job);
    assert_verdict(whole, "compute-bound");
    assert_near(part_verdict(whole)->speedup, 4);

    SAMPLED(add_vector_step(job, 512, 40e9, 0), TIME_DENSE, CORES);
    assert_verdict(summarize(job), "core-bound");

    SAMPLED(add_vector_step(job, 512, 300e9, 0), TIME_DENSE, CORES);
    g_assert_true(isnan(part_verdict(summarize(job))->speedup));
}

JOB_TEST(vector_streams_need_less_of_the_roof)
{
    SAMPLED(add_vector_step(job, 512, 15e9, 60e9), TIME_STREAM, CORES);
    const Part *whole = summarize(job);
    assert_verdict(whole, "memory-bandwidth");
    g_assert_cmpint(part_verdict(whole)->confidence, ==, CONFIDENCE_LOW);

    SAMPLED(add_vector_step(job, 0, 15e9, 60e9), TIME_STREAM, CORES);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(cache_bandwidth)
{
    COUNTED(add_counted_step(job, 40e9, 1e9, 2), L2_BANDWIDTH, 600e9);
    assert_verdict(summarize(job), "cache-bandwidth");

    COUNTED(add_counted_step(job, 40e9, 1e9, 2), L2_BANDWIDTH, 300e9);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(scalar_code)
{
    COUNTED(add_counted_step(job, 10e9, 50e9, 2), FLOP_RATE_SCALAR, 9.5e9);
    const Part *whole = summarize(job);
    assert_verdict(whole, "scalar-code");
    assert_near(part_verdict(whole)->speedup, 4);

    COUNTED(add_counted_step(job, 1e6, 50e9, 2), FLOP_RATE_SCALAR, 1e6);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(memory_latency)
{
    add_counted_step(job, 0, 6e9, 0.05);
    assert_verdict(summarize(job), "memory-latency");

    add_counted_step(job, 0, 1e6, 0.05);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(expensive_instructions)
{
    COUNTED(add_counted_step(job, 4e9, 1e9, 0.6), DIVIDE_CYCLES, 18e9);
    assert_verdict(summarize(job), "expensive-instructions");

    COUNTED(add_counted_step(job, 4e9, 1e9, 0.6), DIVIDE_CYCLES, 4e9);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(branch_misprediction)
{
    COUNTED(add_counted_step(job, 0, 1e9, 0.9), BRANCH_MISSES, 0.6e9);
    assert_verdict(summarize(job), "branch-misprediction");

    COUNTED(add_counted_step(job, 0, 1e9, 0.9), BRANCH_MISSES, 0.1e9);
    assert_verdict(summarize(job), "core-bound");
}

JOB_TEST(numa_placement)
{
    OS(add_counted_step(job, 10e9, 100e9, 0.8), MEMORY_REMOTE, 0.5);
    assert_verdict(summarize(job), "numa-placement");

    OS(add_counted_step(job, 300e9, 2e9, 3), MEMORY_REMOTE, 0.5);
    g_assert_null(finding_of(summarize(job), "numa-placement"));
}

JOB_TEST(imbalance_behind_busy_waiting)
{
    add_spinning_step(job, 1, 0.2);
    const Part *whole = summarize(job);
    assert_verdict(whole, "load-imbalance");
    assert_figure(whole, LOAD_BALANCE, 0.6);
    assert_figure(whole, COMMUNICATION_EFFICIENCY, 1);
    g_assert_null(finding_of(whole, "synchronization"));

    add_spinning_step(job, 0.5, 0.5);
    whole = summarize(job);
    assert_verdict(whole, "synchronization");
    g_assert_null(finding_of(whole, "load-imbalance"));

    add_spinning_step(job, 0.95, 0.85);
    assert_verdict(summarize(job), "unclassified");
}

JOB_TEST(even_cpu_time_proves_no_balance)
{
    Record *record = add_busy_step(job, "0-1", 2);
    PUT(record, CPU_BUSY, OS, TASK, 0, 1);
    PUT(record, CPU_BUSY, OS, TASK, 1, 1);
    g_assert_true(isnan(part_value(summarize(job), METRIC_LOAD_BALANCE)));
}

JOB_TEST(a_task_that_ends_early_is_an_imbalance)
{
    Record *record = add_step(job, "0", "n1", "0-1", 0, 1000);
    record_set_number(record, FACT_STEP_TASKS, 2);
    PUT(record, CPU_BUSY, OS, TASK, 0, 1);
    PUT(record, CPU_BUSY, OS, TASK, 1, 1, NAN, NAN, NAN);
    const Part *whole = summarize(job);
    assert_verdict(whole, "load-imbalance");
    assert_near(part_verdict(whole)->weight, 0.375);
}

JOB_TEST(serial_and_idle)
{
    add_busy_step(job, "0-7", 1);
    const Part *whole = summarize(job);
    assert_verdict(whole, "serial");
    assert_near(part_verdict(whole)->core_hours, 7000.0 / 3600);

    record_set_number(add_busy_step(job, "0-7", 3), FACT_STEP_TASKS, 1);
    whole = summarize(job);
    assert_verdict(whole, "idle");
    g_assert_cmpstr(part_verdict(whole)->paste, ==, "--ntasks=1 --cpus-per-task=3");

    add_busy_step(job, "0-7", 7);
    assert_verdict(summarize(job), "unclassified");
}

JOB_TEST(cores_that_nobody_reserved_are_no_loss)
{
    Record *record = add_busy_step(job, "0-7", 1);
    record_set_fact(record, FACT_JOB_ORIGIN, "run");
    COUNTED(record, FLOP_RATE, 45e9);
    const Part *whole = summarize(job);
    assert_verdict(whole, "compute-bound");
    g_assert_nonnull(finding_of(whole, "serial"));
}

JOB_TEST(crowded_threads)
{
    OS(add_busy_step(job, "0-1", 2), RUNQUEUE_WAIT, 6);
    assert_verdict(summarize(job), "oversubscription");

    Record *record = add_busy_step(job, "0-1", 1);
    OS(record, RUNQUEUE_WAIT, 1);
    PUT(record, CPU_BUSY, OS, CPU, 0, 1);
    assert_verdict(summarize(job), "bad-affinity");

    OS(add_busy_step(job, "0-1", 2), RUNQUEUE_WAIT, 0.2);
    assert_verdict(summarize(job), "unclassified");
}

JOB_TEST(a_hang_is_not_averaged_away)
{
    Record *record = add_step(job, "0", "n1", "0-7", 0, 36000);
    OS(record, CPU_BUSY, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    COUNTED(record, FLOP_RATE, 350e9, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    const Part *whole = summarize(job);
    assert_verdict(whole, "stall");
    assert_near(part_verdict(whole)->core_hours, 72);
    g_assert_nonnull(finding_of(whole, "compute-bound"));
    g_assert_cmpuint(job->summary->phases->len, ==, 2);
    assert_near(((Part *)job->summary->phases->pdata[1])->start, 3600);

    OS(add_step(job, "0", "n1", "0-7", 0, 1000), CPU_BUSY, 0, 0, 0, 8);
    assert_verdict(summarize(job), "idle");
}

JOB_TEST(io_bound)
{
    Record *record = add_busy_step(job, "0-7", 0);
    OS(record, IO_WAIT, 7);
    OS(record, IO_WRITE, 1e6);
    OS(record, IO_OPERATIONS, 1e4);
    const Part *whole = summarize(job);
    assert_verdict(whole, "io-bound");
    g_assert_nonnull(strstr(part_verdict(whole)->advice, "small operations"));

    OS(add_busy_step(job, "0-7", 7), IO_WAIT, 1);
    g_assert_null(finding_of(summarize(job), "io-bound"));
}

JOB_TEST(requests)
{
    for (int generous = 0; generous <= 1; generous++) {
        Record *record = add_counted_step(job, 340e9, 10e9, 3);
        OS(record, MEMORY_USED, 4e9);
        record_set_fact(record, FACT_JOB_MEMORY_REQUESTED, "1");
        record_set_number(record, FACT_JOB_MEMORY, generous ? 64e9 : 8e9);
        record_set_number(record, FACT_JOB_TIME_LIMIT, generous ? 86400 : 3600);
        const Part *whole = summarize(job);
        assert_verdict(whole, "compute-bound");
        g_assert_cmpuint(whole->findings->len, ==, generous ? 3 : 1);
    }
    g_assert_cmpstr(finding_of(job->summary->whole, "memory-overrequest")->paste, ==,
                    "--mem=4800M");
    g_assert_cmpstr(finding_of(job->summary->whole, "time-overrequest")->paste, ==,
                    "--time=0:30:00");
}

JOB_TEST(memory_growth)
{
    OS(add_busy_step(job, "0-7", 8), MEMORY_USED, 1e9, 2e9, 3e9, 4e9, 5e9, 6e9);
    g_assert_nonnull(finding_of(summarize(job), "memory-growth"));

    OS(add_busy_step(job, "0-7", 8), MEMORY_USED, 1e9, 1e9, 1e9, 6e9, 6e9, 6e9);
    g_assert_null(finding_of(summarize(job), "memory-growth"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_JOB_TEST("patterns", memory_bandwidth);
    ADD_JOB_TEST("patterns", few_cores_at_the_roof_are_not_idle);
    ADD_JOB_TEST("patterns", compute_bound);
    ADD_JOB_TEST("patterns", dense_loops_are_judged_by_their_width);
    ADD_JOB_TEST("patterns", vector_streams_need_less_of_the_roof);
    ADD_JOB_TEST("patterns", cache_bandwidth);
    ADD_JOB_TEST("patterns", scalar_code);
    ADD_JOB_TEST("patterns", memory_latency);
    ADD_JOB_TEST("patterns", expensive_instructions);
    ADD_JOB_TEST("patterns", branch_misprediction);
    ADD_JOB_TEST("patterns", numa_placement);
    ADD_JOB_TEST("patterns", imbalance_behind_busy_waiting);
    ADD_JOB_TEST("patterns", even_cpu_time_proves_no_balance);
    ADD_JOB_TEST("patterns", a_task_that_ends_early_is_an_imbalance);
    ADD_JOB_TEST("patterns", serial_and_idle);
    ADD_JOB_TEST("patterns", cores_that_nobody_reserved_are_no_loss);
    ADD_JOB_TEST("patterns", crowded_threads);
    ADD_JOB_TEST("patterns", a_hang_is_not_averaged_away);
    ADD_JOB_TEST("patterns", io_bound);
    ADD_JOB_TEST("patterns", requests);
    ADD_JOB_TEST("patterns", memory_growth);
    return g_test_run();
}
