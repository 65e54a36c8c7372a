/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/input.h"
#include "tests/unit/imported.h"

#define RULE "--------------------------------------------------------------------------------\n"
#define BANNER                                                                                     \
    RULE "CPU name:\tIntel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz\n"                                   \
         "CPU type:\tIntel Icelake SP processor\nCPU clock:\t2.00 GHz\n" RULE

/* 10 s of 3 Gflop/s, two thirds of them in vectors, and 12.8 GB/s on one channel. */
static const char memory_run[] =
    BANNER "Group: 0 Thread 0 says hello | world\n" RULE "Group 1: MEM_DP\n"
           "+---+---+---+---+\n"
           "| Event | Counter | HWThread 4 | HWThread 5 |\n"
           "+---+---+---+---+\n"
           "| INSTR_RETIRED_ANY | FIXC0 | 30000000000 | 10000000000 |\n"
           "| CPU_CLK_UNHALTED_CORE | FIXC1 | 24000000000 | 12000000000 |\n"
           "| CPU_CLK_UNHALTED_REF | FIXC2 | 20000000000 | 10000000000 |\n"
           "| FP_ARITH_INST_RETIRED_SCALAR_DOUBLE | PMC0 | 4000000000 | 6000000000 |\n"
           "| FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE | PMC1 | 0 | 0 |\n"
           "| FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE | PMC2 | 0 | 0 |\n"
           "| FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE | PMC3 | 2.5e+09 | 0 |\n"
           "| CAS_COUNT_RD | MBOX0C0 | 1500000000 | - |\n"
           "| CAS_COUNT_WR | MBOX0C1 | 500000000 | - |\n"
           "| CAS_COUNT_RD | MBOX1C0 | nan | nan |\n"
           "| CAS_COUNT_WR | MBOX1C1 | nan | nan |\n"
           "+---+---+---+---+\n\n"
           "+---+---+---+\n"
           "| Metric | HWThread 4 | HWThread 5 |\n"
           "+---+---+---+\n"
           "| Runtime (RDTSC) [s] | 10.0000 | 10.0000 |\n"
           "| L3|MEM evict bandwidth [MBytes/s] | 1 | 2 |\n"
           "+---+---+---+\n";

/* The same program's traffic to L3, in a run of 11 s. */
static const char cache_run[] = "TABLE,Group 1 Raw,L3,4,\n"
                                "Event,Counter,HWThread 4,HWThread 5,\n"
                                "Runtime (RDTSC) [s],TSC,11,11,\n"
                                "INSTR_RETIRED_ANY,FIXC0,30000000000,10000000000,\n"
                                "L2_LINES_IN_ALL,PMC0,1100000000,1100000000,\n"
                                "L2_TRANS_L2_WB,PMC1,1100000000,0,\n";

static GPtrArray *import_text(const char *text)
{
    return import_job(scratch_file("run.txt", text));
}

static void test_run(void)
{
    g_autoptr(GPtrArray) job = import_text(memory_run);
    const Record *record = job->pdata[0];
    assert_near(record_duration(record), 10);
    assert_near(step_value(record, METRIC_FLOP_RATE), 3e9);
    assert_near(step_value(record, METRIC_FLOP_RATE_SCALAR), 1e9);
    assert_near(step_value(record, METRIC_MEMORY_BANDWIDTH), 12.8e9);
    assert_near(value_at(record, 0, METRIC_UNHALTED, SCOPE_CPU, 5, ""), 0.5);
    g_assert_cmpstr(record_fact(record, FACT_STEP_CPUS), ==, "4-5");
    g_assert_cmpstr(record_fact(record, FACT_COUNTED_CHANNELS), ==, "1");
    g_assert_null(record_fact(record, FACT_DROPPED "likwid"));
}

static void test_impossible_counts(void)
{
    static const char *const counts[] = {"1.844674e+19", "281474976710000", "-", "nan", "-5"};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autofree char *cells = g_strdup_printf("| %s | 0", counts[i]);
        g_autoptr(GPtrArray) job = import_text(replaced(memory_run, "| 500000000 | -", cells));
        const Record *record = job->pdata[0];
        g_assert_true(isnan(step_value(record, METRIC_MEMORY_BANDWIDTH)));
        g_assert_cmpstr(record_missing(record, METRIC_MEMORY_BANDWIDTH), ==, MISSING_IMPLAUSIBLE);
        g_assert_cmpstr(record_fact(record, FACT_DROPPED "likwid"), ==, "1");
        assert_near(step_value(record, METRIC_FLOP_RATE), 3e9);
    }
}

static void test_unknown_events(void)
{
    g_autoptr(GPtrArray) job =
        import_text("Event,Counter,Core 0,Core 1\nMYSTERY,PMC0,5,6\nMetric,Core 0,Core 1\n"
                    "Runtime (RDTSC) [s],2,2\nDP MFLOP/s,100,200\n"
                    "Memory bandwidth [MBytes/s],4000,0\n");
    assert_near(step_value(job->pdata[0], METRIC_FLOP_RATE), 3e8);
    assert_near(step_value(job->pdata[0], METRIC_MEMORY_BANDWIDTH), 4e9);

    g_autofree char *text = g_strconcat(
        cache_run, "Metric,HWThread 4,HWThread 5\nL3 bandwidth [MBytes/s],20000,10000\n", NULL);
    g_autoptr(GPtrArray) more = import_text(text);
    assert_near(step_value(more->pdata[0], METRIC_L3_BANDWIDTH), 30e9);
}

static void test_consecutive_runs(void)
{
    g_autofree char *text = g_strconcat(memory_run, memory_run, cache_run, NULL);
    g_autoptr(GPtrArray) job = import_text(text);
    g_assert_cmpuint(job->len, ==, 3);
    g_assert_cmpstr(record_fact(job->pdata[2], FACT_STEP_ID), ==, "2");
    assert_near(record_number(job->pdata[2], FACT_STEP_OFFSET), 20);
}

static void test_groups_take_turns(void)
{
    const char *single = replaced(strstr(memory_run, "Group 1:"), "DOUBLE", "SINGLE");
    g_autofree char *text = g_strconcat(memory_run, replaced(single, "Group 1", "Group 2"),
                                        replaced(cache_run, "Group 1", "Group 3"), NULL);
    g_autoptr(GPtrArray) job = import_text(text);
    g_assert_cmpuint(job->len, ==, 1);
    assert_near(record_duration(job->pdata[0]), 31);
    assert_near(step_value(job->pdata[0], METRIC_FLOP_RATE), 8e9);
    assert_near(step_value(job->pdata[0], METRIC_FLOP_RATE_SP), 5e9);
    assert_near(step_value(job->pdata[0], METRIC_MEMORY_BANDWIDTH), 12.8e9);
    assert_near(step_value(job->pdata[0], METRIC_L3_BANDWIDTH), 19.2e9);
    g_assert_null(record_fact(job->pdata[0], FACT_NOTE "precision"));
}

static unsigned count_jobs(const char *first, const char *second, const char *third)
{
    g_autoptr(GPtrArray) jobs = try_import((const char *[]){first, second, third, NULL}, NULL);
    return jobs->len;
}

static void test_files_of_one_run(void)
{
    const char *memory = scratch_file("cfd-MEM_DP.txt", memory_run);
    const char *cache = scratch_file("cfd-L3.csv.txt", cache_run);
    g_autoptr(GPtrArray) forward = try_import((const char *[]){memory, cache, NULL}, NULL);
    g_autoptr(GPtrArray) backward = try_import((const char *[]){cache, memory, NULL}, NULL);
    g_assert_cmpuint(backward->len, ==, 1);
    const Record *record = ((GPtrArray *)backward->pdata[0])->pdata[0];
    assert_near(record_duration(record), 10);
    assert_near(step_value(record, METRIC_L3_BANDWIDTH), 19.2e9);
    g_assert_cmpstr(record_fact(record, FACT_JOB_ID), ==,
                    record_fact(((GPtrArray *)forward->pdata[0])->pdata[0], FACT_JOB_ID));

    const char *slow = replaced(cache_run, "TSC,11,11", "TSC,40,40");
    const char *moved = replaced(cache_run, "HWThread 5", "HWThread 6");
    g_assert_cmpuint(count_jobs(memory, scratch_file("again.txt", memory_run), NULL), ==, 2);
    g_assert_cmpuint(count_jobs(memory, scratch_file("other.txt", slow), NULL), ==, 2);
    g_assert_cmpuint(count_jobs(memory, scratch_file("cfd-L3.txt", moved), NULL), ==, 2);
    g_assert_cmpuint(count_jobs(scratch_file("md-MEM_DP.txt", memory_run), memory,
                                scratch_file("cfd-L3.txt", slow)),
                     ==, 2);
}

/* A second in which each of the events counts 1 GB. */
static const char *amd_file(const char *name, const char *type, const char *events,
                            const char *metrics)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "CPU type:\tAMD %s architecture\nEvent,Counter,HWThread 0\n", type);
    g_auto(GStrv) list = g_strsplit(events, " ", -1);
    for (char **event = list; *event; event++)
        g_string_append_printf(text, "%s,15625000\n", *event);
    g_string_append_printf(text, "Metric,HWThread 0\nRuntime (RDTSC) [s],1\n%s", metrics);
    return scratch_file(name, text->str);
}

static void assert_memory(const char *first, const char *second, double bandwidth,
                          const char *channels)
{
    g_autoptr(GPtrArray) jobs = try_import((const char *[]){first, second, NULL}, NULL);
    g_assert_cmpuint(jobs->len, ==, 1);
    const Record *record = ((GPtrArray *)jobs->pdata[0])->pdata[0];
    assert_near(step_value(record, METRIC_MEMORY_BANDWIDTH), bandwidth);
    g_assert_cmpstr(record_fact(record, FACT_COUNTED_CHANNELS), ==, channels);
}

static void test_parts_of_memory_traffic(void)
{
    const char *low = "DRAM_CHANNEL_0,DFC0 DRAM_CHANNEL_1,DFC1";
    const char *high = "DRAM_CHANNEL_4,DFC0 DRAM_CHANNEL_5,DFC1";
    const char *first = amd_file("MEM1", "K19 (Zen3)", low, "");
    assert_memory(first, amd_file("MEM2", "K19 (Zen3)", high, ""), 4e9, "4");
    assert_memory(first,
                  amd_file("MEM2", "K19 (Zen3)", "DRAM_CHANNEL_1,DFC0 DRAM_CHANNEL_2,DFC1", ""),
                  2e9, "2");
    assert_memory(amd_file("MEMREAD", "K19 (Zen4)", "CAS_CMD_RD,UMC0C0", ""),
                  amd_file("MEMWRITE", "K19 (Zen4)", "CAS_CMD_WR,UMC0C0", ""), 2e9, NULL);
    assert_memory(amd_file("MEM", "K17 (Zen2)", low, "Memory bandwidth [MBytes/s],2000\n"), NULL,
                  2e9, "2");
    assert_memory(amd_file("MEM", "K17 (Zen2)", low, "Memory bandwidth [MBytes/s],8000\n"), NULL,
                  8e9, NULL);
}

static void add_region(GString *text, const char *name, int calls, double seconds, double lines)
{
    g_string_append_printf(text,
                           "TABLE,Region %s,Group 1 Raw,MEM,3\nRegion Info,HWThread 0\n"
                           "RDTSC Runtime [s],%g\ncall count,%d\nEvent,Counter,HWThread 0\n"
                           "INSTR_RETIRED_ANY,FIXC0,%g\nCAS_COUNT_RD,MBOX0C0,%g\n"
                           "CAS_COUNT_WR,MBOX0C1,0\n",
                           name, seconds, calls, seconds * 1e9, lines);
}

static void test_regions(void)
{
    g_autoptr(GString) text = g_string_new(BANNER);
    add_region(text, "setup", 1, 2, 1e8);
    add_region(text, "solve<a, b>", 50, 8, 9e8);
    add_region(text, "spmv", 50, 6, 8e8);
    add_region(text, "dot", 100, 1.9, 0.9e8);
    add_region(text, "check", 50, 5, 5e8);
    add_region(text, "twin", 50, 5, 5e8);
    g_autoptr(GPtrArray) job = import_text(text->str);
    const Record *record = job->pdata[0];
    assert_near(record_duration(record), 20);
    assert_near(step_value(record, METRIC_MEMORY_BANDWIDTH), 64 * 20e8 / 20);
    assert_near(region_value(record, "solve<a, b>", METRIC_REGION_TIME), 8);
    assert_near(region_value(record, "spmv", METRIC_MEMORY_BANDWIDTH), 64 * 8e8 / 6);
    assert_near(region_value(record, "dot", METRIC_REGION_CALLS), 100);
}

static void test_region_around_program(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    add_region(text, "main", 1, 10, 1e9);
    add_region(text, "kernel", 20, 4, 5e8);
    g_autoptr(GPtrArray) job = import_text(text->str);
    assert_near(record_duration(job->pdata[0]), 10);
}

static void test_damage(void)
{
    g_autofree char *cut = g_strndup(memory_run, strstr(memory_run, "| CAS") - memory_run);
    g_autofree char *timeless = g_strndup(memory_run, strstr(memory_run, "\n\n") - memory_run);
    assert_refused(scratch_file("a", cut), "*/a, line 18: *cut short*");
    assert_refused(scratch_file("a", timeless), "*/a, line 10: *lack the run time");
    assert_refused(scratch_file("a", replaced(memory_run, "2.5e+09", "2.5x")), "*line 18: *number");
    assert_refused(scratch_file("a", replaced(cache_run, "L3,4", "L3,5")), "*line 6: *cut short*");
    assert_refused(scratch_file("a", BANNER "killed\n"), "*found no*");
}

static void test_edited_columns(void)
{
    g_autoptr(GPtrArray) padded = import_text(replaced(cache_run, ",", ", "));
    assert_near(step_value(padded->pdata[0], METRIC_L3_BANDWIDTH), 19.2e9);
    assert_refused(scratch_file("a", replaced(replaced(cache_run, ",", ", "), "L3, 4", "L3, 5")),
                   "*lacks a row");
    assert_refused(scratch_file("a", replaced(cache_run, "11,11", ",11")), "*line 3: *is empty");
    assert_refused(scratch_file("a", replaced(cache_run, "11,11", "11,")), "*line 3: *is empty");
    for (int place = 0; place < 4; place++) {
        g_autofree char *pattern = g_strdup_printf("^((?:[^,\\n]*,){%d})(?=.)", place);
        g_autoptr(GRegex) before = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
        g_autofree char *spaced = g_regex_replace(before, cache_run, -1, 0, "\\1,", 0, NULL);
        g_autoptr(GPtrArray) job = import_text(spaced);
        assert_near(step_value(job->pdata[0], METRIC_L3_BANDWIDTH), 19.2e9);
    }
    assert_refused(scratch_file("a", replaced(cache_run, "HWThread 5,", "HWThread 5,Notes")),
                   "*line 2: the column 'Notes' is no CPU*");
}

/* Writes a row as likwid-mpirun's table, its CSV, or that CSV after a spreadsheet. */
static void add_row(GString *text, int dialect, const char *cells)
{
    static const char *const forms[][3] = {
        {"| ", " | ", " |\n"}, {"", ",", ",,\n"}, {"\"", "\";\"", "\"\r\n"}};
    g_autoptr(GString) row = g_string_new(cells);
    g_string_replace(row, "\t", forms[dialect][1], 0);
    g_string_replace(row, ".", dialect == 2 ? "," : ".", 0);
    g_string_append_printf(text, "%s%s%s", forms[dialect][0], row->str, forms[dialect][2]);
}

static void test_random_runs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 60; round++) {
        const int dialect = round % 3, nodes = g_rand_int_range(random, 1, 5);
        const int ranks = g_rand_int_range(random, 1, 20);
        g_autoptr(GString) header = g_string_new("Event\tCounter");
        g_autoptr(GString) times = g_string_new("Runtime (RDTSC) [s]\tTSC");
        g_autoptr(GString) flops = g_string_new("RETIRED_SSE_AVX_FLOPS_ALL\tPMC0");
        double expected[4] = {0};
        for (int rank = 0; rank < nodes * ranks; rank++) {
            const double seconds = g_rand_int_range(random, 4, 400) / 4.0;
            const guint32 count = g_rand_int(random);
            g_string_append_printf(header, "\tn%d:%d:%d", rank % nodes, rank, rank / nodes);
            g_string_append_printf(times, "\t%.2f", seconds);
            g_string_append_printf(flops, "\t%u", count);
            expected[rank % nodes] += count / seconds;
        }
        g_autoptr(GString) text = g_string_new("step 1, residual 0.5\nGroup: 1\n");
        add_row(text, dialect, header->str);
        g_string_append(text, dialect == 0 ? "+--+\n" : "\n");
        add_row(text, dialect, times->str);
        g_string_append(text, "srun: a warning in between\n");
        add_row(text, dialect, flops->str);
        g_string_append(text, dialect == 0 ? "+--+\n" : "done, 1, a; b\n");
        g_autoptr(GPtrArray) job = import_text(text->str);
        g_assert_cmpuint(job->len, ==, nodes);
        for (int node = 0; node < nodes; node++) {
            assert_near(step_value(job->pdata[node], METRIC_FLOP_RATE), expected[node]);
            assert_near(record_number(job->pdata[node], FACT_STEP_TASKS), ranks);
        }
    }
}

static void test_mutations(void)
{
    g_autoptr(GString) regions = g_string_new(BANNER);
    add_region(regions, "outer", 1, 10, 1e9);
    add_region(regions, "inner", 20, 4, 5e8);
    survive_mutations("run.txt", memory_run, NULL);
    survive_mutations("run.csv", regions->str, NULL);
}

static void test_fields(void)
{
    char line[] = " a ,\"b,\"\"c\"\"\",,\"\" ,d,, ";
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    split_fields(line, ',', fields);
    g_ptr_array_add(fields, NULL);
    g_assert_cmpstrv((const char **)fields->pdata,
                     ((const char *[]){"a", "b,\"c\"", "", "", "d", NULL}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/likwid/run", test_run);
    g_test_add_func("/likwid/impossible-counts", test_impossible_counts);
    g_test_add_func("/likwid/unknown-events", test_unknown_events);
    g_test_add_func("/likwid/consecutive-runs", test_consecutive_runs);
    g_test_add_func("/likwid/groups-take-turns", test_groups_take_turns);
    g_test_add_func("/likwid/files-of-one-run", test_files_of_one_run);
    g_test_add_func("/likwid/parts-of-memory-traffic", test_parts_of_memory_traffic);
    g_test_add_func("/likwid/regions", test_regions);
    g_test_add_func("/likwid/region-around-program", test_region_around_program);
    g_test_add_func("/likwid/damage", test_damage);
    g_test_add_func("/likwid/edited-columns", test_edited_columns);
    g_test_add_func("/likwid/random-runs", test_random_runs);
    g_test_add_func("/likwid/mutations", test_mutations);
    g_test_add_func("/input/fields", test_fields);
    return run_with_scratch_folder();
}
