/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/unit/imported.h"

#define ROW(id, kernel, metric, unit, value)                                                       \
    "\"" id "\",\"" kernel "\",\"8.0\",\"" metric "\",\"" unit "\",\"" value "\"\n"

/* clang-format off */
static const char BY_ROWS[] =
    "==PROF== Connected to process 7\n"
    "\"ID\",\"Kernel Name\",\"CC\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"
    ROW("0", "f(int, int)", "gpu__time_duration.sum", "usecond", "1,000.00")
    ROW("0", "f(int, int)", "dram__bytes.sum", "Mbyte", "500.00")
    ROW("0", "f(int, int)", "sm__sass_thread_inst_executed_op_dfma_pred_on.sum", "inst", "1,000,000")
    ROW("0", "f(int, int)", "Achieved Occupancy", "%", "20.00")
    ROW("0", "f(int, int)", "Avg. Active Threads Per Warp", "", "8.00")
    ROW("0", "f(int, int)", "Function Cache Configuration", "", "CachePreferNone")
    ROW("1", "f(int, int)", "sm__cycles_elapsed.avg", "cycle", "3,000,000.00")
    ROW("1", "f(int, int)", "sm__cycles_elapsed.avg.per_second", "cycle/nsecond", "1.00")
    ROW("1", "f(int, int)", "dram__bytes.sum", "Gbyte", "3.50")
    ROW("1", "f(int, int)", "sm__sass_thread_inst_executed_op_fadd_pred_on.sum", "inst", "6,000,000")
    ROW("1", "f(int, int)", "Achieved Occupancy", "%", "60.00")
    ROW("2", "cut_short", "gpu__time_duration.sum", "usecond", "n/a")
    ROW("2", "cut_short", "dram__bytes.sum", "byte", "0");
/* clang-format on */

static void assert_sample(const char *text)
{
    g_autoptr(GPtrArray) records = import_job(scratch_file("profile.csv", text));
    const Record *record = records->pdata[0];
    assert_near(record_duration(record), 4e-3);
    assert_near(region_value(record, "f(int, int)", METRIC_REGION_CALLS), 2);
    assert_near(region_value(record, "f(int, int)", METRIC_GPU_BANDWIDTH), 1e12);
    assert_near(region_value(record, "f(int, int)", METRIC_GPU_FLOP_RATE), 2e9);
    assert_near(region_value(record, "f(int, int)", METRIC_GPU_FLOP_RATE_SP), 1.5e9);
    assert_near(region_value(record, "f(int, int)", METRIC_GPU_OCCUPANCY), 0.5);
    assert_near(region_value(record, "f(int, int)", METRIC_GPU_WARP_EFFICIENCY), 0.25);
    g_assert_true(isnan(region_value(record, "cut_short", METRIC_REGION_TIME)));
    g_assert_cmpstr(record_fact(record, FACT_NODE_TYPE), ==, "a100");
}

static void test_units_change_from_row_to_row(void)
{
    assert_sample(BY_ROWS);
    assert_sample(replaced(replaced(BY_ROWS, "\",\"", "\";\""), "\n", "\r\n\r\n"));
}

static void test_details_page(void)
{
    /* clang-format off */
    assert_sample(replaced(BY_ROWS, ROW("0", "f(int, int)", "dram__bytes.sum", "Mbyte", "500.00"),
                           ROW("0", "f(int, int)", "Memory Throughput", "Gbyte/s", "500.00")
                           ROW("0", "f(int, int)", "Memory Throughput", "%", "71.00")
                           ROW("0", "f(int, int)", "DRAM Throughput", "%", "no data")));
    /* clang-format on */
}

static void test_decimal_comma(void)
{
    const char *text = replaced(replaced(BY_ROWS, ",000", "#000"), "3.50", "3,50");
    assert_sample(replaced(replaced(text, ".00", ",00"), "#", "."));
}

static void test_two_runs_in_a_file(void)
{
    g_autofree char *text = g_strconcat(BY_ROWS, BY_ROWS, NULL);
    g_autoptr(GPtrArray) records = import_job(scratch_file("twice.csv", text));
    assert_near(region_value(records->pdata[0], "f(int, int)", METRIC_REGION_CALLS), 4);
}

static void test_raw_page(void)
{
    g_autoptr(GPtrArray) records = import_job(
        scratch_file("raw.csv", "ID,Kernel Name,dram__bytes_read.sum,dram__bytes_write.sum,"
                                "gpu__time_duration.sum,device__attribute_display_name\n"
                                ",,Kbyte,byte,ms,\n0,g,3,\"1,000\",2,A100\n"));
    assert_near(region_value(records->pdata[0], "g", METRIC_GPU_BANDWIDTH), 2e6);
    g_assert_true(isnan(region_value(records->pdata[0], "g", METRIC_GPU_FLOP_RATE)));
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"Mbyte", "furlong", "*line 4: dram__bytes.sum has the unknown unit*"},
        {"Mbyte", "mbyte", "*line 4:*unknown unit*"},
        {"3.50", "3,5", "*line 11:*no count"},
        {"500.00", "-500.00", "*line 4:*no count"},
        {"Metric Unit", "Other", "*\"Metric Unit\" is missing"},
        {"\"0\"\n", "\"1", "*ends in the middle*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(scratch_file("bad.csv", replaced(BY_ROWS, cases[i][0], cases[i][1])),
                       cases[i][2]);
    survive_mutations("mutated.csv", BY_ROWS, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ncu/units-change-from-row-to-row", test_units_change_from_row_to_row);
    g_test_add_func("/ncu/details-page", test_details_page);
    g_test_add_func("/ncu/decimal-comma", test_decimal_comma);
    g_test_add_func("/ncu/two-runs-in-a-file", test_two_runs_in_a_file);
    g_test_add_func("/ncu/raw-page", test_raw_page);
    g_test_add_func("/ncu/refusals", test_refusals);
    return run_with_scratch_folder();
}
