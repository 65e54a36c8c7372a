/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node models against the figures that INSPECT publishes (Hornich et al.). */
#include "machines/check.h"
#include "machines/layer.h"
#include "machines/machine_file.h"

#include <math.h>

#define assert_within(actual, expected, share)                                                     \
    g_assert_cmpfloat_with_epsilon(actual, expected, (share) * (expected) + 1e-9)

static const double PUBLISHED = 0.02;

static char *read_inspect(const char *name)
{
    const char *data = g_getenv("NPERF_PUBLIC_DATA");
    g_autofree char *path = g_build_filename(data ? data : "../shared/data", "inspect", name, NULL);
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        g_test_skip_printf("the public data set has no %s", path);
    return text;
}

/* A CSV file as rows of numbers by the names of their columns. */
static GPtrArray *read_rows(const char *name)
{
    g_autofree char *text = read_inspect(name);
    g_auto(GStrv) lines = g_strsplit(text ? g_strstrip(text) : "", "\n", -1);
    g_auto(GStrv) names = g_strsplit(text ? g_strstrip(lines[0]) : "", ",", -1);
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 1; text && lines[i]; i++) {
        g_auto(GStrv) cells = g_strsplit(lines[i], ",", -1);
        GHashTable *row = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        for (guint c = 0; names[c] && cells[c]; c++)
            g_hash_table_insert(row, g_strdup(names[c]), g_strdup(cells[c]));
        g_ptr_array_add(rows, row);
    }
    return rows;
}

static double cell(GHashTable *row, const char *name)
{
    g_assert_true(g_hash_table_contains(row, name));
    return g_ascii_strtod(g_hash_table_lookup(row, name), NULL);
}

/* Adds the likwid-bench results of one of INSPECT's machine files, with write-allocate. */
static bool add_published_bandwidths(Machine *machine, const char *name)
{
    static const char *const headings[LEVEL_COUNT] = {"", "\n    L2:", "\n    L3:", "\n    MEM:"};
    static const double write_allocate[STREAM_COUNT] = {1, 1.5, 1, 1.25};
    g_autofree char *text = read_inspect(name);
    for (LevelKind level = LEVEL_L2; text && level < LEVEL_COUNT; level++) {
        for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
            g_autofree char *key = g_strconcat(stream_name(stream), ": [", NULL);
            const char *at = strchr(strstr(strstr(text, headings[level]), key), '[');
            for (int cores = 1; *at != ']'; cores++, at = strpbrk(at + 1, ",]"))
                machine_add_bandwidth(machine, level, stream, cores,
                                      g_ascii_strtod(at + 1, NULL) * 1e9 * write_allocate[stream],
                                      NULL);
        }
    }
    return text != NULL;
}

static Machine *shipped(const char *name)
{
    g_autofree char *path = g_strdup_printf("machines/types/%s.xml", name);
    return machine_load(path, NULL);
}

static double mega_updates(const Machine *machine, const Work *work, int cores)
{
    LevelKind limit;
    return machine->clock * LINE_DOUBLES / roofline_cycles(machine, work, cores, &limit) / 1e6;
}

/* The core's cycles are those of INSPECT's compiled loop. */
static Work seven_points(const Machine *machine, size_t edge)
{
    Work work = {.compute_cycles = 12, .load_cycles = 7.5};
    grid_traffic(&(Grid){stencil_info(STENCIL_3D_STAR), edge, edge}, machine, 1, 1, work.traffic);
    return work;
}

static size_t seven_point_misses(double edge, double cache_size)
{
    const double row = edge * sizeof(double);
    double distances[] = {-edge * row, -row, -8, 0, 8, row, edge * row, INFINITY};
    layer_distances(distances, 7);
    return layer_misses(distances, G_N_ELEMENTS(distances), cache_size);
}

static void test_layer_condition_limits(void)
{
    g_assert_cmpuint(seven_point_misses(683, 32 * 1024), ==, 4);
    g_assert_cmpuint(seven_point_misses(684, 32 * 1024), ==, 6);
    g_assert_cmpuint(seven_point_misses(5462, 256 * 1024), ==, 4);
    g_assert_cmpuint(seven_point_misses(5463, 256 * 1024), ==, 6);
    g_assert_cmpuint(seven_point_misses(32, 32 * 1024), ==, 2);
    g_assert_cmpuint(seven_point_misses(33, 32 * 1024), ==, 4);
}

/* An LRU cache of single elements, through which streams with the given offsets run. */
static size_t simulate_misses(const int *offsets, int count, guint capacity)
{
    enum {
        STEPS = 400
    };
    g_autoptr(GQueue) cache = g_queue_new();
    size_t misses = 0;
    for (int step = 0; step < STEPS; step++) {
        misses = 0;
        for (int i = 0; i < count; i++) {
            void *element = GINT_TO_POINTER(offsets[i] + step);
            misses += !g_queue_remove(cache, element);
            g_queue_push_head(cache, element);
            if (cache->length > capacity)
                g_queue_pop_tail(cache);
        }
    }
    return misses;
}

static void test_layer_conditions_equal_a_simulated_cache(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 100; round++) {
        int offsets[6];
        double distances[6];
        const int count = g_rand_int_range(random, 1, 7);
        for (int i = 0; i < count; i++)
            distances[i] = offsets[i] = (i ? offsets[i - 1] : 0) + g_rand_int_range(random, 1, 60);
        layer_distances(distances, count);

        /* The order within one iteration is worth up to an element for each stream. */
        const int capacity = g_rand_int_range(random, count, 200);
        const size_t simulated = simulate_misses(offsets, count, capacity);
        g_assert_cmpuint(simulated, <=, layer_misses(distances, count, capacity - count));
        g_assert_cmpuint(simulated, >=, layer_misses(distances, count, capacity + count));
    }
}

static void test_haswell(void)
{
    g_autoptr(Machine) machine = shipped("haswell-2695v3");
    if (!add_published_bandwidths(machine, "HaswellEP_E5-2695v3_CoD.yml"))
        return;
    const Work work = seven_points(machine, 1020);
    const EcmTerms terms = ecm_terms(machine, &work);
    assert_within(mega_updates(machine, &work, 1), 352.85, PUBLISHED);
    assert_within(terms.levels[LEVEL_MEMORY], 26, PUBLISHED);
    assert_within(terms.total, 50.5, PUBLISHED);
    g_assert_cmpfloat(ecm_saturation(&terms), ==, 2);

    g_autoptr(GPtrArray) scaling = read_rows("haswell-7point-scaling.csv");
    for (guint i = 2; i < scaling->len; i++)
        assert_within(ecm_cycles(machine, &terms, (int)cell(scaling->pdata[i], "threads")),
                      cell(scaling->pdata[i], "cy/CL (ECM)"), PUBLISHED);
    g_test_message("%.2f MLUP/s, %.2f and %.2f cycles", mega_updates(machine, &work, 1),
                   terms.levels[LEVEL_MEMORY], terms.total);
}

static void test_haswell_over_sizes(void)
{
    g_autoptr(Machine) machine = shipped("haswell-2695v3");
    if (!add_published_bandwidths(machine, "HaswellEP_E5-2695v3_CoD.yml"))
        return;
    machine->levels[LEVEL_L3].size = 18432 * 16 * LINE_BYTES; /* as in INSPECT's file */
    g_autoptr(GPtrArray) rows = read_rows("haswell-7point-results.csv");
    g_assert_cmpuint(rows->len, >, 100);
    for (guint i = 0; i < rows->len; i++) {
        GHashTable *row = rows->pdata[i];
        const Work work = seven_points(machine, (size_t)cell(row, "N^3"));
        g_assert_cmpfloat(work.traffic[LEVEL_L2].in, ==, 8 * cell(row, "LC Transfer L1L2 load"));
        g_assert_cmpfloat(work.traffic[LEVEL_L3].in, ==, 8 * cell(row, "LC Transfer L2L3 load"));
        g_assert_cmpfloat(work.traffic[LEVEL_MEMORY].in, ==,
                          8 * cell(row, "LC Transfer L3MEM load"));
        assert_within(ecm_terms(machine, &work).total, cell(row, "ECM LC cycl"), PUBLISHED);
    }
}

static void test_ivy_bridge(void)
{
    g_autoptr(Machine) machine = machine_new("ivybridge");
    machine->cores = 10;
    machine->clock = 2.2e9;
    if (!add_published_bandwidths(machine, "IvyBridgeEP_E5-2660v2.yml"))
        return;
    g_autoptr(GPtrArray) rows = read_rows("ivybridge-published.csv");
    g_assert_cmpuint(rows->len, ==, 1891);
    double worst = 0;
    for (guint i = 0; i < rows->len; i++) {
        GHashTable *row = rows->pdata[i];
        const double updates = cell(row, "it_per_cl");
        const Work work = {
            cell(row, "T_ol"),
            cell(row, "T_nol"),
            {
                [LEVEL_L2] = {updates * cell(row, "l1l2_load"), updates * cell(row, "l1l2_evict")},
                {updates * cell(row, "l2l3_load"), updates * cell(row, "l2l3_evict")},
                {updates * cell(row, "mem_load"), updates * cell(row, "mem_evict")},
            },
        };
        const double roofline = mega_updates(machine, &work, 1) / cell(row, "roofline_published");
        const double memory =
            ecm_terms(machine, &work).levels[LEVEL_MEMORY] / cell(row, "Tmem_published");
        assert_within(roofline, 1, PUBLISHED);
        assert_within(memory, 1, PUBLISHED);
        worst = fmax(worst, fmax(fabs(roofline - 1), fabs(memory - 1)));
    }
    g_test_message("the worst row is off by %.2f%%", 100 * worst);
}

static void test_overlap_duplex_and_penalty(void)
{
    g_autoptr(Machine) rome = shipped("rome-7452");
    const Work work = {3, 4, {[LEVEL_L2] = {256, 64}, {128, 64}, {128, 64}}};
    const EcmTerms terms = ecm_terms(rome, &work);
    assert_within(terms.levels[LEVEL_L2], 256.0 / 32, 0);
    assert_within(terms.levels[LEVEL_L3], 192.0 / 24, 0);
    assert_within(terms.total, 192 * 2.35 / 36.48 + 2 * 0.585 + 2.57, 1e-6);

    const EcmTerms cached = ecm_terms(rome, &(Work){3, 4, {[LEVEL_L2] = {256, 64}}});
    assert_within(cached.total, 8, 0);
    g_assert_true(isinf(ecm_saturation(&cached)));
}

/* INSPECT's counters for N=1000 on one core: 54.78 cycles, with terms of 7.2, 7 and 9.9. */
static void test_decomposition(void)
{
    g_autoptr(Machine) machine = shipped("haswell-2695v3");
    const double lines = machine->clock / 54.78;
    EcmRates rates = {machine->clock,    14.4 * lines,     56.32 * 8 * lines,
                      39.68 * 8 * lines, 40.4 * 8 * lines, .cores = 1};
    EcmDecomposition result;
    g_assert_true(ecm_decompose(machine, &rates, &result));
    assert_within(result.shares.levels[LEVEL_L1], 7.2 / 54.78, PUBLISHED);
    assert_within(result.shares.levels[LEVEL_L2], 7 / 54.78, PUBLISHED);
    assert_within(result.shares.levels[LEVEL_L3], 9.9 / 54.78, PUBLISHED);
    assert_within(result.shares.levels[LEVEL_MEMORY], 40.4 * 8 * lines / 32.36e9, 1e-6);
    g_assert_cmpfloat(result.saturation, ==, 3);

    /* Seven cores, which only double the rate, do not raise the bound to seven. */
    const EcmRates saturated = {7 * rates.cycles,           2 * rates.loads,
                                2 * rates.l2_bandwidth,     2 * rates.l3_bandwidth,
                                2 * rates.memory_bandwidth, .cores = 7};
    g_assert_true(ecm_decompose(machine, &saturated, &result));
    g_assert_cmpfloat(result.saturation, ==, 3);

    rates.l2_bandwidth = rates.l3_bandwidth = NAN;
    g_assert_true(ecm_decompose(machine, &rates, &result));
    g_assert_true(isnan(result.shares.levels[LEVEL_L2]));
    rates.loads = NAN;
    g_assert_false(ecm_decompose(machine, &rates, &result));
}

/* Checks a Haswell against runs that are as predicted, but for further cycles from a level on. */
static Case judge_with_fault(LevelKind level, double cycles)
{
    g_autoptr(Machine) machine = shipped("haswell-2695v3");
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(Case));
    const size_t edges[LEVEL_COUNT] = {24, 88, 216, 12200};
    for (LevelKind home = 0; home < LEVEL_COUNT; home++) {
        const Case c = {{stencil_info(STENCIL_2D_STAR), edges[home], edges[home]}, 1, .rate = 1};
        g_array_append_val(cases, c);
    }
    check_judge(cases, machine, 32);
    for (LevelKind home = 0; home < LEVEL_COUNT; home++) {
        Case *c = &g_array_index(cases, Case, home);
        g_assert_cmpint(c->home, ==, home);
        c->rate = machine->clock * LINE_DOUBLES / (c->predicted + (home >= level ? cycles : 0));
    }
    check_judge(cases, machine, 32);
    return g_array_index(cases, Case, LEVEL_MEMORY);
}

static void test_check_names_the_term(void)
{
    g_assert_cmpint(judge_with_fault(LEVEL_L1, 2).outcome, ==, OUTCOME_MATCHES);
    for (LevelKind level = 0; level < LEVEL_COUNT; level++) {
        const Case in_memory = judge_with_fault(level, 30);
        g_assert_cmpint(in_memory.outcome, ==, OUTCOME_SLOWER);
        g_assert_cmpint(in_memory.suspect, ==, level);
    }
    const Case fast = judge_with_fault(LEVEL_MEMORY, -12);
    g_assert_cmpint(fast.outcome, ==, OUTCOME_FASTER);
    g_assert_cmpint(fast.suspect, ==, LEVEL_MEMORY);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layer/limits", test_layer_condition_limits);
    g_test_add_func("/layer/simulated-cache", test_layer_conditions_equal_a_simulated_cache);
    g_test_add_func("/ecm/haswell", test_haswell);
    g_test_add_func("/ecm/haswell-over-sizes", test_haswell_over_sizes);
    g_test_add_func("/ecm/ivy-bridge", test_ivy_bridge);
    g_test_add_func("/ecm/overlap-duplex-and-penalty", test_overlap_duplex_and_penalty);
    g_test_add_func("/ecm/decomposition", test_decomposition);
    g_test_add_func("/ecm/check-names-the-term", test_check_names_the_term);
    return g_test_run();
}
