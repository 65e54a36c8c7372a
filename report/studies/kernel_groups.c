/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Groups of kernels with like top-down profiles. */
#include "report/studies/comparison.h"
#include "report/studies/statistics.h"

enum {
    LEAST_KERNELS = 3,
    MAX_KERNELS = 10000, /* the time grows with the square */
};

typedef struct {
    size_t count;
    Trait traits[5];
} Profile;

/* The second is for processors that do not divide the back end's share. */
static const Profile PROFILES[] = {
    {5, {TRAIT_RETIRING, TRAIT_FRONTEND, TRAIT_SPECULATION, TRAIT_CORE, TRAIT_MEMORY}},
    {4, {TRAIT_RETIRING, TRAIT_FRONTEND, TRAIT_SPECULATION, TRAIT_BACKEND}},
};

/* The kernels that have the whole profile in a variant. */
static GPtrArray *profiled_kernels(const Comparison *comparison, guint variant,
                                   const Profile *profile)
{
    GPtrArray *kernels = g_ptr_array_new();
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Result *result = kernel_result(comparison->kernels->pdata[k], variant);
        size_t known = 0;
        while (result && known < profile->count &&
               !isnan(result->mean.values[profile->traits[known]]))
            known++;
        if (known == profile->count)
            g_ptr_array_add(kernels, comparison->kernels->pdata[k]);
    }
    return kernels;
}

static int most_bound_first(const void *a, const void *b)
{
    const double *one = ((const Group *)a)->centre.values,
                 *other = ((const Group *)b)->centre.values;
    const Trait trait =
        isnan(one[TRAIT_MEMORY] + other[TRAIT_MEMORY]) ? TRAIT_BACKEND : TRAIT_MEMORY;
    return (one[trait] < other[trait]) - (one[trait] > other[trait]);
}

static void add_group(const Comparison *comparison, const GPtrArray *kernels,
                      const size_t *clusters, size_t first)
{
    Group group = {.kernels = g_ptr_array_new()};
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    for (size_t k = first; k < kernels->len; k++) {
        if (clusters[k] != first)
            continue;
        g_ptr_array_add(group.kernels, kernels->pdata[k]);
        g_ptr_array_add(samples, &kernel_result(kernels->pdata[k], comparison->profiled)->mean);
    }
    group.centre = sample_combine(samples, mean_of);
    g_array_append_val(comparison->groups, group);
}

static void cluster(const Comparison *comparison, const GPtrArray *kernels, const Profile *profile)
{
    g_autofree double *points = g_new(double, kernels->len * profile->count);
    g_autofree size_t *clusters = g_new(size_t, kernels->len);
    for (guint k = 0; k < kernels->len; k++) {
        const Sample *mean = &kernel_result(kernels->pdata[k], comparison->profiled)->mean;
        for (size_t t = 0; t < profile->count; t++)
            points[k * profile->count + t] = mean->values[profile->traits[t]];
    }
    ward_cluster(points, kernels->len, profile->count, comparison->cluster_distance, clusters);
    for (size_t k = 0; k < kernels->len; k++) {
        if (clusters[k] == k)
            add_group(comparison, kernels, clusters, k);
    }
    g_array_sort(comparison->groups, most_bound_first);
    for (guint g = 0; g < comparison->groups->len; g++) {
        const GPtrArray *members = g_array_index(comparison->groups, Group, g).kernels;
        for (guint k = 0; k < members->len; k++)
            ((Kernel *)members->pdata[k])->group = (int)g + 1;
    }
}

/* The profiles are the baseline's, or those of the first variant that has any. */
void comparison_group_kernels(Comparison *comparison, const Thresholds *thresholds)
{
    for (guint v = 0; v < comparison->variants->len; v++) {
        for (size_t p = 0; p < G_N_ELEMENTS(PROFILES); p++) {
            g_autoptr(GPtrArray) kernels = profiled_kernels(comparison, v, &PROFILES[p]);
            if (kernels->len < LEAST_KERNELS || kernels->len > MAX_KERNELS)
                continue;
            comparison->profiled = v;
            comparison->cluster_distance =
                threshold(thresholds, "compare.cluster_distance") *
                sqrt(fmin(kernels->len / threshold(thresholds, "compare.cluster_kernels"), 1));
            cluster(comparison, kernels, &PROFILES[p]);
            return;
        }
    }
}
