/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Matches the variants' kernels by name. */
#include "report/studies/comparison.h"

#include "report/studies/statistics.h"

#include <stdlib.h>
#include <string.h>

static void clear_result(void *result)
{
    g_ptr_array_unref(((Result *)result)->repeats);
}

static void clear_group(void *group)
{
    g_ptr_array_unref(((Group *)group)->kernels);
}

static Kernel *kernel_new(const char *name)
{
    Kernel *kernel = g_new(Kernel, 1);
    *kernel = (Kernel){name, g_array_new(FALSE, FALSE, sizeof(Result)), .portability = NAN};
    g_array_set_clear_func(kernel->results, clear_result);
    return kernel;
}

static void kernel_free(void *kernel)
{
    g_array_unref(((Kernel *)kernel)->results);
    g_free(kernel);
}

/* Variants come in order, so the result is the last one if it exists. */
static void add_repeat(const Kernel *kernel, guint variant, const Sample *sample)
{
    GArray *results = kernel->results;
    if (results->len == 0 || kernel_nth(kernel, results->len - 1)->variant != variant) {
        const Result result = {variant, g_ptr_array_new(), .spread = NAN, .speedup = NAN};
        g_array_append_val(results, result);
    }
    g_ptr_array_add(kernel_nth(kernel, results->len - 1)->repeats, (void *)sample);
}

static void add_trial(const Comparison *comparison, GHashTable *known, guint variant,
                      const Trial *trial)
{
    add_repeat(comparison->whole, variant, &trial->whole);
    for (guint k = 0; k < trial->kernels->len; k++) {
        const Sample *sample = &g_array_index(trial->kernels, Sample, k);
        Kernel *kernel = g_hash_table_lookup(known, sample->name);
        if (!kernel) {
            kernel = kernel_new(sample->name);
            g_hash_table_insert(known, (char *)sample->name, kernel);
            g_ptr_array_add(comparison->kernels, kernel);
        }
        add_repeat(kernel, variant, sample);
    }
}

static void combine_repeats(void *data, void *unused G_GNUC_UNUSED)
{
    const Kernel *kernel = data;
    for (guint i = 0; i < kernel->results->len; i++) {
        Result *result = kernel_nth(kernel, i);
        result->mean = sample_combine(result->repeats, mean_of);
    }
}

static int by_name(const void *a, const void *b)
{
    return strverscmp((*(Kernel *const *)a)->name, (*(Kernel *const *)b)->name);
}

Comparison *comparison_new(const Trials *trials, GPtrArray *variants, const Thresholds *thresholds)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .trials = trials,
        .variants = g_ptr_array_ref(variants),
        .standings = g_new0(Standing, variants->len),
        .whole = kernel_new(NULL),
        .kernels = g_ptr_array_new_with_free_func(kernel_free),
        .groups = g_array_new(FALSE, FALSE, sizeof(Group)),
        .cluster_distance = NAN,
    };
    g_array_set_clear_func(comparison->groups, clear_group);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint v = 0; v < variants->len; v++) {
        const GPtrArray *repeats = comparison_variant(comparison, v)->trials;
        for (guint i = 0; i < repeats->len; i++)
            add_trial(comparison, known, v, repeats->pdata[i]);
    }
    g_ptr_array_sort(comparison->kernels, by_name);
    g_ptr_array_foreach(comparison->kernels, combine_repeats, NULL);
    combine_repeats(comparison->whole, NULL);
    comparison_measure_speedups(comparison, thresholds);
    comparison_measure_portability(comparison, thresholds);
    comparison_group_kernels(comparison, thresholds);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->variants);
    g_free(comparison->standings);
    kernel_free(comparison->whole);
    g_ptr_array_unref(comparison->kernels);
    g_array_unref(comparison->groups);
    g_free(comparison);
}

bool comparison_has_slowdown(const Comparison *comparison)
{
    for (guint v = 1; v < comparison->variants->len; v++) {
        if (comparison->standings[v].change == CHANGE_SLOWER || comparison->standings[v].slower > 0)
            return true;
    }
    return false;
}

static int by_variant(const void *key, const void *result)
{
    const guint wanted = *(const guint *)key, variant = ((const Result *)result)->variant;
    return (wanted > variant) - (wanted < variant);
}

Result *kernel_result(const Kernel *kernel, guint variant)
{
    return bsearch(&variant, kernel->results->data, kernel->results->len, sizeof(Result),
                   by_variant);
}

double kernels_speedup(const GPtrArray *kernels, guint variant)
{
    double sum = 0, count = 0;
    for (guint k = 0; k < kernels->len; k++) {
        const Result *result = kernel_result(kernels->pdata[k], variant);
        if (result && result->speedup > 0) {
            sum += log(result->speedup);
            count++;
        }
    }
    return exp(sum / count);
}
