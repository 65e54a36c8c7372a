/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/derive.h"

#include "common/units.h"
#include "machines/ecm.h"
#include "report/analysis/gpus.h"
#include "report/analysis/peaks.h"

/* Sets a figure that follows from two others. It is as good as the worse of them, and missing for
 * the same reason. */
static void derive(Part *part, Metric metric, double value, Metric first, Metric second)
{
    const Figure *a = &part->figures[first], *b = &part->figures[second];
    if (isfinite(value))
        part->figures[metric] = (Figure){.value = value, .origin = MAX(a->origin, b->origin)};
    else
        part->figures[metric] =
            (Figure){.value = NAN, .missing = a->missing ? a->missing : b->missing};
}

static void derive_ratio(Part *part, Metric metric, Metric over, Metric under)
{
    derive(part, metric, part_value(part, over) / part_value(part, under), over, under);
}

static void derive_roof_share(Part *part, Metric metric, Metric rate, double ceiling)
{
    derive(part, metric, part_value(part, rate) / ceiling, rate, rate);
    if (isnan(ceiling) && !isnan(part_value(part, rate)))
        part->figures[metric].missing = MISSING_NO_CEILING;
}

static double mixed_peak(const double *ceilings, double rate, double single_rate)
{
    const double dp = ceilings[CEILING_FLOPS_DP];
    const double sp = isnan(ceilings[CEILING_FLOPS_SP]) ? 2 * dp : ceilings[CEILING_FLOPS_SP];
    const double single = single_rate / rate;
    /* Some counters cannot tell precisions apart, but more than the double peak must be single. */
    if (!(single >= 0 && single <= 1.001))
        return rate > 1.25 * dp ? sp : dp;
    return 1 / (single / sp + (1 - single) / dp);
}

double part_flop_peak(const Part *part)
{
    return mixed_peak(part->ceilings, part_value(part, METRIC_FLOP_RATE),
                      part_value(part, METRIC_FLOP_RATE_SP));
}

/* A rate far above its ceiling is a counter's fault, not a good job. */
static void drop_if_implausible(const Analysis *analysis, Part *part, Metric metric, double ceiling)
{
    Figure *figure = &part->figures[metric];
    if (figure->origin == ORIGIN_DECLARED ||
        !(figure->value > threshold(analysis->thresholds, "figures.implausible") * ceiling))
        return;
    const char *unit = metric_info(metric)->unit;
    const char *note =
        summary_printf(analysis->summary, "suspect: %s was read, but %s is the most",
                       quantity(figure->value, unit).text, quantity(ceiling, unit).text);
    *figure = (Figure){.value = NAN, .missing = MISSING_IMPLAUSIBLE, .note = note};
}

/* Parts of the flop rate count only if they have its origin. */
static void derive_vector_share(Part *part)
{
    const Figure *all = &part->figures[METRIC_FLOP_RATE];
    const Figure *scalar = &part->figures[METRIC_FLOP_RATE_SCALAR];
    const double share = all->origin == scalar->origin ? scalar->value / all->value : NAN;
    derive(part, METRIC_VECTOR_SHARE, isfinite(share) ? fmax(1 - share, 0) : NAN, METRIC_FLOP_RATE,
           METRIC_FLOP_RATE_SCALAR);
}

/* The activity of tensor cores gives no flops, since their precision is not known. Where they do
 * most of the arithmetic, the rest would put a matrix product at the foot of the roofline. */
static void drop_flops_beside_tensor_work(Part *part)
{
    const double others =
        part_value(part, METRIC_GPU_FP64_ACTIVE) + part_value(part, METRIC_GPU_FP32_ACTIVE);
    if (part->kernels_only || !(part_value(part, METRIC_GPU_TENSOR_ACTIVE) > others))
        return;
    part->figures[METRIC_GPU_FLOP_RATE] = part->figures[METRIC_GPU_FLOP_RATE_SP] = (Figure){
        .value = NAN,
        .missing = MISSING_UNSUPPORTED,
        .note = "tensor cores do most of the arithmetic, and their flops cannot be counted",
    };
}

static void derive_gpu_ratios(Part *part)
{
    drop_flops_beside_tensor_work(part);
    const double *ceilings = part->gpu_ceilings;
    derive_ratio(part, METRIC_GPU_INTENSITY, METRIC_GPU_FLOP_RATE, METRIC_GPU_BANDWIDTH);
    derive_roof_share(part, METRIC_GPU_MEMORY_ROOF_SHARE, METRIC_GPU_BANDWIDTH,
                      ceilings[CEILING_MEMORY]);
    derive_roof_share(part, METRIC_GPU_FLOP_ROOF_SHARE, METRIC_GPU_FLOP_RATE,
                      mixed_peak(ceilings, part_value(part, METRIC_GPU_FLOP_RATE),
                                 part_value(part, METRIC_GPU_FLOP_RATE_SP)));
    if (!part->kernels_only) {
        static const Metric estimates[] = {METRIC_GPU_FLOP_RATE, METRIC_GPU_FLOP_RATE_SP,
                                           METRIC_GPU_INTENSITY, METRIC_GPU_FLOP_ROOF_SHARE};
        for (size_t i = 0; i < G_N_ELEMENTS(estimates); i++) {
            if (!isnan(part_value(part, estimates[i])))
                part->figures[estimates[i]].note = "an upper estimate from the pipes' activity";
        }
        return;
    }
    derive_ratio(part, METRIC_GPU_L2_INTENSITY, METRIC_GPU_FLOP_RATE, METRIC_GPU_L2_BANDWIDTH);
    derive_ratio(part, METRIC_GPU_L1_INTENSITY, METRIC_GPU_FLOP_RATE, METRIC_GPU_L1_BANDWIDTH);
    if (isnan(part_value(part, METRIC_GPU_MEMORY_PEAK_SHARE)))
        derive_roof_share(part, METRIC_GPU_MEMORY_PEAK_SHARE, METRIC_GPU_BANDWIDTH,
                          part->gpu && part->gpu->memory_peak > 0 ? part->gpu->memory_peak : NAN);
    gpus_stand_in(part);
}

void derive_ratios(Part *part)
{
    if (part->gpus > 0)
        derive_gpu_ratios(part);
    derive_ratio(part, METRIC_INTENSITY, METRIC_FLOP_RATE, METRIC_MEMORY_BANDWIDTH);
    derive_ratio(part, METRIC_IPC, METRIC_INSTRUCTIONS, METRIC_CYCLES);
    derive_ratio(part, METRIC_CLOCK, METRIC_CYCLES, METRIC_UNHALTED);
    derive_ratio(part, METRIC_WAIT_SHARE, METRIC_TIME_WAITING, METRIC_TIME_SAMPLED);
    derive_vector_share(part);
    derive_roof_share(part, METRIC_FLOP_ROOF_SHARE, METRIC_FLOP_RATE, part_flop_peak(part));
    derive_roof_share(part, METRIC_MEMORY_ROOF_SHARE, METRIC_MEMORY_BANDWIDTH,
                      part->ceilings[CEILING_MEMORY]);
}

static void derive_energy(const Analysis *analysis, Part *part, double seconds)
{
    static const struct {
        Metric metric;
        const char *name;
    } consumers[] = {{METRIC_POWER_PACKAGE, "processors"},
                     {METRIC_POWER_DRAM, "memory"},
                     {METRIC_POWER_GPU, "GPUs"}};
    double watts = NAN;
    Metric source = METRIC_POWER_PACKAGE;
    g_autoptr(GString) covered = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(consumers); i++) {
        if (!(part_value(part, consumers[i].metric) >= 0))
            continue;
        source = consumers[i].metric;
        watts = fmax(watts, 0) + part_value(part, source);
        g_string_append_printf(covered, "%s%s", covered->len ? " and " : "", consumers[i].name);
    }
    derive(part, METRIC_ENERGY, watts * seconds, source, source);
    if (covered->len > 0)
        part->figures[METRIC_ENERGY].note =
            summary_printf(analysis->summary, "of the %s only", covered->str);
}

static void derive_memory(Part *part, const Course *course, double from, double to)
{
    double on_a_node = NAN;
    for (guint n = 0; n < course->nodes->len; n++) {
        const Host *node = course->nodes->pdata[n];
        on_a_node = fmax(on_a_node, memory_peak(node->digests, from, to));
    }
    const double in_all =
        course->nodes->len > 1 ? memory_peak(course->digests, from, to) : on_a_node;
    derive(part, METRIC_MEMORY_NODE_PEAK, on_a_node, METRIC_MEMORY_USED, METRIC_MEMORY_USED);
    derive(part, METRIC_MEMORY_PEAK, in_all, METRIC_MEMORY_USED, METRIC_MEMORY_USED);
}

/* Even CPU times prove nothing, because a task that waits may spin. Uneven ones do. */
static void derive_balance(const Analysis *analysis, Part *part, const Balance *balance)
{
    static const Metric bases[] = {METRIC_TIME_USEFUL, METRIC_FLOP_RATE, METRIC_CPU_UTILIZATION,
                                   METRIC_CPU_UTILIZATION};
    if (balance->workers < 2 ||
        (balance->kind >= WORK_TASKS &&
         balance->balance > threshold(analysis->thresholds, "load-imbalance.balance")))
        return;
    derive(part, METRIC_LOAD_BALANCE, balance->balance, bases[balance->kind], bases[balance->kind]);
    if (balance->kind == WORK_THREADS) {
        const double useful = part_value(part, METRIC_TIME_USEFUL) / balance->workers;
        derive(part, METRIC_COMMUNICATION_EFFICIENCY, MIN(useful / balance->balance, 1.0),
               METRIC_TIME_USEFUL, METRIC_TIME_USEFUL);
    }
}

static double counted(const Part *part, Metric metric)
{
    return part->figures[metric].origin == ORIGIN_COUNTER ? part_value(part, metric) : NAN;
}

static void derive_ecm(Part *part, const Course *course, const Roofs *roofs)
{
    const EcmRates rates = {
        .cycles = counted(part, METRIC_CYCLES),
        .loads = counted(part, METRIC_LOADS),
        .l2_bandwidth = counted(part, METRIC_L2_BANDWIDTH),
        .l3_bandwidth = counted(part, METRIC_L3_BANDWIDTH),
        .memory_bandwidth =
            counted_channel_share(course->main) < 1 ? NAN : counted(part, METRIC_MEMORY_BANDWIDTH),
        .cores = roofs->cores_in_use,
        .domains = roofs->domains_in_use,
    };
    EcmDecomposition model;
    if (!part->machine || !ecm_decompose(part->machine, &rates, &model))
        return;
    for (LevelKind level = 0; level < LEVEL_COUNT; level++)
        derive(part, METRIC_ECM_L1 + level, model.shares.levels[level], METRIC_CYCLES,
               METRIC_CYCLES);
    derive(part, METRIC_ECM_TOTAL, model.shares.total, METRIC_CYCLES, METRIC_CYCLES);
    derive(part, METRIC_ECM_SATURATION, model.saturation, METRIC_CYCLES, METRIC_CYCLES);
}

/* Readers of a summary look for these, so each has a value or a reason. */
static void explain_absence(Part *part)
{
    static const Metric always[] = {
        METRIC_CPU_UTILIZATION, METRIC_FLOP_RATE,    METRIC_MEMORY_BANDWIDTH,
        METRIC_INTENSITY,       METRIC_VECTOR_SHARE, METRIC_IPC,
        METRIC_WAIT_SHARE,      METRIC_MEMORY_PEAK,  METRIC_ENERGY,
        METRIC_GPU_UTILIZATION,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++) {
        Figure *figure = &part->figures[always[i]];
        if (isnan(figure->value) && !figure->missing)
            figure->missing = MISSING_NOT_MEASURED;
    }
}

void derive_figures(const Analysis *analysis, const Course *course, const Measurement *measured)
{
    Part *part = measured->part;
    const double from = course_time(course, measured->window.first);
    const double to = course_time(course, measured->window.end);
    drop_if_implausible(analysis, part, METRIC_MEMORY_BANDWIDTH, measured->roofs.most_memory);
    drop_if_implausible(analysis, part, METRIC_FLOP_RATE, measured->roofs.most_flops);
    derive_ratios(part);
    if (counted_channel_share(course->main) < 1)
        part->figures[METRIC_INTENSITY].note = part->figures[METRIC_MEMORY_BANDWIDTH].note =
            "of the memory channels that were counted";
    derive_ecm(part, course, &measured->roofs);
    derive_energy(analysis, part, to - from);
    derive_memory(part, course, from, to);
    derive_balance(analysis, part, &measured->balance);
    explain_absence(part);
}
