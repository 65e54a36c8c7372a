/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/events/readings.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#define AMOUNT(set, metric, rows) readings_amount(set, METRIC_##metric, rows, G_N_ELEMENTS(rows))

static GPtrArray *sets;

static void test_names_and_models(void)
{
    static const char *const cases[][2] = {
        {"ICX", "icelake"},
        {"Intel Icelake SP processor", "icelake"},
        {"Intel(R) Xeon(R) Platinum 8360Y CPU @ 2.40GHz", "icelake"},
        {"Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz", "skylake"},
        {"Intel(R) Xeon(R) Platinum 8470", "sapphirerapids"},
        {"Intel(R) Xeon(R) CPU E5-2630 v4 @ 2.20GHz", "broadwell"},
        {"AMD EPYC 7451 24-Core Processor", "zen"},
        {"AMD EPYC 7H12 64-Core Processor", "zen2"},
        {"AMD EPYC 7763 64-Core Processor", "zen3"},
        {"AMD EPYC 9654 96-Core Processor", "zen4"},
        {"AMD EPYC 9655 96-Core Processor", "zen5"},
        {"Cavium Thunder X2 (ARMv8)", "thunderx2"},
        {"Intel(R) Xeon(R) 6980P", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const EventSet *set = eventsets_find(sets, cases[i][0]);
        g_assert_cmpstr(set ? set->name : NULL, ==, cases[i][1]);
    }
}

static void test_one_precision_and_some_channels(void)
{
    const Reading rows[] = {
        {"FP_ARITH_INST_RETIRED_SCALAR_DOUBLE", "PMC1", 1},
        {"FP_ARITH_INST_RETIRED_128B_PACKED_DOUBLE", "PMC0", 10},
        {"FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE", "PMC2", 100},
        {"FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE", "PMC3", 1000},
        {"CAS_COUNT_RD", "MBOX0C0", 1},
        {"CAS_COUNT_WR", "MBOX0C1", 2},
        {"CAS_COUNT_RD", "MBOX1C0", 3},
        {"CAS_COUNT_WR", "MBOX1C1", 4},
        {"CAS_COUNT_RD", "MBOX2C0", NAN},
        {"L2_LINES_IN_ALL", "PMC4", 5},
    };
    const EventSet *set = readings_guess_set(sets, rows, G_N_ELEMENTS(rows));
    g_assert_cmpfloat(AMOUNT(set, FLOP_RATE, rows), ==, 8421);
    g_assert_cmpfloat(AMOUNT(set, FLOP_RATE_256, rows), ==, 400);
    g_assert_cmpfloat(AMOUNT(set, MEMORY_BANDWIDTH, rows), ==, 640);
    g_assert_cmpfloat(AMOUNT(set, MEMORY_WRITE, rows), ==, 384);
    g_assert_true(isnan(AMOUNT(set, FLOP_RATE_SP, rows)));
    g_assert_true(isnan(AMOUNT(set, L3_BANDWIDTH, rows)));
    g_assert_cmpint(readings_channels(set, rows, G_N_ELEMENTS(rows)), ==, 2);
}

static void test_parts_must_be_complete(void)
{
    const Reading rows[] = {{"L2_CACHE_MISS_AFTER_L1_MISS", "PMC4", 1},
                            {"DRAM_CHANNEL_4", "DFC0", 2},
                            {"DRAM_CHANNEL_5", "DFC1", 3}};
    const EventSet *set = eventsets_find(sets, "zen3");
    g_assert_true(isnan(AMOUNT(set, L3_BANDWIDTH, rows)));
    g_assert_cmpfloat(AMOUNT(set, MEMORY_BANDWIDTH, rows), ==, 320);
    g_assert_cmpint(readings_channels(set, rows, G_N_ELEMENTS(rows)), ==, 2);
}

static void test_shares(void)
{
    Reading rows[] = {{"CPU_CLK_UNHALTED_CORE", "FIXC1", 100},
                      {"UOPS_ISSUED_ANY", "PMC0", 120},
                      {"UOPS_RETIRED_RETIRE_SLOTS", "PMC1", 100},
                      {"IDQ_UOPS_NOT_DELIVERED_CORE", "PMC2", 40},
                      {"INT_MISC_RECOVERY_CYCLES", "PMC3", 10}};
    const EventSet *set = eventsets_find(sets, "CLX");
    g_assert_cmpfloat(AMOUNT(set, TOPDOWN_SPECULATION, rows), ==, 0.15);
    g_assert_cmpfloat(AMOUNT(set, TOPDOWN_BACKEND, rows), ==, 0.5);
    rows[0].count = 0;
    g_assert_true(isnan(AMOUNT(set, TOPDOWN_RETIRING, rows)));
}

static void test_no_guess_where_line_sizes_differ(void)
{
    const Reading rows[] = {{"L1D_CACHE_REFILL", "PMC2", 1}, {"L1D_CACHE_WB", "PMC3", 1}};
    g_assert_null(readings_guess_set(sets, rows, G_N_ELEMENTS(rows)));
}

static GError *load_text(const char *text)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "x.events", NULL);
    g_autofree char *whole = g_strconcat("[events]\na=A\n[architecture]\nlikwid=x\n", text, NULL);
    g_assert_true(g_file_set_contents_full(path, whole, -1, 0, 0600, NULL));
    GError *error = NULL;
    g_autoptr(EventSet) set = eventset_load(path, &error);
    g_assert_true((set == NULL) == (error != NULL));
    g_remove(path);
    g_rmdir(folder);
    return error;
}

static void test_errors_name_the_cause(void)
{
    static const char *const cases[][2] = {
        {"include=x.events", "nest"},
        {"channels=many", "channels"},
        {"[metrics]\nspeed=a", "speed: there is no such metric"},
        {"[metrics]\nloads=2 b", "'b' is not among"},
        {"[metrics]\nloads=a a", "expected +"},
        {"[core]\nalways=a", "names no counter"},
        {"[core]\nturns=l2", "no group 'l2'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = load_text(cases[i][0]);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void test_random_sums_load_only_if_well_formed(void)
{
    static const char *const words[] = {"a", "a", "a", "2", "+", "-", "/", "|", "nan"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new("[metrics]\nloads=");
        for (int n = g_rand_int_range(random, 0, 6); n > 0; n--)
            g_string_append_printf(text, " %s",
                                   words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
        g_autoptr(GError) error = load_text(text->str);
        g_assert_true((error == NULL) ==
                      g_regex_match_simple("= (2 )?a( [-+/|] (2 )?a)*$", text->str, 0, 0));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) loaded = sets = eventsets_load(&error);
    g_assert_no_error(error);
    g_test_add_func("/eventset/names-and-models", test_names_and_models);
    g_test_add_func("/eventset/partial-groups", test_one_precision_and_some_channels);
    g_test_add_func("/eventset/parts", test_parts_must_be_complete);
    g_test_add_func("/eventset/shares", test_shares);
    g_test_add_func("/eventset/ambiguous", test_no_guess_where_line_sizes_differ);
    g_test_add_func("/eventset/errors", test_errors_name_the_cause);
    g_test_add_func("/eventset/random-sums", test_random_sums_load_only_if_well_formed);
    return g_test_run();
}
