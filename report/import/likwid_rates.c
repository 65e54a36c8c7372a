/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/likwid_rates.h"

#include "machines/events/readings.h"

#include <math.h>
#include <string.h>

/* No event comes this often, so a greater count is one that wrapped around. The slack is for
 * regions so short that their time was rounded away. */
#define MOST_EVENTS_A_SECOND 1e12
#define EVENT_SLACK 1e7

/* The count at which formulas are probed for their weights. */
#define PROBE 1e6

/* The factor by which LIKWID's printed figures may exceed the same ones from its counts. */
#define ROUNDING 1.001

/* LIKWID's memory bandwidth is a multiple of what was counted from this factor on. */
#define LEAST_MULTIPLE 1.9

struct likwid_formulas {
    GPtrArray *sets;
    GHashTable *known; /* a processor and its events, as text, to Formula */
};

/* What one list of events gives. */
typedef struct {
    const EventSet *set;           /* or NULL */
    double *weights[METRIC_COUNT]; /* one an event; NULL for a metric that they do not give */
} Formula;

/* The names of LIKWID's own figures, from version 4 on. */
static const struct {
    const char *name;
    Metric metric;
    double factor;
    Precisions precisions;
} reported[] = {
    {"DP [MFLOP/s]", METRIC_FLOP_RATE, 1e6, PRECISION_DOUBLE},
    {"DP MFLOP/s", METRIC_FLOP_RATE, 1e6, PRECISION_DOUBLE},
    {"SP [MFLOP/s]", METRIC_FLOP_RATE, 1e6, PRECISION_SINGLE},
    {"SP MFLOP/s", METRIC_FLOP_RATE, 1e6, PRECISION_SINGLE},
    {"MFLOP/s", METRIC_FLOP_RATE, 1e6, PRECISION_DOUBLE | PRECISION_SINGLE},
    {"[MFLOP/s]", METRIC_FLOP_RATE, 1e6, PRECISION_DOUBLE | PRECISION_SINGLE},
    {"FP rate [MFLOP/s]", METRIC_FLOP_RATE, 1e6, PRECISION_DOUBLE | PRECISION_SINGLE},
    {"Scalar [MUOPS/s]", METRIC_FLOP_RATE_SCALAR, 1e6, 0},
    {"Scalar MUOPS/s", METRIC_FLOP_RATE_SCALAR, 1e6, 0},
    {"Memory bandwidth [MBytes/s]", METRIC_MEMORY_BANDWIDTH, 1e6, 0},
    {"Memory bandwidth [MByte/s]", METRIC_MEMORY_BANDWIDTH, 1e6, 0},
    {"Memory BW [MBytes/s]", METRIC_MEMORY_BANDWIDTH, 1e6, 0},
    {"L2 bandwidth [MBytes/s]", METRIC_L2_BANDWIDTH, 1e6, 0},
    {"L1<->L2 bandwidth [MBytes/s]", METRIC_L2_BANDWIDTH, 1e6, 0},
    {"L2<->L3 bandwidth [MBytes/s]", METRIC_L3_BANDWIDTH, 1e6, 0},
    {"L3 bandwidth [MBytes/s]", METRIC_L3_BANDWIDTH, 1e6, 0},
    {"Power [W]", METRIC_POWER_PACKAGE, 1, 0},
    {"Power PKG [W]", METRIC_POWER_PACKAGE, 1, 0},
    {"Power DRAM [W]", METRIC_POWER_DRAM, 1, 0},
};

static void free_formula(void *data)
{
    Formula *formula = data;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        g_free(formula->weights[metric]);
    g_free(formula);
}

LikwidFormulas *likwid_formulas_new(GError **error)
{
    GPtrArray *sets = eventsets_load(error);
    if (!sets)
        return NULL;
    LikwidFormulas *formulas = g_new(LikwidFormulas, 1);
    formulas->sets = sets;
    formulas->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_formula);
    return formulas;
}

void likwid_formulas_free(LikwidFormulas *formulas)
{
    if (!formulas)
        return;
    g_hash_table_unref(formulas->known);
    g_ptr_array_unref(formulas->sets);
    g_free(formulas);
}

static LikwidRow *event_row(const LikwidBlock *block, unsigned row)
{
    return &g_array_index(block->events, LikwidRow, row);
}

static bool is_core_event(const LikwidRow *row)
{
    return !*row->counter || g_str_has_prefix(row->counter, "PMC") ||
           g_str_has_prefix(row->counter, "FIXC") || g_str_has_prefix(row->counter, "TMA");
}

static bool has_counts(const double *values, unsigned threads, double least)
{
    for (unsigned t = 0; t < threads; t++) {
        if (values[t] >= least)
            return true;
    }
    return false;
}

static bool reads_socket(const LikwidBlock *block, unsigned thread)
{
    for (unsigned i = 0; i < block->events->len; i++) {
        if (!is_core_event(event_row(block, i)) && event_row(block, i)->values[thread] > 0)
            return true;
    }
    return false;
}

/* LIKWID prints "nan" or "-" where a count failed, but also all along the row of a counter that
 * the processor lacks, and for a socket's counters on the CPUs that do not read them. Returns the
 * rows as readings, with PROBE for those that exist. */
static Reading *drop_impossible(LikwidBlock *block, unsigned *dropped)
{
    const unsigned threads = block->threads->len;
    Reading *readings = g_new(Reading, block->events->len);
    for (unsigned i = 0; i < block->events->len; i++) {
        const LikwidRow *row = event_row(block, i);
        readings[i] = (Reading){row->name, row->counter,
                                has_counts(row->values, threads, -INFINITY) ? PROBE : NAN};
    }
    for (unsigned t = 0; t < threads; t++) {
        const bool is_reader = reads_socket(block, t);
        const double most = MOST_EVENTS_A_SECOND * block->seconds[t] + EVENT_SLACK;
        for (unsigned i = 0; i < block->events->len && block->seconds[t] > 0; i++) {
            double *count = &event_row(block, i)->values[t];
            if (isnan(readings[i].count) || (*count >= 0 && *count <= most))
                continue;
            const bool not_read =
                isnan(*count) && !is_reader && !is_core_event(event_row(block, i));
            *count = not_read ? 0 : NAN;
            dropped[t] += !not_read;
        }
    }
    return readings;
}

static bool is_share(Metric metric)
{
    return metric_info(metric)->aggregation == AGGREGATE_MEAN;
}

/* All but the shares are weighted sums of counts. With the weights at hand, a table of thousands
 * of CPUs costs one multiplication a cell. */
static double *find_weights(const EventSet *set, Metric metric, Reading *readings, unsigned count)
{
    const double amount = readings_amount(set, metric, readings, count);
    if (isnan(amount))
        return NULL;
    double *weights = g_new0(double, count);
    for (unsigned i = 0; i < count; i++) {
        if (!readings_knows(set, &readings[i]))
            continue;
        readings[i].count = 2 * PROBE;
        weights[i] = (readings_amount(set, metric, readings, count) - amount) / PROBE;
        readings[i].count = PROBE;
    }
    return weights;
}

static const Formula *find_formula(LikwidFormulas *formulas, const LikwidRun *run,
                                   Reading *readings, unsigned count)
{
    const EventSet *set = run->cpu_type ? eventsets_find(formulas->sets, run->cpu_type) : NULL;
    g_autoptr(GString) key = g_string_new(set ? set->name : "");
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(key, "\n%s %s %d", readings[i].event, readings[i].counter,
                               isnan(readings[i].count));
    Formula *formula = g_hash_table_lookup(formulas->known, key->str);
    if (formula)
        return formula;
    formula = g_new0(Formula, 1);
    formula->set = set ? set : readings_guess_set(formulas->sets, readings, count);
    for (Metric metric = 0; formula->set && metric < METRIC_COUNT; metric++)
        formula->weights[metric] = find_weights(formula->set, metric, readings, count);
    g_hash_table_insert(formulas->known, g_strdup(key->str), formula);
    return formula;
}

static double *weighted_rates(const LikwidBlock *block, const double *weights)
{
    double *rates = g_new0(double, block->threads->len);
    for (unsigned i = 0; i < block->events->len; i++) {
        for (unsigned t = 0; weights[i] != 0 && t < block->threads->len; t++)
            rates[t] += weights[i] * event_row(block, i)->values[t] / block->seconds[t];
    }
    for (unsigned t = 0; t < block->threads->len; t++) {
        if (rates[t] < 0) /* a difference of two counts that were read one after the other */
            rates[t] = 0;
    }
    return rates;
}

static double *shares(const LikwidBlock *block, const EventSet *set, Metric metric,
                      Reading *readings)
{
    double *values = g_new(double, block->threads->len);
    for (unsigned t = 0; t < block->threads->len; t++) {
        for (unsigned i = 0; i < block->events->len; i++)
            readings[i].count = event_row(block, i)->values[t];
        const double share = readings_amount(set, metric, readings, block->events->len);
        values[t] = share >= 0 && share <= 1 ? share : NAN;
    }
    return values;
}

static Precisions counted_precisions(const LikwidBlock *block, const double *weights)
{
    Precisions precisions = 0;
    for (unsigned i = 0; weights && i < block->events->len; i++) {
        const char *name = event_row(block, i)->name;
        if (weights[i] == 0)
            continue;
        precisions |= strstr(name, "DOUBLE") || strstr(name, "DP_") ? PRECISION_DOUBLE
                      : strstr(name, "SINGLE") || strstr(name, "SP_")
                          ? PRECISION_SINGLE
                          : PRECISION_DOUBLE | PRECISION_SINGLE;
    }
    return precisions;
}

/* A unit without memory behind it counts nothing at all; even an idle channel counts something. */
static int counted_channels(const LikwidBlock *block, const EventSet *set, Reading *readings)
{
    for (unsigned i = 0; i < block->events->len; i++)
        readings[i].count =
            has_counts(event_row(block, i)->values, block->threads->len, 1) ? PROBE : NAN;
    return readings_channels(set, readings, block->events->len);
}

/* On Zen 2, LIKWID counts two channels and multiplies them by what the node's NUMA mode implies.
 * The file does not name that mode, so only LIKWID's figure tells the factor. Returns it, or 1. */
static double extrapolate(LikwidRates *rates, const LikwidBlock *block)
{
    double *ours = rates->values[METRIC_MEMORY_BANDWIDTH];
    const double *megabytes = likwid_find_row(block->derived, "Memory bandwidth [MBytes/s]");
    const double factor = megabytes ? megabytes[0] * 1e6 / ours[0] : NAN;
    rates->extrapolated = isfinite(factor) && factor > LEAST_MULTIPLE;
    for (unsigned t = 0; rates->extrapolated && t < block->threads->len; t++)
        ours[t] *= factor;
    return rates->extrapolated ? factor : 1;
}

/* A newer processor can have more channels than the event set that fits its events, so a file that
 * has all of the set's is not held against a node type's number. */
static void describe_channels(LikwidRates *rates, const LikwidBlock *block, const Formula *formula,
                              Reading *readings)
{
    const int counted = counted_channels(block, formula->set, readings);
    if (counted == 0 || counted >= formula->set->channels)
        return;
    const double covered = round(counted * extrapolate(rates, block));
    if (covered >= formula->set->channels)
        return;
    GString *names = g_string_new(NULL);
    for (unsigned i = 0; i < block->events->len; i++) {
        if (formula->weights[METRIC_MEMORY_BANDWIDTH][i] != 0)
            g_string_append_printf(names, "%s%s", names->len ? " " : "", event_row(block, i)->name);
    }
    rates->channels = (int)covered;
    rates->channel_events = g_string_free(names, FALSE);
}

/* The rate is in cycles of the nominal clock, which likwid-mpirun does not print. LIKWID's "Clock"
 * gives the same time from the core's own cycles. */
static void convert_unhalted(LikwidRates *rates, const LikwidRun *run, const LikwidBlock *block)
{
    double *unhalted = rates->values[METRIC_UNHALTED];
    const double *cycles = rates->values[METRIC_CYCLES];
    const double *megahertz = likwid_find_row(block->derived, "Clock [MHz]");
    if (isnan(run->clock) && !(cycles && megahertz))
        g_free(g_steal_pointer(&rates->values[METRIC_UNHALTED]));
    for (unsigned t = 0; rates->values[METRIC_UNHALTED] && t < block->threads->len; t++) {
        if (unhalted[t] > 0)
            unhalted[t] =
                isnan(run->clock) ? cycles[t] / megahertz[t] / 1e6 : unhalted[t] / run->clock;
        if (unhalted[t] > 1)
            unhalted[t] = 1;
    }
}

/* The caches' events change with each processor and with LIKWID's releases. Where LIKWID finds
 * more traffic than the event set, it has counted a kind that the set does not know. */
static bool misses_traffic(const double *ours, Metric metric, const double *megabytes)
{
    return (metric == METRIC_L2_BANDWIDTH || metric == METRIC_L3_BANDWIDTH) &&
           megabytes[0] * 1e6 > ROUNDING * ours[0];
}

static void add_reported(LikwidRates *rates, const LikwidBlock *block)
{
    const unsigned threads = block->threads->len;
    for (size_t i = 0; i < G_N_ELEMENTS(reported); i++) {
        const double *figures = likwid_find_row(block->derived, reported[i].name);
        const Metric metric = reported[i].metric;
        if (!figures || !has_counts(figures, threads, 0) ||
            (rates->values[metric] && !misses_traffic(rates->values[metric], metric, figures)))
            continue;
        g_free(rates->values[metric]);
        double *values = rates->values[metric] = g_new(double, threads);
        for (unsigned t = 0; t < threads; t++)
            values[t] = rates->dropped[t] > 0 ? NAN : fmax(figures[t], 0) * reported[i].factor;
        rates->precisions |= reported[i].precisions;
        if (reported[i].precisions == PRECISION_SINGLE && !rates->values[METRIC_FLOP_RATE_SP])
            rates->values[METRIC_FLOP_RATE_SP] = g_memdup2(values, threads * sizeof *values);
    }
}

LikwidRates *likwid_rates_new(LikwidFormulas *formulas, const LikwidRun *run, LikwidBlock *block)
{
    LikwidRates *rates = g_new0(LikwidRates, 1);
    rates->dropped = g_new0(unsigned, block->threads->len);
    g_autofree Reading *readings = drop_impossible(block, rates->dropped);
    const Formula *formula = find_formula(formulas, run, readings, block->events->len);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (formula->weights[metric])
            rates->values[metric] = is_share(metric)
                                        ? shares(block, formula->set, metric, readings)
                                        : weighted_rates(block, formula->weights[metric]);
    }
    rates->precisions = counted_precisions(block, formula->weights[METRIC_FLOP_RATE]);
    if (formula->weights[METRIC_MEMORY_BANDWIDTH])
        describe_channels(rates, block, formula, readings);
    convert_unhalted(rates, run, block);
    add_reported(rates, block);
    return rates;
}

void likwid_rates_free(LikwidRates *rates)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        g_free(rates->values[metric]);
    g_free(rates->dropped);
    g_free(rates->channel_events);
    g_free(rates);
}
