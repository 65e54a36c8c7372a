/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/spread.h"
#include "collector/rows.h"
#include "collector/schedule.h"

static const double WEEK = 7 * 24 * 3600;

static void test_interval(void)
{
    g_assert_cmpfloat(schedule_interval(0, 0), ==, 0.25);
    g_assert_cmpfloat_with_epsilon(schedule_interval(1000, 0), 10, 1e-9);
    g_assert_cmpfloat(schedule_interval(WEEK, 0), ==, 60);
    g_assert_cmpfloat(schedule_interval(0, 2), ==, 2);
    g_assert_cmpfloat(schedule_interval(WEEK, 300), ==, 300);
}

static void test_record_is_bounded(void)
{
    const size_t columns = 2000;
    size_t values = 0;
    for (double age = 0; age < WEEK; values += columns)
        age += schedule_interval(age, schedule_affordable(age, 0.05, values));
    g_assert_cmpuint(values * sizeof(float), <, 128 << 20);
    g_assert_cmpfloat(schedule_affordable(WEEK, 0.05, 1000000), ==, 0.05);
    g_assert_cmpfloat(schedule_affordable(WEEK, 300, values), ==, 300);
}

static void test_loss_is_bounded(void)
{
    static const double wanted[] = {0, 0.5, 1, 4, 30, 600};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        double written = 0;
        int writes = 0;
        for (double age = schedule_interval(0, wanted[i]); age < WEEK;) {
            g_assert_cmpfloat(age - written, <=, CLAMP(0.05 * age, 5, 600));
            const double next = age + schedule_interval(age, wanted[i]);
            if (schedule_must_write(written, next)) {
                written = age;
                writes++;
            }
            age = next;
        }
        g_assert_cmpint(writes, <, 1400);
    }
}

static int add_column(Record *record, Metric metric)
{
    return record_add_column(record, (Column){metric, ORIGIN_OS, SCOPE_STEP, 0, NULL});
}

static float rounded(Record *record, float value)
{
    record_row(record, 0)[0] = value;
    rows_round_last(record);
    return record_row(record, 0)[0];
}

static void test_rounding(void)
{
    g_autoptr(Record) record = record_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    add_column(record, METRIC_CPU_BUSY);
    record_add_row(record, 1);
    const int count = 200000;
    double bias = 0;
    for (int i = 0; i < count; i++) {
        const float value = exp(g_rand_double_range(random, -20, 40));
        const double error = (double)rounded(record, value) / value - 1;
        g_assert_cmpfloat(fabs(error), <=, 0x1p-12);
        bias += error / count;
    }
    g_assert_cmpfloat(fabs(bias), <, 1e-6);
    g_assert_cmpfloat(rounded(record, 4095), ==, 4095);
    g_assert_cmpfloat(rounded(record, 0), ==, 0);
    g_assert_cmpfloat(rounded(record, G_MAXFLOAT), ==, G_MAXFLOAT);
    g_assert_true(isnan(rounded(record, NAN)));
}

static void test_join(void)
{
    static const struct {
        Metric metric;
        double first, last, joined;
    } cases[] = {
        {METRIC_CPU_BUSY, 1, 5, 2},
        {METRIC_MEMORY_USED, 10, 50, 50},
        {METRIC_THREADS, 4, NAN, 4},
    };
    g_autoptr(Record) record = record_new();
    record_add_row(record, 0.75);
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        record_put(record, add_column(record, cases[c].metric), cases[c].first);
    record_add_row(record, 1);
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        record_put(record, c, cases[c].last);
    rows_join_last(record);
    g_assert_cmpuint(record->times->len, ==, 1);
    g_assert_cmpfloat(record_duration(record), ==, 1);
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        g_assert_cmpfloat(record_row(record, 0)[c], ==, cases[c].joined);
}

static void test_spread(void)
{
    enum {
        CPUS = 8
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    hwloc_bitmap_t likely = hwloc_bitmap_alloc();
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    hwloc_bitmap_set_range(allowed, 0, CPUS - 2);
    for (int round = 0; round < 2000; round++) {
        hwloc_bitmap_from_ulong(likely, g_rand_int_range(random, 0, 1 << (CPUS - 1)));
        double placed[CPUS] = {0};
        const double total = g_rand_double_range(random, 0, CPUS - 1);
        for (int thread = 0; thread < 4; thread++)
            placed[g_rand_int_range(random, 0, CPUS - 1)] += g_rand_double(random) * total / 4;
        spread_cpu_time(placed, CPUS, total, 1, likely, allowed);
        double sum = 0;
        for (int cpu = 0; cpu < CPUS; cpu++) {
            g_assert_cmpfloat(placed[cpu], <=, 1.0101);
            sum += placed[cpu];
        }
        g_assert_cmpfloat_with_epsilon(sum, total, 0.0101);
        g_assert_cmpfloat(placed[CPUS - 1], ==, 0);
    }
    hwloc_bitmap_free(likely);
    hwloc_bitmap_free(allowed);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sampling/interval", test_interval);
    g_test_add_func("/sampling/loss-is-bounded", test_loss_is_bounded);
    g_test_add_func("/sampling/record-is-bounded", test_record_is_bounded);
    g_test_add_func("/sampling/rounding", test_rounding);
    g_test_add_func("/sampling/join", test_join);
    g_test_add_func("/sampling/spread", test_spread);
    return g_test_run();
}
