/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The job's figures. Several cases are ones that users have reported of other job monitors. */
#include "tests/unit/job_builder.h"

JOB_TEST(steps_inside_a_batch_script_count_once)
{
    Record *batch = add_step(job, "batch", "n1", "0-7", 0, 100);
    OS(batch, CPU_BUSY, 0);
    COUNTED(batch, FLOP_RATE, 80e9);
    PUT(batch, POWER_PACKAGE, COUNTER, SOCKET, 0, 200);
    for (int s = 0; s < 2; s++) {
        Record *step = add_step(job, s ? "1" : "0", "n1", s ? "4-7" : "0-3", 0, 100);
        OS(step, CPU_BUSY, 4);
        COUNTED(step, FLOP_RATE, 40e9);
        PUT(step, POWER_PACKAGE, COUNTER, SOCKET, 0, 200);
    }
    const Part *whole = summarize(job);
    assert_figure(whole, CPU_UTILIZATION, 1);
    assert_figure(whole, FLOP_RATE, 80e9);
    assert_figure(whole, ENERGY, 20e3);
    g_assert_cmpint(whole->cores, ==, 8);
    assert_figure((Part *)job->summary->steps->pdata[1], FLOP_RATE, 40e9);
}

/* Whatever steps there are, each flop and each CPU second counts exactly once. */
JOB_TEST(random_steps_conserve_work)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 50; round++) {
        double cpu_seconds = 0, end = 0;
        for (int lane = 0; lane < 2; lane++) {
            for (double start = 0; start < 500;) {
                const double seconds = g_rand_double_range(random, 0.1, 200);
                const double busy = g_rand_double_range(random, 0, 4);
                for (int overlapping = g_rand_int_range(random, 0, 2); overlapping >= 0;
                     overlapping--) {
                    g_autofree char *id = g_strdup_printf("%u", job->records->len);
                    Record *step = add_step(job, id, "n1", lane ? "4-7" : "0-3", start, seconds);
                    OS(step, CPU_BUSY, overlapping ? 0 : busy);
                    COUNTED(step, FLOP_RATE, busy * 1e9);
                }
                cpu_seconds += busy * seconds;
                end = MAX(end, start + seconds);
                start += seconds + g_rand_double_range(random, 0, 20);
            }
        }
        const Part *whole = summarize(job);
        assert_near(whole->elapsed, end);
        assert_figure(whole, CPU_BUSY, cpu_seconds / end);
        assert_figure(whole, FLOP_RATE, cpu_seconds / end * 1e9);
    }
}

JOB_TEST(memory_adds_up_only_side_by_side)
{
    OS(add_step(job, "0", "n1", "0-7", 0, 100), MEMORY_USED, 1e9, 3e9);
    OS(add_step(job, "1", "n1", "0-7", 100, 100), MEMORY_USED, 2e9);
    OS(add_step(job, "1", "n2", "0-7", 100, 100), MEMORY_USED, 2e9);
    const Part *whole = summarize(job);
    assert_figure(whole, MEMORY_NODE_PEAK, 3e9);
    assert_figure(whole, MEMORY_PEAK, 4e9);
}

JOB_TEST(a_gap_is_no_zero)
{
    Record *record = add_busy_step(job, "0-7", 8);
    COUNTED(record, MEMORY_BANDWIDTH, 190e9, NAN, 190e9, INFINITY);
    record_set_number(record, FACT_DROPPED "counters", 50);
    const Part *whole = summarize(job);
    assert_figure(whole, MEMORY_BANDWIDTH, 190e9);
    g_assert_nonnull(strstr(whole->figures[METRIC_MEMORY_BANDWIDTH].note, "50%"));
    g_assert_true(has_note(job, "left out: 50"));
    assert_verdict(whole, "memory-bandwidth");
    const Timeline *timeline = &g_array_index(job->summary->timelines, Timeline, 1);
    g_assert_cmpint(timeline->metric, ==, METRIC_MEMORY_BANDWIDTH);
    g_assert_true(isnan(timeline->values[30]));
}

JOB_TEST(idle_cores_have_no_ipc)
{
    Record *record = add_busy_step(job, "0-7", 0);
    COUNTED(record, INSTRUCTIONS, 0);
    COUNTED(record, CYCLES, 0);
    assert_missing(summarize(job), IPC, MISSING_NOT_MEASURED);
}

JOB_TEST(three_times_the_ceiling_is_suspect)
{
    COUNTED(add_busy_step(job, "0-7", 8), MEMORY_BANDWIDTH, 600e9);
    const Part *whole = summarize(job);
    assert_missing(whole, MEMORY_BANDWIDTH, MISSING_IMPLAUSIBLE);
    assert_verdict(whole, "unclassified");
}

JOB_TEST(a_node_without_a_metric_loses_nothing_else)
{
    COUNTED(add_busy_step(job, "0-7", 8), MEMORY_BANDWIDTH, 190e9);
    OS(add_step(job, "0", "n2", "0-7", 0, 1000), CPU_BUSY, 8);
    const Part *whole = summarize(job);
    assert_figure(whole, CPU_UTILIZATION, 1);
    assert_figure(whole, MEMORY_ROOF_SHARE, 0.95);
    g_assert_true(has_note(job, "memory_bandwidth was not measured on n2"));
}

JOB_TEST(a_shared_socket_gives_no_sure_verdict)
{
    record_set_missing(add_busy_step(job, "0-1", 2), METRIC_MEMORY_BANDWIDTH, MISSING_SHARED);
    assert_missing(summarize(job), MEMORY_BANDWIDTH, MISSING_SHARED);

    COUNTED(add_busy_step(job, "0-1", 2), MISS_BANDWIDTH, 95e9);
    const Part *whole = summarize(job);
    g_assert_nonnull(strstr(whole->figures[METRIC_MEMORY_BANDWIDTH].note, "cache misses"));
    assert_verdict(whole, "memory-bandwidth");
    g_assert_cmpint(part_verdict(whole)->confidence, ==, CONFIDENCE_MEDIUM);
}

JOB_TEST(ceilings_have_the_scope_of_the_job)
{
    COUNTED(add_busy_step(job, "0-1", 2), MEMORY_BANDWIDTH, 95e9);
    assert_near(summarize(job)->ceilings[CEILING_MEMORY], 97e9);
    assert_verdict(job->summary->whole, "memory-bandwidth");

    add_busy_step(job, "0,4", 2);
    assert_near(summarize(job)->ceilings[CEILING_MEMORY], 80e9);

    record_set_number(add_busy_step(job, "0-7", 8), FACT_COUNTED_CHANNELS, 6);
    assert_near(summarize(job)->ceilings[CEILING_MEMORY], 150e9);
}

JOB_TEST(one_thread_uses_a_whole_core)
{
    add_busy_step(job, "0,8", 1);
    const Part *whole = summarize(job);
    g_assert_cmpint(whole->cores, ==, 1);
    assert_figure(whole, CPU_UTILIZATION, 1);
    assert_near(whole->ceilings[CEILING_FLOPS_DP], 50e9);

    Record *record = add_busy_step(job, "0-1,8-9", 2);
    PUT(record, CPU_BUSY, OS, CPU, 0, 1);
    PUT(record, CPU_BUSY, OS, CPU, 8, 1);
    assert_figure(summarize(job), CPU_UTILIZATION, 0.5);
}

JOB_TEST(many_nodes_are_judged_against_all_their_cores)
{
    for (int n = 0; n < 125; n++) {
        g_autofree char *node = g_strdup_printf("n%d", n);
        Record *record = add_step(job, "0", node, "0-7", 0, 1000);
        OS(record, CPU_BUSY, 7.76);
        COUNTED(record, MEMORY_BANDWIDTH, 190e9);
    }
    const Part *whole = summarize(job);
    g_assert_cmpint(whole->cores, ==, 1000);
    assert_figure(whole, CPU_UTILIZATION, 0.97);
    assert_figure(whole, MEMORY_ROOF_SHARE, 0.95);
}

JOB_TEST(unmeasured_nodes_are_not_idle)
{
    record_set_number(add_busy_step(job, "0-7", 8), FACT_JOB_NODES, 20);
    const Part *whole = summarize(job);
    g_assert_cmpint(whole->nodes, ==, 20);
    g_assert_cmpint(whole->cores, ==, 160);
    assert_figure(whole, CPU_UTILIZATION, 1);
    g_assert_true(has_note(job, "1 of the 20 nodes"));
}

JOB_TEST(time_after_a_dead_collector_is_not_idle)
{
    OS(add_step(job, "batch", "n1", "0-7", 0, 1000), CPU_BUSY, 0);
    Record *step = add_step(job, "0", "n1", "0-7", 0, 300);
    OS(step, CPU_BUSY, 8);
    record_set_fact(step, FACT_STEP_COMPLETE, "0");
    const Part *whole = summarize(job);
    g_assert_cmpfloat(part_value(whole, METRIC_CPU_UTILIZATION), >, 0.99);
    assert_verdict(whole, "unclassified");
    g_assert_true(has_note(job, "step 0 on n1"));
}

JOB_TEST(every_attempt_is_charged)
{
    OS(add_step(job, "batch", "n1", "0-7", 0, 3600), CPU_BUSY, 8);
    Record *second = add_step(job, "batch", "n1", "0-7", 9000, 1800);
    record_set_fact(second, FACT_JOB_RESTART, "1");
    assert_near(summarize(job)->elapsed, 1800);
    assert_near(job->summary->core_hours, 12);
    g_assert_true(has_note(job, "requeued"));
}

JOB_TEST(a_reused_id_is_another_job)
{
    add_step(job, "batch", "n1", "0-7", 0, 3600);
    add_step(job, "batch", "n2", "0-7", 1e7, 1800);
    assert_near(summarize(job)->elapsed, 1800);
    assert_near(job->summary->core_hours, 4);
    g_assert_true(has_note(job, "Another job had this id"));
}

JOB_TEST(a_wrong_clock_does_not_stretch_the_job)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        OS(add_step(job, "batch", "n1", "0-7", 0, 1000), CPU_BUSY, 0);
        OS(add_step(job, "0", "n1", "0-7", 0, 1000), CPU_BUSY, 8);
        OS(add_step(job, "0", "n2", "0-7", sign * 13 * 3600, 1000), CPU_BUSY, 8);
        const Part *whole = summarize(job);
        assert_near(whole->elapsed, 1000);
        assert_figure(whole, CPU_UTILIZATION, 1);
    }
}

JOB_TEST(suspended_time_is_left_out)
{
    Record *record = add_step(job, "0", "n1", "0-7", 0, 1000);
    OS(record, CPU_BUSY, 8, 0, 0, 8);
    OS(record, SUSPENDED, 0, 1, 1, 0);
    OS(record, MEMORY_USED, 1e9);
    const Part *whole = summarize(job);
    assert_near(whole->elapsed, 500);
    assert_figure(whole, CPU_UTILIZATION, 1);
    assert_figure(whole, MEMORY_USED, 1e9);
    g_assert_null(finding_of(whole, "stall"));
}

JOB_TEST(an_empty_record_is_too_short)
{
    g_ptr_array_add(job->records, record_new());
    assert_verdict(summarize(job), "too-short");
    assert_missing(job->summary->whole, GPU_UTILIZATION, MISSING_NOT_MEASURED);
}

JOB_TEST(a_count_wins_over_an_estimate)
{
    for (int counted = 0; counted <= 1; counted++) {
        Record *record = add_busy_step(job, "0-7", 8);
        SAMPLED(record, TIME_USEFUL, 8);
        SAMPLED(record, TIME_RATED, 6.4);
        SAMPLED(record, FLOP_RATE, 8e9);
        if (counted)
            COUNTED(record, FLOP_RATE, 11e9);
        const Part *whole = summarize(job);
        assert_figure(whole, FLOP_RATE, counted ? 11e9 : 10e9);
        g_assert_cmpint(whole->figures[METRIC_FLOP_RATE].origin, ==,
                        counted ? ORIGIN_COUNTER : ORIGIN_SAMPLED);
    }
}

JOB_TEST(loops_without_flops_add_only_bytes)
{
    Record *record = add_busy_step(job, "0-7", 8);
    SAMPLED(record, TIME_USEFUL, 8);
    SAMPLED(record, TIME_RATED, 6.4);
    SAMPLED(record, TIME_NO_FLOPS, 1.6);
    SAMPLED(record, FLOP_RATE, 8e9);
    SAMPLED(record, MEMORY_BANDWIDTH, 8e9);
    const Part *whole = summarize(job);
    assert_figure(whole, FLOP_RATE, 8e9);
    assert_figure(whole, MEMORY_BANDWIDTH, 10e9);
}

JOB_TEST(a_small_share_gives_no_estimate)
{
    Record *record = add_busy_step(job, "0-7", 8);
    SAMPLED(record, TIME_USEFUL, 8);
    SAMPLED(record, TIME_RATED, 2);
    SAMPLED(record, FLOP_RATE, 8e9);
    assert_missing(summarize(job), FLOP_RATE, MISSING_LOW_COVERAGE);
}

JOB_TEST(the_slow_node_is_named)
{
    for (int n = 0; n < 4; n++) {
        g_autofree char *node = g_strdup_printf("n%d", n);
        Record *record = add_step(job, "0", node, "0-7", 0, 1000);
        COUNTED(record, FLOP_RATE, 10e9);
        SAMPLED(record, TIME_USEFUL, n == 2 ? 8 : 4);
    }
    summarize(job);
    g_assert_true(has_note(job, ": n2 (50%)."));
}

/* Records are users' files: no value in one may crash the analysis or yield an infinity. */
JOB_TEST(nonsense_does_no_harm)
{
    static const double values[] = {NAN, INFINITY, -1, 0, 1e-38, 0.5, 1, 8, 1e9, 3e38};
    static const char *const texts[] = {"",   "0-",    "7-1", "0-3", "99999999999",
                                        "-5", "1e308", "x",   "2"};
    static const char *const facts[] = {
        FACT_JOB_CPUS,       FACT_STEP_CPUS,     FACT_JOB_NODES,       FACT_STEP_TASKS,
        FACT_STEP_START,     FACT_JOB_RESTART,   FACT_JOB_CPU_COUNT,   FACT_JOB_MEMORY,
        FACT_JOB_TIME_LIMIT, FACT_STEP_COMPLETE, FACT_COUNTED_CHANNELS};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
#define ANY(array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]
    for (int round = 0; round < 150; round++) {
        for (int r = g_rand_int_range(random, 0, 3); r >= 0; r--) {
            Record *record = add_step(job, ANY(texts), ANY(texts), "0-7", r, r ? 1e8 : 50);
            record_set_fact(record, ANY(facts), ANY(texts));
            for (int c = 0; c < 150; c++) {
                const Column column = {g_rand_int_range(random, METRIC_FLOP_RATE, METRIC_COUNT),
                                       g_rand_int_range(random, 0, ORIGIN_COUNT),
                                       g_rand_int_range(random, 0, SCOPE_COUNT),
                                       g_rand_int_range(random, -1, 20), NULL};
                put_blocks(record, column, (double[]){ANY(values), ANY(values)}, 2);
            }
        }
        const Part *whole = summarize(job);
        g_assert_nonnull(part_verdict(whole)->evidence);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            g_assert_false(isinf(part_value(whole, metric)));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_JOB_TEST("figures", steps_inside_a_batch_script_count_once);
    ADD_JOB_TEST("figures", random_steps_conserve_work);
    ADD_JOB_TEST("figures", memory_adds_up_only_side_by_side);
    ADD_JOB_TEST("figures", a_gap_is_no_zero);
    ADD_JOB_TEST("figures", idle_cores_have_no_ipc);
    ADD_JOB_TEST("figures", three_times_the_ceiling_is_suspect);
    ADD_JOB_TEST("figures", a_node_without_a_metric_loses_nothing_else);
    ADD_JOB_TEST("figures", a_shared_socket_gives_no_sure_verdict);
    ADD_JOB_TEST("figures", ceilings_have_the_scope_of_the_job);
    ADD_JOB_TEST("figures", one_thread_uses_a_whole_core);
    ADD_JOB_TEST("figures", many_nodes_are_judged_against_all_their_cores);
    ADD_JOB_TEST("figures", unmeasured_nodes_are_not_idle);
    ADD_JOB_TEST("figures", time_after_a_dead_collector_is_not_idle);
    ADD_JOB_TEST("figures", every_attempt_is_charged);
    ADD_JOB_TEST("figures", a_reused_id_is_another_job);
    ADD_JOB_TEST("figures", a_wrong_clock_does_not_stretch_the_job);
    ADD_JOB_TEST("figures", suspended_time_is_left_out);
    ADD_JOB_TEST("figures", an_empty_record_is_too_short);
    ADD_JOB_TEST("figures", a_count_wins_over_an_estimate);
    ADD_JOB_TEST("figures", loops_without_flops_add_only_bytes);
    ADD_JOB_TEST("figures", a_small_share_gives_no_estimate);
    ADD_JOB_TEST("figures", the_slow_node_is_named);
    ADD_JOB_TEST("figures", nonsense_does_no_harm);
    return g_test_run();
}
