/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Variants side by side, kernel by kernel (after Pearce et al., 2024). */
#pragma once

#include "report/analysis/thresholds.h"
#include "report/studies/variants.h"

typedef enum {
    CHANGE_UNKNOWN, /* it is the baseline, or the baseline lacks it */
    CHANGE_NONE,    /* none that is significant */
    CHANGE_FASTER,
    CHANGE_SLOWER,
} Change;

/* What one variant made of one kernel, or of all. */
typedef struct {
    guint variant;
    GPtrArray *repeats; /* const Sample *: at least one */
    Sample mean;
    double spread; /* the standard deviation of the repeats' times, as a share; NAN for one */
    Trait basis;   /* times are compared as they are (TRAIT_SECONDS), or for each flop or byte */
    double speedup;
    Change change;
    double roof_share;
} Result;

typedef struct {
    const char *name; /* NULL for the whole jobs */
    GArray *results;  /* Result: of the variants that have it, in their order */
    double portability;
    int group; /* from 1; 0 if it has no top-down profile */
} Kernel;

/* Kernels with like top-down profiles. */
typedef struct {
    GPtrArray *kernels; /* Kernel, borrowed */
    Sample centre;
} Group;

/* How a variant did overall. */
typedef struct {
    guint kernels;   /* that the baseline has too */
    bool of_kernels; /* the speed-up is their geometric mean, and not the whole job's */
    double speedup;
    double other_flops; /* over the baseline's, if they were measured and differ; otherwise NAN */
    Change change;
    guint faster, slower; /* kernels */
    double roof_share;    /* the mean of its kernels', or else the job's */
    bool roof_observed;   /* the best rates of the machine's kernels stand in for its ceilings */
    double memory_roof, flop_peak; /* the ceilings or those rates; NAN without either */
} Standing;

typedef enum {
    PORTABILITY_APPLICATION,   /* over variants on one machine, as shares of the best */
    PORTABILITY_ARCHITECTURAL, /* over machines, as shares of their roofs */
} PortabilityKind;

typedef struct {
    const Trials *trials; /* borrowed */
    GPtrArray *variants;  /* Variant: the baseline is the first */
    Standing *standings;  /* one for each */
    Kernel *whole;
    GPtrArray *kernels; /* Kernel, by name */
    PortabilityKind portability;
    GArray *groups;          /* Group: the most memory-bound first */
    guint profiled;          /* the variant whose profiles were grouped */
    double cluster_distance; /* NAN without groups */
} Comparison;

/* Takes a reference to the variants, of which there are at least two. */
Comparison *comparison_new(const Trials *trials, GPtrArray *variants, const Thresholds *thresholds);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Whether some variant, or a kernel in one, is significantly slower than the baseline. */
bool comparison_has_slowdown(const Comparison *comparison);

/* NULL if the variant lacks the kernel. */
Result *kernel_result(const Kernel *kernel, guint variant);

/* The geometric mean over those of the kernels (Kernel) that have one; NAN if none does. */
double kernels_speedup(const GPtrArray *kernels, guint variant);

static inline Result *kernel_nth(const Kernel *kernel, guint n)
{
    return &g_array_index(kernel->results, Result, n);
}

static inline const Variant *comparison_variant(const Comparison *comparison, guint index)
{
    return comparison->variants->pdata[index];
}

/* The stages of comparison_new(), once the kernels are matched. */
void comparison_measure_speedups(const Comparison *comparison, const Thresholds *thresholds);
void comparison_measure_portability(Comparison *comparison, const Thresholds *thresholds);
void comparison_group_kernels(Comparison *comparison, const Thresholds *thresholds);
