/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The path from counts to rows, without a PMU and in simulated time. */
#include "collector/counters/series.h"
#include "collector/owner/figures.h"
#include "collector/schedule.h"

#include <string.h>

/* The events a second, given an event's short name in its file. */
typedef double (*Rates)(const char *name, int channel);

/* A job that has a socket of one CPU to itself. */
typedef struct {
    const EventSet *set;
    Subscription step;
    Node *node;
    Slice *slice;
    Record *record;
    SeriesSet *series;
} Bench;

static GPtrArray *sets;

static Bench *bench_new(const char *architecture)
{
    Bench *bench = g_new0(Bench, 1);
    bench->set = eventsets_find(sets, architecture);
    memset(&bench->step.layout, -1, sizeof bench->step.layout);
    bench->step.layout.socket[0] = bench->step.layout.numa[0] = 0;
    CPU_SET(0, &bench->step.cpus);
    bench->step.job_cpus = bench->step.cpus;
    bench->node = node_new(bench->set, &bench->step.layout);
    bench->node->sockets[0].slice = bench->slice = g_new0(Slice, 1);
    bench->slice->cpus = bench->step.cpus;
    bench->slice->nominal_clock = 2e9;
    bench->record = record_new();
    bench->series = series_new(bench->record);
    return bench;
}

static void bench_free(Bench *bench)
{
    series_free(bench->series);
    record_free(bench->record);
    node_free(bench->node);
    g_free(bench->slice);
    g_free(bench);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

static const char *short_name(const EventSet *set, const Event *event)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, set->events);
    gpointer name, value;
    while (g_hash_table_iter_next(&iterator, &name, &value) && value != event)
        continue;
    return name;
}

/* The program is active for that many of the slice's seconds. */
static void count_slice(Bench *bench, int group, Rates rates, double seconds, double active)
{
    Slice *slice = bench->slice;
    slice->group = group_get(bench->set, group, true);
    slice->seconds = seconds;
    for (size_t i = 0; i < slice->group.count; i++) {
        const Counter *counter = &slice->group.counters[i];
        slice->counts[0][i] = rates(short_name(bench->set, counter->event), counter->channel) *
                              (counter->socket_wide ? seconds : active);
    }
    g_assert_true(slice_check(slice, bench->set, (cpu_set_t){0}));
    static Report report;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_ptr_array_add(steps, &bench->step);
    figures_report(bench->node, steps, &bench->step, &report);
    series_add(bench->series, &report);
}

static void end_row(const Bench *bench, double end)
{
    record_add_row(bench->record, end);
    series_put_row(bench->series);
}

/* Over the rows that have a value; NAN if none has. */
static double mean(const Bench *bench, Metric metric)
{
    const Record *record = bench->record;
    double amount = 0, seconds = 0;
    for (guint column = 0; column < record->columns->len; column++) {
        const Column *about = record_column(record, column);
        if (about->metric != metric || about->scope != SCOPE_STEP)
            continue;
        for (guint row = 0; row < record->times->len; row++) {
            const double length = record_row_start(record, row + 1) - record_row_start(record, row);
            if (!isnan(record_row(record, row)[column])) {
                amount += length * record_row(record, row)[column];
                seconds += length;
            }
        }
    }
    return amount / seconds;
}

static void count_all_groups(Bench *bench, Rates rates)
{
    for (int group = 0; group < group_count(bench->set); group++)
        count_slice(bench, group, rates, 1, 1);
    end_row(bench, 1);
}

/* Each flop event has 1e8 instructions, and the combined ones hold two of them. */
static double steady_rates(const char *name, int channel G_GNUC_UNUSED)
{
    const char *const combined[] = {"ones", "fours", "eights", NULL};
    if (g_str_equal(name, "package") || g_str_equal(name, "dram"))
        return 100;
    if (g_str_equal(name, "cycles"))
        return 2e9;
    return g_strv_contains(combined, name) ? 2e8 : 1e8;
}

static void test_all_intel_cpus_agree_on_flops(void)
{
    static const struct {
        const char *architecture;
        double all, single, wide;
    } cases[] = {{"broadwellEP", 20e8, 13e8, 12e8},
                 {"CLX", 44e8, 29e8, 12e8},
                 {"ICX", 44e8, 29e8, 12e8},
                 {"SPR", 44e8, 29e8, 12e8}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_new(cases[i].architecture);
        count_all_groups(bench, steady_rates);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_FLOP_RATE), cases[i].all, 1e3);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_FLOP_RATE_SP), cases[i].single, 1e3);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_FLOP_RATE_256), cases[i].wide, 1e3);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_FLOP_RATE_SCALAR), 2e8, 1e3);
    }
}

/* So no file has a part that its groups never count. */
static void test_each_metric_has_a_value_or_a_reason(void)
{
    for (guint i = 0; i < sets->len; i++) {
        const EventSet *set = sets->pdata[i];
        g_autoptr(Bench) bench = bench_new(set->likwid_names[0]);
        count_all_groups(bench, steady_rates);
        for (size_t m = 0; m < G_N_ELEMENTS(COUNTER_METRICS); m++) {
            const Metric metric = COUNTER_METRICS[m];
            const char *reason = record_missing(bench->record, metric);
            if (metric_info(metric)->owner == OWNER_CPUS)
                g_assert_cmpstr(reason, ==,
                                isnan(mean(bench, metric)) ? MISSING_UNSUPPORTED : NULL);
        }
    }
}

static bool uses(const Group *group, const char *counter, size_t before)
{
    for (size_t i = 0; i < before; i++)
        if (g_str_equal(group->counters[i].counter, counter))
            return true;
    return false;
}

/* The guard expects the selects that it reads to be alike on all CPUs, so none may be left over. */
static void test_groups_fill_the_guarded_counters_once(void)
{
    enum {
        INTEL_SELECTS = 4
    };
    for (guint i = 0; i < sets->len; i++) {
        const EventSet *set = sets->pdata[i];
        const GArray *registers = set->control_registers;
        const bool is_intel = registers->len > 0 && g_array_index(registers, guint32, 0) == 0x186;
        for (int number = 0; number < group_count(set); number++) {
            const Group group = group_get(set, number, true);
            for (size_t c = 0; c < group.count; c++)
                g_assert_false(uses(&group, group.counters[c].counter, c));
            for (guint select = 0; select < (is_intel ? INTEL_SELECTS : registers->len); select++) {
                g_autofree char *counter = g_strdup_printf("PMC%u", select);
                g_assert_true(uses(&group, counter, group.count));
            }
        }
    }
}

static double with_four_of_eight_counters(const char *name, int channel)
{
    return channel % 4 >= 2 ? NAN : steady_rates(name, channel);
}

static void test_only_all_channels_give_a_bandwidth(void)
{
    g_autoptr(Bench) haswell = bench_new("haswellEP");
    count_all_groups(haswell, with_four_of_eight_counters);
    g_assert_cmpfloat_with_epsilon(mean(haswell, METRIC_MEMORY_BANDWIDTH), 4 * 128e8, 1e4);
    g_autoptr(Bench) icelake = bench_new("ICX");
    count_all_groups(icelake, with_four_of_eight_counters);
    g_assert_true(isnan(mean(icelake, METRIC_MEMORY_BANDWIDTH)));
}

/* What an unsigned difference gives when a counter has gone backwards. */
static double with_a_negative_difference(const char *name, int channel)
{
    return g_str_equal(name, "reads") && channel == 3 ? 1.8e19 : steady_rates(name, channel);
}

static void test_a_bad_slice_is_left_out_of_the_mean(void)
{
    g_autoptr(Bench) bench = bench_new("ICX");
    count_slice(bench, 0, with_a_negative_difference, 1, 1);
    count_slice(bench, 0, steady_rates, 1, 1);
    end_row(bench, 2);
    g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_MEMORY_READ), 8 * 64e8, 1e4);
    g_assert_cmpstr(record_missing(bench->record, METRIC_MEMORY_READ), ==, MISSING_IMPLAUSIBLE);
}

static void test_no_part_outlasts_a_gap(void)
{
    g_autoptr(Bench) bench = bench_new("zen3");
    const int other_half = (int)bench->set->core.turns->len;
    count_slice(bench, 0, steady_rates, 1, 1);
    end_row(bench, 1);
    bench->slice->gap = GAP_IN_USE;
    count_slice(bench, 0, steady_rates, 1, 1);
    bench->slice->gap = GAP_NONE;
    count_slice(bench, other_half, steady_rates, 1, 1);
    end_row(bench, 3);
    g_assert_true(isnan(mean(bench, METRIC_MEMORY_BANDWIDTH)));
}

/* The program is half as active in every second half period, and on average as in steady_rates. */
static double active_until(double time, double period)
{
    const double phase = fmod(time, period);
    return time + MIN(phase, period - phase) / 3;
}

static void run_periodic_program(Bench *bench, double period, double duration, guint32 seed)
{
    g_autoptr(Rotation) rotation = rotation_new(bench->set, seed);
    double row_end = schedule_interval(0, 0);
    for (double time = 0; time < duration;) {
        const double end = time + rotation_seconds(rotation, schedule_interval(time, 0));
        while (row_end < end) {
            end_row(bench, row_end);
            row_end += schedule_interval(row_end, 0);
        }
        count_slice(bench, rotation_next(rotation), steady_rates, end - time,
                    active_until(end, period) - active_until(time, period));
        time = end;
    }
}

/* The periods are those that a fixed order would lock onto: of a slice, of a round, and between. */
static void test_rotation_locks_onto_no_period(void)
{
    static const double periods[] = {0.175, 0.25, 1, 1.225, 7, 21, 30, 60, 147};
    for (guint32 i = 0; i < G_N_ELEMENTS(periods); i++) {
        g_autoptr(Bench) bench = bench_new("ICX");
        run_periodic_program(bench, periods[i], 4 * 3600, i);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_FLOP_RATE) / 44e8, 1, 0.01);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_L2_BANDWIDTH) / 128e8, 1, 0.05);
        g_assert_cmpfloat_with_epsilon(mean(bench, METRIC_BRANCHES) / 1e8, 1, 0.05);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GPtrArray) loaded = sets = eventsets_load(NULL);
    g_assert_nonnull(loaded);
    g_test_add_func("/counters/flops", test_all_intel_cpus_agree_on_flops);
    g_test_add_func("/counters/value-or-reason", test_each_metric_has_a_value_or_a_reason);
    g_test_add_func("/counters/groups", test_groups_fill_the_guarded_counters_once);
    g_test_add_func("/counters/channels", test_only_all_channels_give_a_bandwidth);
    g_test_add_func("/counters/bad-slice", test_a_bad_slice_is_left_out_of_the_mean);
    g_test_add_func("/counters/gap", test_no_part_outlasts_a_gap);
    g_test_add_func("/counters/rotation", test_rotation_locks_onto_no_period);
    return g_test_run();
}
