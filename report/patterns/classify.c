/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/classify.h"

#include "report/patterns/pattern.h"

#include <float.h>
#include <string.h>

/* In the order in which they may explain time: the more particular cause first. */
static const Pattern *const patterns[] = {
    &gpu_idle_pattern,
    &gpu_compute_pattern,
    &gpu_memory_bandwidth_pattern,
    &gpu_underused_pattern,
    &io_bound_pattern,
    &stall_pattern,
    &bad_affinity_pattern,
    &oversubscription_pattern,
    &serial_pattern,
    &load_imbalance_pattern,
    &synchronization_pattern,
    &idle_pattern,
    &numa_placement_pattern,
    &compute_bound_pattern,
    &memory_bandwidth_pattern,
    &instruction_overhead_pattern,
    &expensive_instructions_pattern,
    &branch_misprediction_pattern,
    &memory_latency_pattern,
    &cache_bandwidth_pattern,
    &scalar_code_pattern,
    &core_bound_pattern,
    &gpu_affinity_pattern,
    &memory_growth_pattern,
    &memory_overrequest_pattern,
    &time_overrequest_pattern,
    &too_short_pattern,
    &unclassified_pattern,
};

const PatternInfo *pattern_find(const char *name)
{
    for (size_t p = 0; p < G_N_ELEMENTS(patterns); p++) {
        if (strcmp(name, patterns[p]->info.name) == 0)
            return &patterns[p]->info;
    }
    return NULL;
}

static double core_hours(const Part *part)
{
    return part->cores * part->elapsed / 3600;
}

static Case case_new(const Analysis *analysis, const Context *context, const Measurement *measured)
{
    const Part *part = measured->part;
    const double busy = part_value(part, METRIC_CPU_UTILIZATION) * context->course->cores;
    const double used = isnan(busy) ? 1 : fmin(busy / context->cores, 1);
    const double waiting = used * fmin(fmax(part_value(part, METRIC_WAIT_SHARE), 0), 1);
    Case c = {
        .analysis = analysis,
        .course = context->course,
        .measured = measured,
        .part = part,
        .earlier = context->earlier,
        .last = context->last,
        .cores = context->cores,
        .idle = 1 - used,
        .waiting = waiting,
        .useful = used - waiting,
        .all_useful = used - waiting,
    };
    /* While a GPU works, it is right for the host to sleep or spin. */
    c.gpus = gpu_activity(&c, measured->window);
    c.idle *= 1 - c.gpus.busy;
    c.waiting *= 1 - c.gpus.busy;
    c.useful *= 1 - c.gpus.busy;
    return c;
}

static bool is_on_gpus(const Pattern *pattern)
{
    return g_str_has_prefix(pattern->info.name, "gpu-");
}

/* Cores come with a GPU whether or not the job needs them, so it is no fault to leave them. */
static bool applies(const Pattern *pattern, const Case *c)
{
    const bool blames_unused_cores =
        pattern == &idle_pattern || pattern == &serial_pattern || pattern == &stall_pattern ||
        pattern == &load_imbalance_pattern || pattern == &synchronization_pattern;
    if (is_on_gpus(pattern))
        return c->part->gpus > 0;
    if (c->part->kernels_only || (blames_unused_cores && c->part->gpus > c->gpus.idle))
        return false;
    return pattern_is_fault(&pattern->info) ||
           c->all_useful * c->cores >= limit(c, "verdict.least_cores");
}

/* A fault's threshold is a share of the core-time; that of the others, of the useful time. */
static bool weighs_enough(const Thresholds *thresholds, const Finding *finding, double useful)
{
    char name[64];
    g_snprintf(name, sizeof name, "%s.least", finding->pattern->name);
    const double least = threshold(thresholds, name);
    return finding->weight >= (pattern_is_fault(finding->pattern) ? least : least * useful);
}

static bool try_pattern(const Pattern *pattern, Case *c)
{
    Case attempt = *c;
    Finding finding = {.pattern = &pattern->info, .core_hours = NAN, .speedup = NAN};
    if (!pattern->detect(&attempt, &finding) || (is_on_gpus(pattern) && finding.weight == 0) ||
        (pattern->judge == JUDGE_PHASE &&
         !weighs_enough(c->analysis->thresholds, &finding, c->all_useful)))
        return false;
    *c = attempt;
    if (c->measured->coverage > 0 && c->measured->coverage < limit(c, "figures.sure_coverage"))
        finding.confidence = CONFIDENCE_LOW;
    const double hours = finding.weight * c->cores * c->part->elapsed / 3600;
    if (pattern->judge == JUDGE_PHASE && c->cores == c->course->cores && !c->part->kernels_only)
        finding.core_hours =
            pattern_is_fault(&pattern->info) ? hours : hours * (1 - 1 / finding.speedup);
    g_array_append_val(c->part->findings, finding);
    return true;
}

/* Core-time that is lost for certain counts for more than time that better code might shorten. */
static double rank(const Finding *finding, const Thresholds *thresholds)
{
    if (finding->pattern->kind == KIND_NONE)
        return DBL_MIN;
    return pattern_is_fault(finding->pattern)
               ? finding->weight
               : finding->weight * threshold(thresholds, "verdict.work_weight");
}

static int compare_ranks(const void *a, const void *b, void *thresholds)
{
    const double x = rank(a, thresholds), y = rank(b, thresholds);
    return (x < y) - (x > y);
}

static void sort_findings(const Analysis *analysis, GArray *findings)
{
    g_array_sort_with_data(findings, compare_ranks, (void *)analysis->thresholds);
}

/* Outside Slurm no core is reserved, so one that a serial program leaves alone is no loss: what
 * limits that program comes first, if it is anything in particular. */
static void put_serial_second(const Context *context, GArray *findings)
{
    Finding *all = (Finding *)(void *)findings->data;
    if (context->cores > 1 || findings->len < 2 || all[0].pattern != &serial_pattern.info ||
        all[1].pattern == &core_bound_pattern.info || all[1].weight == 0)
        return;
    const Finding serial = all[0];
    all[0] = all[1];
    all[1] = serial;
}

void classify(const Analysis *analysis, const Context *context, const Measurement *measured)
{
    Case c = case_new(analysis, context, measured);
    const bool is_whole = context->last && measured->window.first == 0;
    if (is_whole && try_pattern(&too_short_pattern, &c))
        return;
    for (size_t p = 0; p < G_N_ELEMENTS(patterns); p++) {
        if (patterns[p]->judge == JUDGE_PHASE && applies(patterns[p], &c))
            try_pattern(patterns[p], &c);
    }
    if (c.part->findings->len == 0)
        try_pattern(&unclassified_pattern, &c);
    sort_findings(analysis, c.part->findings);
    put_serial_second(context, c.part->findings);
}

void classify_job(const Analysis *analysis, const Context *context, const Measurement *measured)
{
    Case c = case_new(analysis, context, measured);
    if (part_verdict(c.part)->pattern == &too_short_pattern.info)
        return;
    for (size_t p = 0; p < G_N_ELEMENTS(patterns); p++) {
        if (patterns[p]->judge == JUDGE_JOB)
            try_pattern(patterns[p], &c);
    }
    sort_findings(analysis, c.part->findings);
    put_serial_second(context, c.part->findings);
}

/* One pattern's findings in several parts as one, in the words of the weightiest. Its pattern is
 * NULL if there was none. */
static Finding merge_findings(const Analysis *analysis, const PatternInfo *pattern,
                              const GPtrArray *parts, double all_hours, Introduce introduce)
{
    Finding merged = {0};
    const Part *heaviest = NULL;
    double weight = 0, at_stake = NAN, most = -1;
    for (guint p = 0; p < parts->len; p++) {
        const Part *part = parts->pdata[p];
        for (guint f = 0; f < part->findings->len; f++) {
            const Finding *finding = &g_array_index(part->findings, Finding, f);
            if (finding->pattern != pattern)
                continue;
            const double share = finding->weight * core_hours(part) / all_hours;
            weight += share;
            if (!isnan(finding->core_hours))
                at_stake = fmax(at_stake, 0) + finding->core_hours;
            if (share > most) {
                most = share;
                merged = *finding;
                heaviest = part;
            }
        }
    }
    if (!heaviest)
        return merged;
    /* Amdahl: only the parts that have the finding get faster. */
    const double affected = fmin(weight / merged.weight, 1);
    merged.speedup = 1 / (1 - affected + affected / merged.speedup);
    merged.weight = weight;
    merged.core_hours = at_stake;
    merged.evidence =
        summary_printf(analysis->summary, "%s%s", introduce(analysis, heaviest), merged.evidence);
    return merged;
}

static double useful_share(const Part *part)
{
    double useful = 0;
    for (guint f = 0; f < part->findings->len; f++) {
        const Finding *finding = &g_array_index(part->findings, Finding, f);
        useful += pattern_is_fault(finding->pattern) ? 0 : finding->weight;
    }
    return part_verdict(part)->pattern == &unclassified_pattern.info ? 1 : useful;
}

void classify_by_parts(const Analysis *analysis, Part *whole, const GPtrArray *parts,
                       Introduce introduce)
{
    double all_hours = 0, useful_hours = 0;
    for (guint p = 0; p < parts->len; p++) {
        all_hours += core_hours(parts->pdata[p]);
        useful_hours += core_hours(parts->pdata[p]) * useful_share(parts->pdata[p]);
    }
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    /* A pattern of the work needs less of the whole than of one part, where it has to stand out. */
    const double useful = useful_hours / all_hours / 2;
    for (size_t p = 0; p < G_N_ELEMENTS(patterns); p++) {
        const Finding merged =
            merge_findings(analysis, &patterns[p]->info, parts, all_hours, introduce);
        if (merged.pattern && patterns[p]->judge != JUDGE_NEVER &&
            (patterns[p]->judge == JUDGE_JOB ||
             weighs_enough(analysis->thresholds, &merged, useful)))
            g_array_append_val(findings, merged);
    }
    sort_findings(analysis, findings);
    if (findings->len > 0 && g_array_index(findings, Finding, 0).weight > 0) {
        g_array_set_size(whole->findings, 0);
        g_array_append_vals(whole->findings, findings->data, findings->len);
    }
}
