/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The studies' arithmetic and judgement, on runs that follow simple laws. */
#include "report/studies/comparison.h"
#include "report/studies/scaling.h"
#include "report/studies/statistics.h"

static const PatternInfo NO_VERDICT = {"unclassified", "", KIND_NONE};
static Thresholds *thresholds;

static Sample blank_sample(const char *name, double seconds)
{
    Sample sample = {name, &NO_VERDICT, ORIGIN_COUNTER, {seconds}};
    for (Trait trait = TRAIT_SECONDS + 1; trait < TRAIT_COUNT; trait++)
        sample.values[trait] = NAN;
    return sample;
}

static Trial *add_trial(Trials *trials, const char *name, int cores, double seconds)
{
    g_autofree char *id = g_strdup_printf("%u", trials->list->len + 1);
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){.id = trials_keep(trials, id),
                     .name = trials_keep(trials, name),
                     .nodes = 1,
                     .cores = cores,
                     .state = g_array_new(FALSE, FALSE, sizeof(Fact)),
                     .whole = blank_sample(NULL, seconds),
                     .kernels = g_array_new(FALSE, FALSE, sizeof(Sample))};
    g_ptr_array_add(trials->list, trial);
    return trial;
}

static void tails_match_the_tables(void)
{
    static const struct {
        unsigned freedom;
        double t;
    } five_percent[] = {{1, 12.706}, {2, 4.303}, {3, 3.182}, {4, 2.776}, {9, 2.262}, {120, 1.980}};
    for (size_t i = 0; i < G_N_ELEMENTS(five_percent); i++)
        g_assert_cmpfloat_with_epsilon(student_tails(-five_percent[i].t, five_percent[i].freedom),
                                       0.05, 1e-4);
    g_assert_cmpfloat_with_epsilon(student_tails(INFINITY, 2), 0, 1e-12);
    g_assert_cmpfloat_with_epsilon(normal_tails(1.96), 0.05, 1e-4);
}

static void portability_has_pennycooks_value(void)
{
    g_assert_cmpfloat_with_epsilon(portability_of((double[]){1, 0.8, 0.5, 1, 0.2}, 5), 0.4878,
                                   5e-5);
    g_assert_cmpfloat(portability_of((double[]){1, 0, 0.5}, 3), ==, 0);
}

enum {
    POINTS = 24
};

/* What a merger adds to the sum of squares within clusters, from its definition. */
static double squares_within(const double *points, const size_t *clusters, size_t a, size_t b)
{
    double squares = 0, members = 0;
    for (size_t i = 0; i < POINTS; i++) {
        if (clusters[i] != a && clusters[i] != b)
            continue;
        members++;
        for (size_t j = 0; j < i; j++) {
            if (clusters[j] == a || clusters[j] == b)
                squares += pow(points[2 * i] - points[2 * j], 2) +
                           pow(points[2 * i + 1] - points[2 * j + 1], 2);
        }
    }
    return squares / members;
}

static bool merge_nearest(const double *points, size_t *clusters, double within)
{
    size_t into = 0, from = 0;
    for (size_t b = 0; b < POINTS; b++) {
        for (size_t a = 0; a < b && clusters[b] == b; a++) {
            if (clusters[a] != a)
                continue;
            const double distance = sqrt(2 * (squares_within(points, clusters, a, b) -
                                              squares_within(points, clusters, a, a) -
                                              squares_within(points, clusters, b, b)));
            if (distance <= within) {
                within = distance;
                into = a;
                from = b;
            }
        }
    }
    for (size_t i = 0; i < POINTS; i++)
        clusters[i] = clusters[i] == from ? into : clusters[i];
    return from > 0;
}

static void ward_equals_the_greedy_definition(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 40; round++) {
        double points[2 * POINTS];
        size_t fast[POINTS], greedy[POINTS];
        for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
            points[i] =
                i >= 2 && i < 6 ? points[i % 2] : g_rand_double(random); /* three coincide */
        for (size_t i = 0; i < POINTS; i++)
            greedy[i] = i;
        const double distance = g_rand_double_range(random, 0.01, 2);
        ward_cluster(points, POINTS, 2, distance, fast);
        while (merge_nearest(points, greedy, distance))
            continue;
        g_assert_cmpmem(fast, sizeof fast, greedy, sizeof greedy);
    }
}

typedef struct {
    double seconds, flops, bytes, waiting, in_use;
} Run;

typedef Run Law(double cores);

static Run perfect(double p)
{
    return (Run){100 / p, 1e12, 1e10, 0, 1};
}

static Run weak(double p)
{
    return (Run){100, 1e12 * p, 1e10 * p, 0, 1};
}

static Run streaming(double p)
{
    return (Run){100 / fmin(p, 4), 1e11, 1.5e12, 0, 1};
}

static Run thrashing(double p)
{
    return (Run){100 / sqrt(p), 1e12, 1e10 * sqrt(p), 0, 1};
}

static Run fitting(double p)
{
    return (Run){(p < 8 ? 100 : 60) / p, 1e12, p < 8 ? 1e11 : 1e10, 0, 1};
}

static Run amdahl(double p)
{
    const double seconds = 50 + 50 / p;
    return (Run){seconds, NAN, NAN, 0, 100 / seconds / p};
}

static Run barriers(double p)
{
    const double seconds = 20 + 80 / p;
    return (Run){seconds, NAN, NAN, 1 - 100 / seconds / p, 1};
}

static Run contended(double p)
{
    return (Run){p > 8 ? 50 : 100 / p, 1e12, 1e10, NAN, 1};
}

static Run throttled(double p)
{
    return (Run){100 / sqrt(p), NAN, NAN, 0, 1};
}

static void add_run(Trials *trials, Law *law, int cores, double noise)
{
    const Run run = law(cores);
    const double seconds = run.seconds * noise;
    double *values = add_trial(trials, "job", cores, seconds)->whole.values;
    values[TRAIT_FLOP_RATE] = run.flops / seconds;
    values[TRAIT_BANDWIDTH] = run.bytes / seconds;
    values[TRAIT_WAIT_SHARE] = run.waiting;
    values[TRAIT_UTILIZATION] = run.in_use;
    values[TRAIT_ENERGY] = seconds * (100 + 10 * cores);
}

static const struct {
    Law *law;
    Mode mode;
    Shape shape;
    int limit;
} LAWS[] = {
    {perfect, MODE_STRONG, SHAPE_IDEAL, 16},
    {weak, MODE_WEAK, SHAPE_IDEAL, 16},
    {streaming, MODE_STRONG, SHAPE_SATURATING, 4},
    {thrashing, MODE_STRONG, SHAPE_LOSING_LOCALITY, 16},
    {fitting, MODE_STRONG, SHAPE_GAINING_CACHE, 16},
    {amdahl, MODE_ASSUMED, SHAPE_SERIAL, 4},
    {barriers, MODE_ASSUMED, SHAPE_SYNCHRONIZATION, 16},
    {contended, MODE_STRONG, SHAPE_FALLING, 8},
    {throttled, MODE_ASSUMED, SHAPE_UNEXPLAINED, 16},
};

static void each_law_gets_its_shape(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(LAWS); i++) {
        g_autoptr(Trials) trials = trials_new(true);
        for (int cores = 16; cores >= 1; cores /= 2)
            add_run(trials, LAWS[i].law, cores, 1);
        g_autoptr(Scaling) scaling = scaling_new(trials, false, thresholds, NULL);
        g_assert_cmpint(scaling->whole->mode, ==, LAWS[i].mode);
        g_assert_cmpint(scaling->whole->shape, ==, LAWS[i].shape);
        g_assert_cmpfloat(scaling->whole->limit->concurrency, ==, LAWS[i].limit);
        if (LAWS[i].law == streaming)
            g_assert_cmpfloat(scaling->whole->frugal->concurrency, ==, 4);
    }
}

static void noise_in_a_dense_series_changes_no_shape(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < 20 * G_N_ELEMENTS(LAWS); i++) {
        const size_t law = i % G_N_ELEMENTS(LAWS);
        g_autoptr(Trials) trials = trials_new(true);
        for (int cores = 1; cores <= 24; cores++)
            add_run(trials, LAWS[law].law, cores, g_rand_double_range(random, 0.985, 1.015));
        g_autoptr(Scaling) scaling = scaling_new(trials, false, thresholds, NULL);
        g_assert_cmpint(scaling->whole->mode, ==, LAWS[law].mode);
        g_assert_cmpint(scaling->whole->shape, ==, LAWS[law].shape);
    }
}

static double gaussian(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* How often a slow-down is found among 20 kernels, of which the first takes that many times longer.
 */
static double alarm_rate(int repeats, double noise, double factor)
{
    enum {
        ROUNDS = 200,
        KERNELS = 20
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int alarms = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Trials) trials = trials_new(false);
        for (int run = 0; run < 2 * repeats; run++) {
            const Trial *trial = add_trial(trials, run < repeats ? "before" : "after", 1, KERNELS);
            for (int k = 0; k < KERNELS; k++) {
                const char name[] = {(char)('a' + k), '\0'};
                const double slowed = k == 0 && run >= repeats ? factor : 1;
                const Sample kernel =
                    blank_sample(trials_keep(trials, name), slowed * exp(noise * gaussian(random)));
                g_array_append_val(trial->kernels, kernel);
            }
        }
        g_autoptr(GPtrArray) variants = variants_find(trials);
        g_autoptr(Comparison) comparison = comparison_new(trials, variants, thresholds);
        alarms += comparison_has_slowdown(comparison);
    }
    return (double)alarms / ROUNDS;
}

static void noise_raises_few_alarms(void)
{
    g_assert_cmpfloat(alarm_rate(1, 0.03, 1), <=, 0.05);
    g_assert_cmpfloat(alarm_rate(2, 0.03, 1), <=, 0.05);
    g_assert_cmpfloat(alarm_rate(2, 0.15, 1), <=, 0.05);
    g_assert_cmpfloat(alarm_rate(5, 0.15, 1), <=, 0.05);
}

static void one_slower_kernel_raises_the_alarm(void)
{
    g_assert_cmpfloat(alarm_rate(1, 0.02, 1.25), >=, 0.95);
    g_assert_cmpfloat(alarm_rate(2, 0.02, 1.2), >=, 0.95);
    g_assert_cmpfloat(alarm_rate(5, 0.1, 1.5), >=, 0.95);
}

static void names_say_what_is_a_repeat(void)
{
    static const struct {
        const char *names[5];
        guint variants;
    } cases[] = {
        {{"a-O2-01", "a-O3-01", "a-O2-02", "a-O3-02"}, 2},
        {{"a-O1", "a-O2", "a-O3", "b"}, 4},
        {{"n-256", "n-512", "m_run1", "m_run2"}, 3},
        {{"231221-064158_71_aBc", "231221-071604_92_xYz", "other"}, 2},
        {{"same-1", "same-2", "same-3"}, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Trials) trials = trials_new(false);
        for (const char *const *name = cases[i].names; *name; name++)
            add_trial(trials, *name, 1, 1);
        g_autoptr(GPtrArray) variants = variants_find(trials);
        g_assert_cmpuint(variants->len, ==, cases[i].variants);
    }
}

#define ADD_TEST(name) g_test_add_func("/studies/" #name, name)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    thresholds = thresholds_load(NULL, NULL);
    ADD_TEST(tails_match_the_tables);
    ADD_TEST(portability_has_pennycooks_value);
    ADD_TEST(ward_equals_the_greedy_definition);
    ADD_TEST(each_law_gets_its_shape);
    ADD_TEST(noise_in_a_dense_series_changes_no_shape);
    ADD_TEST(noise_raises_few_alarms);
    ADD_TEST(one_slower_kernel_raises_the_alarm);
    ADD_TEST(names_say_what_is_a_repeat);
    const int status = g_test_run();
    thresholds_free(thresholds);
    return status;
}
