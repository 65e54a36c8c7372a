/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The sentences of a comparison. */
#include "report/render/wording.h"
#include "report/studies/compare_report.h"
#include "report/studies/statistics.h"

enum {
    TOLD_VARIANTS = 8
};

Tone change_tone(Change change)
{
    return change == CHANGE_FASTER ? TONE_GOOD : change == CHANGE_SLOWER ? TONE_BAD : TONE_PLAIN;
}

static const char *name_of(const Comparison *comparison, guint variant)
{
    return comparison_variant(comparison, variant)->name;
}

static void tell_kernels(GString *text, const Comparison *comparison, guint variant, Change change)
{
    const Standing *standing = &comparison->standings[variant];
    const guint count = change == CHANGE_FASTER ? standing->faster : standing->slower;
    const Result *most = NULL;
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Result *result = kernel_result(comparison->kernels->pdata[k], variant);
        if (result && result->change == change &&
            (!most || fabs(log(result->speedup)) > fabs(log(most->speedup))))
            most = result;
    }
    if (most)
        g_string_append_printf(
            text, " %s %s %s%s %s (%s).", counted((int)count, "kernel").text,
            count == 1 ? "is" : "are", change == CHANGE_FASTER ? "faster" : "slower",
            count == 1 ? ":" : ", most of all", most->mean.name, times(most->speedup).text);
}

/* As Walden et al. (2021) judge a kernel, before and after. */
static void tell_gpu_shares(GString *text, const double *before, const double *after)
{
    if (!(before[TRAIT_GPU_PEAK_SHARE] >= 0 && after[TRAIT_GPU_PEAK_SHARE] >= 0))
        return;
    g_string_append_printf(text, " Of the GPU's theoretical bandwidth it uses %s instead of %s",
                           fine_percent(after[TRAIT_GPU_PEAK_SHARE]).text,
                           fine_percent(before[TRAIT_GPU_PEAK_SHARE]).text);
    if (before[TRAIT_GPU_ROOF_SHARE] >= 0 && after[TRAIT_GPU_ROOF_SHARE] >= 0)
        g_string_append_printf(text, ", and of the measured peak %s instead of %s",
                               fine_percent(after[TRAIT_GPU_ROOF_SHARE]).text,
                               fine_percent(before[TRAIT_GPU_ROOF_SHARE]).text);
    g_string_append_c(text, '.');
}

static void tell_variant(Outline *outline, const Comparison *comparison, guint variant)
{
    const Standing *standing = &comparison->standings[variant];
    const double *before = kernel_result(comparison->whole, 0)->mean.values;
    const double *after = kernel_result(comparison->whole, variant)->mean.values;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s runs at %s the baseline's speed", name_of(comparison, variant),
                    times(standing->speedup).text);
    if (standing->of_kernels && standing->kernels > 1)
        g_string_append_printf(text, " on average over %u kernels", standing->kernels);
    g_string_append(text,
                    standing->change == CHANGE_NONE ? ", which is no significant change." : ".");
    if (!isnan(standing->other_flops))
        g_string_append_printf(text, " The work differs: it does %s the flops, at %s the rate.",
                               times(standing->other_flops).text,
                               times(after[TRAIT_FLOP_RATE] / before[TRAIT_FLOP_RATE]).text);
    tell_gpu_shares(text, before, after);
    tell_kernels(text, comparison, variant, CHANGE_SLOWER);
    tell_kernels(text, comparison, variant, CHANGE_FASTER);
    outline_say(outline, "variant", standing->change == CHANGE_SLOWER ? TONE_BAD : TONE_PLAIN, "%s",
                text->str);
}

/* Of the kernels that ran everywhere, or else of the whole job. */
static void tell_portability(Outline *outline, const Comparison *comparison)
{
    g_autofree double *values = g_new(double, comparison->kernels->len);
    size_t count = 0;
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Kernel *kernel = comparison->kernels->pdata[k];
        if (kernel->portability > 0)
            values[count++] = kernel->portability;
    }
    const double portability = count > 0 ? mean_of(values, count) : comparison->whole->portability;
    if (portability > 0 && comparison->portability == PORTABILITY_ARCHITECTURAL)
        outline_say(outline, "portability", TONE_PLAIN,
                    "Performance portability across the machines is %s of their roofs%s.",
                    percent(portability).text,
                    count > 1 ? ", on average over the kernels that ran on all" : "");
}

static bool is_by_work(const Kernel *kernel)
{
    for (guint i = 0; i < kernel->results->len; i++) {
        if (kernel_nth(kernel, i)->basis != TRAIT_SECONDS)
            return true;
    }
    return false;
}

static void tell_caveats(Outline *outline, const Comparison *comparison)
{
    bool by_work = comparison->kernels->len == 0 && is_by_work(comparison->whole);
    bool observed = false, single = false;
    guint copies = 0, partial = 0;
    for (guint k = 0; k < comparison->kernels->len; k++) {
        const Kernel *kernel = comparison->kernels->pdata[k];
        by_work |= is_by_work(kernel);
        partial += kernel->results->len < comparison->variants->len;
    }
    for (guint v = 0; v < comparison->variants->len; v++) {
        observed |= comparison->standings[v].roof_observed;
        single |= comparison_variant(comparison, v)->trials->len == 1;
        copies += comparison_variant(comparison, v)->copies;
    }
    if (by_work)
        outline_say(outline, "note", TONE_PLAIN,
                    "Where the declared work differs, times are compared for each flop or byte.");
    if (partial > 0)
        outline_say(outline, "note", TONE_PLAIN, "Some variants lack %s.",
                    counted((int)partial, "kernel").text);
    if (observed)
        outline_say(outline, "note", TONE_PLAIN,
                    "Where a machine's ceilings are not known, its roof is the best bandwidth and "
                    "flop rate among its kernels.");
    if (single)
        outline_say(outline, "note", TONE_PLAIN,
                    "The noise of a single run is assumed. Repeat the runs to measure it.");
    if (copies > 0)
        outline_say(outline, "note", TONE_PLAIN, "Copies are not counted as repeats: %s.",
                    counted((int)copies, "run").text);
}

static void set_headline(Outline *outline, const Comparison *comparison)
{
    const Standing *standings = comparison->standings;
    guint fastest = 0, slowest = 0, changed = 0;
    for (guint v = 1; v < comparison->variants->len; v++) {
        if (standings[v].change == CHANGE_FASTER &&
            standings[v].speedup > standings[fastest].speedup)
            fastest = v;
        if (standings[v].change == CHANGE_SLOWER &&
            standings[v].speedup < standings[slowest].speedup)
            slowest = v;
        changed += standings[v].faster + standings[v].slower;
    }
    const guint told = fastest ? fastest : slowest;
    if (told)
        outline->headline =
            g_strdup_printf("%s is %s as fast as %s.", name_of(comparison, told),
                            times(standings[told].speedup).text, name_of(comparison, 0));
    else
        outline->headline = g_strdup(changed ? "Some kernels differ, but not the whole."
                                             : "There is no significant difference.");
    outline->tone = told                                  ? change_tone(standings[told].change)
                    : comparison_has_slowdown(comparison) ? TONE_WARNING
                                                          : TONE_STRONG;
}

void comparison_describe(const Comparison *comparison, Outline *outline)
{
    const guint variants = comparison->variants->len;
    outline->title = g_strdup_printf("Comparison of %u variants", variants);
    outline->subtitle = g_strdup_printf("%s; the baseline is %s",
                                        counted((int)comparison->trials->list->len, "run").text,
                                        name_of(comparison, 0));
    set_headline(outline, comparison);
    for (guint v = 1; v < MIN(variants, TOLD_VARIANTS); v++)
        tell_variant(outline, comparison, v);
    tell_portability(outline, comparison);
    tell_caveats(outline, comparison);
}
