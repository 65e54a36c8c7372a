/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Speed-ups against the baseline, and which of them are more than chance. */
#include "common/median.h"
#include "report/studies/comparison.h"
#include "report/studies/statistics.h"

typedef struct {
    const Thresholds *thresholds;
    double noise;     /* the least standard deviation that is believed */
    guint hypotheses; /* how many changes are tested at once */
} Test;

static double spread_of(const Result *result)
{
    g_autofree double *logs = g_new(double, result->repeats->len);
    for (guint i = 0; i < result->repeats->len; i++)
        logs[i] = log(((const Sample *)result->repeats->pdata[i])->values[TRAIT_SECONDS]);
    return deviation_of(logs, result->repeats->len);
}

/* Flops or bytes that a program declares are its problem's size. Counted ones are not: a better
 * algorithm has fewer, and a regression may have more. */
static Trait choose_basis(const Result *base, const Result *other, const Thresholds *thresholds)
{
    if (!sample_is_declared(&base->mean) || !sample_is_declared(&other->mean))
        return TRAIT_SECONDS;
    const Trait rate =
        isnan(sample_total(&base->mean, TRAIT_FLOP_RATE)) ? TRAIT_BANDWIDTH : TRAIT_FLOP_RATE;
    const double ratio =
        sample_total(other->repeats->pdata[0], rate) / sample_total(base->repeats->pdata[0], rate);
    return fmax(ratio, 1 / ratio) >= threshold(thresholds, "compare.other_work") ? rate
                                                                                 : TRAIT_SECONDS;
}

static double work_of(const Result *result, Trait basis)
{
    double sum = 0;
    for (guint i = 0; i < result->repeats->len; i++)
        sum += basis == TRAIT_SECONDS ? 1 : sample_total(result->repeats->pdata[i], basis);
    return sum / result->repeats->len;
}

static void measure(const Kernel *kernel, const Thresholds *thresholds)
{
    const Result *base = kernel_result(kernel, 0);
    for (guint i = 0; i < kernel->results->len; i++) {
        Result *result = kernel_nth(kernel, i);
        result->spread = spread_of(result);
        if (!base)
            continue;
        result->basis = choose_basis(base, result, thresholds);
        result->speedup = base->mean.values[TRAIT_SECONDS] / result->mean.values[TRAIT_SECONDS] *
                          work_of(result, result->basis) / work_of(base, result->basis);
    }
}

static double squares_of(const Result *result)
{
    return result->repeats->len > 1 ? result->spread * result->spread * (result->repeats->len - 1)
                                    : 0;
}

/* Two tests on the logarithms of the times, both of which a change must pass. Student's is exact,
 * but needs repeats, and two of those may agree by luck. The other assumes a least noise, and
 * allows for the number of kernels that get their chance. */
static Change judge(const Test *test, const Result *base, const Result *other, double speedup)
{
    const double chance = threshold(test->thresholds, "compare.chance");
    const guint m = base->repeats->len, n = other->repeats->len, freedom = m + n - 2;
    const double effect = log(speedup) / sqrt(1.0 / m + 1.0 / n);
    if (isnan(speedup))
        return CHANGE_UNKNOWN;
    if (fmax(speedup, 1 / speedup) < 1 + threshold(test->thresholds, "compare.least_change") ||
        normal_tails(effect / test->noise) * test->hypotheses > chance)
        return CHANGE_NONE;
    if (freedom > 0 &&
        student_tails(effect / sqrt((squares_of(base) + squares_of(other)) / freedom), freedom) >
            chance)
        return CHANGE_NONE;
    return speedup > 1 ? CHANGE_FASTER : CHANGE_SLOWER;
}

/* Of the typical kernel in a variant; NAN without repeats. The deviation of a few repeats is mostly
 * less than the true one, by a factor that Wilson and Hilferty's approximation gives. */
static double typical_spread(const Comparison *comparison, guint variant)
{
    g_autofree double *spreads = g_new(double, comparison->kernels->len);
    size_t count = 0;
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Result *result = kernel_result(comparison->kernels->pdata[k], variant);
        if (result && !isnan(result->spread))
            spreads[count++] =
                result->spread / pow(1 - 2.0 / (9 * (result->repeats->len - 1)), 1.5);
    }
    return count > 0 ? median_of(spreads, count) : NAN;
}

static void judge_variant(const Comparison *comparison, guint variant, Test test)
{
    Standing *standing = &comparison->standings[variant];
    Result *whole = kernel_result(comparison->whole, variant);
    const Result *whole_base = kernel_result(comparison->whole, 0);
    whole->change = judge(&test, whole_base, whole, whole->speedup);
    const double kernel_noise =
        fmax(typical_spread(comparison, 0), typical_spread(comparison, variant));
    if (standing->of_kernels)
        test.noise = fmax(test.noise, kernel_noise / sqrt(standing->kernels));
    standing->change = judge(&test, whole_base, whole, standing->speedup);

    test.hypotheses *= standing->kernels;
    test.noise = fmax(test.noise, kernel_noise);
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Kernel *kernel = comparison->kernels->pdata[k];
        Result *result = kernel_result(kernel, variant);
        if (!result || isnan(result->speedup))
            continue;
        result->change = judge(&test, kernel_result(kernel, 0), result, result->speedup);
        standing->faster += result->change == CHANGE_FASTER;
        standing->slower += result->change == CHANGE_SLOWER;
    }
}

/* In a benchmark suite, whose kernels declare their work, each counts alike. An application is
 * judged by its time, as is a suite with most of it outside the kernels that both variants have.
 * A check's kernels are scaled to equal work, and are all that it consists of. */
static bool kernels_stand_for_job(const Comparison *comparison, guint variant)
{
    double shared = 0;
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Result *result = kernel_result(comparison->kernels->pdata[k], variant);
        if (result && !isnan(result->speedup) && sample_is_declared(&result->mean))
            shared += result->mean.values[TRAIT_SECONDS];
    }
    const bool is_check = trial_is_check(variant_first(comparison_variant(comparison, variant)));
    return shared >
           (is_check ? 0
                     : kernel_result(comparison->whole, variant)->mean.values[TRAIT_SECONDS] / 2);
}

static double other_flops(const Comparison *comparison, guint variant, const Thresholds *thresholds)
{
    const Sample *base = &kernel_result(comparison->whole, 0)->mean;
    const Sample *other = &kernel_result(comparison->whole, variant)->mean;
    const double ratio = sample_total(other, TRAIT_FLOP_RATE) / sample_total(base, TRAIT_FLOP_RATE);
    const bool differs = fmax(ratio, 1 / ratio) >= threshold(thresholds, "compare.other_flops");
    return differs && !(sample_is_declared(base) && sample_is_declared(other)) ? ratio : NAN;
}

void comparison_measure_speedups(const Comparison *comparison, const Thresholds *thresholds)
{
    measure(comparison->whole, thresholds);
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Kernel *kernel = comparison->kernels->pdata[k];
        measure(kernel, thresholds);
        for (guint i = 0; i < kernel->results->len; i++)
            comparison->standings[kernel_nth(kernel, i)->variant].kernels +=
                !isnan(kernel_nth(kernel, i)->speedup);
    }
    const Test test = {
        thresholds,
        threshold(thresholds, "compare.noise"),
        comparison->variants->len - 1,
    };
    for (guint v = 0; v < comparison->variants->len; v++) {
        Standing *standing = &comparison->standings[v];
        standing->of_kernels = kernels_stand_for_job(comparison, v);
        standing->speedup = standing->of_kernels ? kernels_speedup(comparison->kernels, v)
                                                 : kernel_result(comparison->whole, v)->speedup;
        standing->other_flops = other_flops(comparison, v, thresholds);
        if (v > 0)
            judge_variant(comparison, v, test);
    }
}
