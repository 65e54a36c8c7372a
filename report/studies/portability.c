/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Shares of the roof, and Pennycook's performance portability. */
#include "report/studies/comparison.h"
#include "report/studies/statistics.h"

/* The best rates among the kernels that ran on one machine with one number of cores. */
typedef struct {
    double flop_rate, bandwidth;
    guint kernels;
} Peaks;

typedef struct {
    guint count;
    guint *of_variant;
} Platforms;

static Platforms find_platforms(const Comparison *comparison, bool by_cores)
{
    Platforms platforms = {0, g_new(guint, comparison->variants->len)};
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint v = 0; v < comparison->variants->len; v++) {
        const Trial *trial = variant_first(comparison_variant(comparison, v));
        g_autofree char *key =
            g_strdup_printf("%p %d", trial->machine, by_cores ? trial->cores : 0);
        const guint *same = g_hash_table_lookup(known, key);
        platforms.of_variant[v] = same ? *same : platforms.count++;
        if (!same)
            g_hash_table_insert(known, g_steal_pointer(&key), &platforms.of_variant[v]);
    }
    return platforms;
}

static void platforms_clear(Platforms *platforms)
{
    g_free(platforms->of_variant);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Platforms, platforms_clear)

static Peaks *observe_peaks(const Comparison *comparison, const Platforms *platforms)
{
    Peaks *peaks = g_new0(Peaks, platforms->count);
    g_autofree guint *last_counted = g_new0(guint, platforms->count);
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Kernel *kernel = comparison->kernels->pdata[k];
        for (guint i = 0; i < kernel->results->len; i++) {
            const Result *result = kernel_nth(kernel, i);
            const guint p = platforms->of_variant[result->variant];
            if (!(result->mean.values[TRAIT_BANDWIDTH] > 0))
                continue;
            peaks[p].flop_rate = fmax(peaks[p].flop_rate, result->mean.values[TRAIT_FLOP_RATE]);
            peaks[p].bandwidth = fmax(peaks[p].bandwidth, result->mean.values[TRAIT_BANDWIDTH]);
            peaks[p].kernels += last_counted[p] != k + 1;
            last_counted[p] = k + 1;
        }
    }
    return peaks;
}

static void measure_roof_share(Standing *standing, Result *result, const Peaks *peaks, double least)
{
    Sample sample = result->mean;
    if (isnan(sample.values[TRAIT_MEMORY_ROOF]) && peaks->kernels >= least) {
        sample.values[TRAIT_MEMORY_ROOF] = peaks->bandwidth;
        sample.values[TRAIT_FLOP_PEAK] = peaks->flop_rate;
        standing->roof_observed = true;
    }
    if (!sample.name) {
        standing->memory_roof = sample.values[TRAIT_MEMORY_ROOF];
        standing->flop_peak = sample.values[TRAIT_FLOP_PEAK];
    }
    result->roof_share = sample_roof_share(&sample);
}

static void measure_roof_shares(const Comparison *comparison, const Thresholds *thresholds)
{
    g_auto(Platforms) platforms = find_platforms(comparison, true);
    g_autofree Peaks *peaks = observe_peaks(comparison, &platforms);
    g_autofree double *shares = g_new(double, comparison->kernels->len);
    const double least = threshold(thresholds, "compare.roof_kernels");
    for (guint v = 0; v < comparison->variants->len; v++) {
        Standing *standing = &comparison->standings[v];
        const Peaks *own = &peaks[platforms.of_variant[v]];
        Result *whole = kernel_result(comparison->whole, v);
        size_t count = 0;
        measure_roof_share(standing, whole, own, least);
        for (guint k = 0; k < comparison->kernels->len; k++) {
            Result *result = kernel_result(comparison->kernels->pdata[k], v);
            if (result)
                measure_roof_share(standing, result, own, least);
            if (result && isfinite(result->roof_share))
                shares[count++] = result->roof_share;
        }
        standing->roof_share = count > 0 ? mean_of(shares, count) : whole->roof_share;
    }
}

/* On each machine the best variant counts. A share above 1 means that the data was in a cache. */
static double over_machines(const Kernel *kernel, const Platforms *machines)
{
    g_autofree double *efficiencies = g_new0(double, machines->count);
    for (guint i = 0; i < kernel->results->len; i++) {
        const Result *result = kernel_nth(kernel, i);
        double *best = &efficiencies[machines->of_variant[result->variant]];
        if (!(result->roof_share > 0))
            return NAN;
        *best = fmax(*best, fmin(result->roof_share, 1));
    }
    return portability_of(efficiencies, machines->count);
}

static double over_variants(const Kernel *kernel, guint variants)
{
    g_autofree double *efficiencies = g_new0(double, variants);
    double best = 0;
    for (guint i = 0; i < kernel->results->len; i++)
        best = fmax(best, kernel_nth(kernel, i)->speedup);
    for (guint i = 0; i < kernel->results->len && best > 0; i++)
        efficiencies[kernel_nth(kernel, i)->variant] = kernel_nth(kernel, i)->speedup / best;
    return portability_of(efficiencies, variants);
}

void comparison_measure_portability(Comparison *comparison, const Thresholds *thresholds)
{
    measure_roof_shares(comparison, thresholds);
    g_auto(Platforms) machines = find_platforms(comparison, false);
    comparison->portability =
        machines.count > 1 ? PORTABILITY_ARCHITECTURAL : PORTABILITY_APPLICATION;
    for (guint k = 0; k <= comparison->kernels->len; k++) {
        Kernel *kernel = k > 0 ? comparison->kernels->pdata[k - 1] : comparison->whole;
        kernel->portability = machines.count > 1 ? over_machines(kernel, &machines)
                                                 : over_variants(kernel, comparison->variants->len);
    }
}
