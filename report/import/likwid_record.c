/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/likwid_record.h"

#include "report/import/importer.h"

#include <string.h>

#define FACT_PRECISIONS "counters.precisions"
#define FACT_CHANNEL_EVENTS "counters.channel_events"
#define NOTE_PRECISION FACT_NOTE "precision"

/* With more of the CPUs' counts lost, the others cannot stand in for them. */
#define LEAST_KNOWN_SHARE 0.9

/* The share of an outer region's time and work that the regions after it must fill. */
#define NESTED_FILL 0.9
/* What reading the counters adds to the inner regions. */
#define NESTED_EXCESS 1.02

static const char *const precision_names[] = {"none", "double", "single", "both"};

/* What shows how the work was spread over the CPUs. */
static const Metric spread_metrics[] = {METRIC_FLOP_RATE, METRIC_INSTRUCTIONS, METRIC_CYCLES,
                                        METRIC_UNHALTED};

/* What an enclosing region has at least as much of, besides time. */
static const Metric work_metrics[] = {
    METRIC_INSTRUCTIONS, METRIC_CYCLES,       METRIC_FLOP_RATE,    METRIC_MEMORY_READ,
    METRIC_MEMORY_WRITE, METRIC_L2_BANDWIDTH, METRIC_L3_BANDWIDTH, METRIC_MEMORY_BANDWIDTH};

typedef struct {
    const LikwidSlice *slice;
    double seconds; /* of the slowest CPU */
    double calls;
    double totals[METRIC_COUNT];
    double work[1 + G_N_ELEMENTS(work_metrics)]; /* the seconds, then counts; 0 if unknown */
    bool is_nested;
} Region;

static unsigned thread_of(const LikwidSlice *slice, unsigned i)
{
    return g_array_index(slice->threads, unsigned, i);
}

static int cpu_of(const LikwidSlice *slice, unsigned thread)
{
    return g_array_index(slice->block->threads, LikwidThread, thread).cpu;
}

static double greatest(const LikwidSlice *slice, const double *values)
{
    double most = NAN;
    for (unsigned i = 0; values && i < slice->threads->len; i++)
        most = fmax(most, values[thread_of(slice, i)]);
    return most;
}

/* As in LIKWID, each CPU's rate is over its own time. */
static double node_total(const LikwidSlice *slice, Metric metric)
{
    const double *values = slice->rates->values[metric];
    if (!values)
        return NAN;
    const unsigned count = slice->threads->len;
    double sum = 0;
    unsigned known = 0, active = 0;
    for (unsigned i = 0; i < count; i++) {
        const double value = values[thread_of(slice, i)];
        sum += isfinite(value) ? value : 0;
        known += isfinite(value) != 0;
        active += value != 0;
    }
    /* A socket's counters stand in the column of one CPU, for which no other can stand in. */
    if (count - known > (1 - LEAST_KNOWN_SHARE) * active)
        return NAN;
    if (metric_info(metric)->aggregation == AGGREGATE_MEAN)
        return sum / known;
    return known == count ? sum : sum * active / (active - (count - known));
}

static void sum_up(Region *region, const LikwidSlice *slice)
{
    region->slice = slice;
    region->seconds = region->work[0] = greatest(slice, slice->block->seconds);
    region->calls = greatest(slice, slice->block->calls);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        region->totals[metric] = node_total(slice, metric);
    for (size_t w = 0; w < G_N_ELEMENTS(work_metrics); w++) {
        const double *rates = slice->rates->values[work_metrics[w]];
        for (unsigned i = 0; rates && i < slice->threads->len; i++) {
            const unsigned thread = thread_of(slice, i);
            region->work[1 + w] += fmax(rates[thread], 0) * slice->block->seconds[thread];
        }
    }
}

/* Takes the region's work out of what an outer one has left. False if it does not fit. */
static bool fit_into(double *room, const Region *region)
{
    for (size_t w = 0; w < G_N_ELEMENTS(region->work); w++) {
        if (region->work[w] > room[w])
            return false;
    }
    for (size_t w = 0; w < G_N_ELEMENTS(region->work); w++)
        room[w] -= region->work[w];
    return true;
}

/* The number of the regions right after the outer one that lie within it. A small region fits
 * into a large one by chance too, so they must nearly fill it, unless it looks like one around the
 * whole program: the first to begin, run once, and with room for all the rest. */
static unsigned count_inner(const Region *regions, unsigned count, unsigned outer)
{
    double room[G_N_ELEMENTS(regions->work)];
    const double *work = regions[outer].work;
    for (size_t w = 0; w < G_N_ELEMENTS(room); w++)
        room[w] = NESTED_EXCESS * work[w];
    unsigned end = outer + 1;
    while (end < count && fit_into(room, &regions[end]))
        end++;
    bool filled = true;
    for (size_t w = 0; w < G_N_ELEMENTS(room); w++)
        filled &= room[w] <= (NESTED_EXCESS - NESTED_FILL) * work[w];
    const bool is_program = outer == 0 && end == count && regions->calls == 1;
    /* Two regions that ran equally often are more likely two kernels than one within the other. */
    if (end == outer + 2 && !(regions[outer + 1].calls > regions[outer].calls))
        return 0;
    return filled || is_program ? end - outer - 1 : 0;
}

/* LIKWID lists regions as they first began and does not say which of them nest, so their counts
 * must tell. Returns the name of one that holds others, or NULL. */
static const char *find_nested(Region *regions, unsigned count)
{
    const char *outer = NULL;
    for (unsigned i = 0; i < count; i++) {
        const unsigned inner = count_inner(regions, count, i);
        outer = inner > 0 && !outer ? regions[i].slice->block->region : outer;
        for (unsigned n = 0; n < inner; n++)
            regions[++i].is_nested = true;
    }
    return outer;
}

static void put_step_totals(Record *record, const Region *regions, unsigned count)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        double sum = 0, seconds = 0;
        for (const Region *region = regions; region < regions + count; region++) {
            if (!region->is_nested && isfinite(region->totals[metric])) {
                sum += region->totals[metric] * region->seconds;
                seconds += region->seconds;
            }
        }
        if (seconds > record_duration(record) / 2)
            importer_put(record, (Column){metric, ORIGIN_COUNTER, SCOPE_STEP, 0, NULL},
                         sum / seconds);
        else if (regions->slice->rates->values[metric])
            record_set_missing(record, metric, MISSING_IMPLAUSIBLE);
    }
}

/* Over the step's time, so that a CPU that left its regions early shows as one that did less. */
static void put_step_spread(Record *record, const Region *regions, unsigned count, Metric metric,
                            const Bitmap *cpus)
{
    if (!regions->slice->rates->values[metric] || record_missing(record, metric))
        return;
    g_autofree double *amounts = g_new0(double, hwloc_bitmap_last(cpus) + 1);
    for (const Region *region = regions; region < regions + count; region++) {
        const LikwidSlice *slice = region->slice;
        const double *rates = slice->rates->values[metric];
        for (unsigned i = 0; rates && !region->is_nested && i < slice->threads->len; i++) {
            const unsigned thread = thread_of(slice, i);
            amounts[cpu_of(slice, thread)] += rates[thread] * slice->block->seconds[thread];
        }
    }
    for (int cpu = -1; (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;) {
        importer_put(record, (Column){metric, ORIGIN_COUNTER, SCOPE_CPU, cpu, NULL},
                     amounts[cpu] / record_duration(record));
    }
}

static void put_region_totals(Record *record, const Region *region)
{
    const LikwidBlock *block = region->slice->block;
    Column column = {METRIC_REGION_TIME, ORIGIN_OS, SCOPE_REGION, -1, block->region};
    importer_put(record, column, region->seconds);
    column.metric = METRIC_REGION_CALLS;
    importer_put(record, column, region->calls);
    column.origin = ORIGIN_COUNTER;
    for (column.metric = 0; column.metric < METRIC_COUNT; column.metric++)
        importer_put(record, column, region->totals[column.metric]);
}

static void put_region_spread(Record *record, const Region *region)
{
    const LikwidSlice *slice = region->slice;
    const size_t needed = (1 + G_N_ELEMENTS(spread_metrics)) * slice->threads->len;
    if (record->columns->len + needed > RECORD_MAX_COLUMNS / 2) /* other groups need room, too */
        return;
    for (unsigned i = 0; i < slice->threads->len; i++) {
        const unsigned thread = thread_of(slice, i);
        Column column = {METRIC_REGION_TIME, ORIGIN_OS, SCOPE_REGION, cpu_of(slice, thread),
                         slice->block->region};
        importer_put(record, column, slice->block->seconds[thread]);
        column.origin = ORIGIN_COUNTER;
        for (size_t m = 0; m < G_N_ELEMENTS(spread_metrics); m++) {
            column.metric = spread_metrics[m];
            if (isfinite(region->totals[column.metric]))
                importer_put(record, column, slice->rates->values[column.metric][thread]);
        }
    }
}

static void set_precisions(Record *record, Precisions precisions)
{
    record_set_fact(record, FACT_PRECISIONS, precision_names[precisions]);
    g_hash_table_remove(record->facts, NOTE_PRECISION);
    if (precisions == PRECISION_DOUBLE || precisions == PRECISION_SINGLE) {
        g_autofree char *note = g_strdup_printf("LIKWID counted only the flops in %s precision.",
                                                precision_names[precisions]);
        record_set_fact(record, NOTE_PRECISION, note);
    }
}

static Precisions precisions_of(const Record *record)
{
    Precisions precisions = G_N_ELEMENTS(precision_names) - 1;
    while (precisions > 0 &&
           g_strcmp0(record_fact(record, FACT_PRECISIONS), precision_names[precisions]) != 0)
        precisions--;
    return precisions;
}

/* In a short region some channels may count nothing, so the longest one tells. */
static void describe_channels(Record *record, const Region *regions, unsigned count)
{
    const Region *longest = regions;
    for (const Region *region = regions; region < regions + count; region++)
        longest = region->seconds > longest->seconds ? region : longest;
    const LikwidRates *rates = longest->slice->rates;
    if (rates->channels > 0) {
        record_set_number(record, FACT_COUNTED_CHANNELS, rates->channels);
        record_set_fact(record, FACT_CHANNEL_EVENTS, rates->channel_events);
    }
    if (rates->extrapolated)
        record_set_fact(record, FACT_NOTE "channels",
                        "The memory bandwidth is LIKWID's estimate from some of the channels.");
}

/* Sets the facts that follow from the slices, and returns their CPUs. */
static Bitmap *describe_step(Record *record, const GArray *slices)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    Bitmap *cpus = hwloc_bitmap_alloc();
    unsigned dropped = 0;
    for (unsigned s = 0; s < slices->len; s++) {
        const LikwidSlice *slice = &g_array_index(slices, LikwidSlice, s);
        for (unsigned i = 0; i < slice->threads->len; i++) {
            const unsigned number = thread_of(slice, i);
            const LikwidThread *thread =
                &g_array_index(slice->block->threads, LikwidThread, number);
            g_hash_table_add(ranks, GINT_TO_POINTER(thread->rank));
            hwloc_bitmap_set(cpus, (unsigned)thread->cpu);
            dropped += slice->rates->dropped[number];
        }
    }
    importer_set_cpus(record, FACT_STEP_CPUS, cpus);
    record_set_number(record, FACT_STEP_TASKS, g_hash_table_size(ranks));
    record_set_number(record, FACT_STEP_CPUS_PER_TASK,
                      MAX(1, (unsigned)hwloc_bitmap_weight(cpus) / g_hash_table_size(ranks)));
    set_precisions(record, g_array_index(slices, LikwidSlice, 0).rates->precisions);
    if (dropped > 0)
        record_set_number(record, FACT_DROPPED "likwid", dropped);
    return cpus;
}

static void note_regions(Record *record, const char *outer)
{
    g_autofree char *note =
        outer
            ? g_strdup_printf("The totals cover the marked regions only. By their counts some lie "
                              "within others, such as \"%s\", and are not added again.",
                              outer)
            : g_strdup("The totals cover the marked regions only.");
    record_set_fact(record, FACT_NOTE "regions", note);
}

void likwid_fill_record(Record *record, const GArray *slices)
{
    const unsigned count = slices->len;
    g_autofree Region *regions = g_new0(Region, count);
    for (unsigned i = 0; i < count; i++)
        sum_up(&regions[i], &g_array_index(slices, LikwidSlice, i));
    const bool marked = regions->slice->block->region;
    if (marked)
        note_regions(record, find_nested(regions, count));
    double seconds = 0;
    for (unsigned i = 0; i < count; i++)
        seconds += regions[i].is_nested ? 0 : regions[i].seconds;
    record_add_row(record, seconds);

    g_autoptr(Bitmap) cpus = describe_step(record, slices);
    describe_channels(record, regions, count);
    put_step_totals(record, regions, count);
    for (size_t m = 0; m < G_N_ELEMENTS(spread_metrics); m++)
        put_step_spread(record, regions, count, spread_metrics[m], cpus);
    for (unsigned i = 0; marked && i < count; i++)
        put_region_totals(record, &regions[i]);
    for (unsigned i = 0; marked && i < count; i++)
        put_region_spread(record, &regions[i]);
    if (record->columns->len == RECORD_MAX_COLUMNS)
        record_set_fact(record, FACT_NOTE "room", "The last regions are too many to be listed.");
}

static char *column_key(const Column *column)
{
    return g_strdup_printf("%d %d %d %s", column->metric, column->scope, column->index,
                           column->label);
}

/* As MEM1 and MEM2 do on Zen 3, which has fewer counters than channels. */
static bool counts_other_channels(const Record *record, const Record *other)
{
    if (!record_fact(record, FACT_CHANNEL_EVENTS) || !record_fact(other, FACT_CHANNEL_EVENTS))
        return false;
    g_auto(GStrv) ours = g_strsplit(record_fact(record, FACT_CHANNEL_EVENTS), " ", -1);
    g_auto(GStrv) theirs = g_strsplit(record_fact(other, FACT_CHANNEL_EVENTS), " ", -1);
    for (char **name = theirs; *name; name++) {
        if (g_strv_contains((const char *const *)ours, *name))
            return false;
    }
    return true;
}

static void add_channels(Record *record, const Record *other)
{
    g_autofree char *events = g_strconcat(record_fact(record, FACT_CHANNEL_EVENTS), " ",
                                          record_fact(other, FACT_CHANNEL_EVENTS), NULL);
    record_set_fact(record, FACT_CHANNEL_EVENTS, events);
    record_set_number(record, FACT_COUNTED_CHANNELS,
                      record_number(record, FACT_COUNTED_CHANNELS) +
                          record_number(other, FACT_COUNTED_CHANNELS));
}

static GHashTable *number_columns(const Record *record)
{
    GHashTable *numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < record->columns->len; i++)
        g_hash_table_insert(numbers, column_key(record_column(record, i)), GUINT_TO_POINTER(i + 1));
    return numbers;
}

/* Of the column's like for that metric; -1 if there is none. */
static int number_of(GHashTable *numbers, Column column, Metric metric)
{
    column.metric = metric;
    g_autofree char *key = column_key(&column);
    return GPOINTER_TO_INT(g_hash_table_lookup(numbers, key)) - 1;
}

/* From Zen 4 on, MEMREAD and MEMWRITE each count one direction. */
static void add_up_directions(Record *record)
{
    g_autoptr(GHashTable) numbers = number_columns(record);
    for (unsigned i = 0, count = record->columns->len; i < count; i++) {
        Column column = *record_column(record, i);
        if (column.metric != METRIC_MEMORY_READ)
            continue;
        const int written = number_of(numbers, column, METRIC_MEMORY_WRITE);
        column.metric = METRIC_MEMORY_BANDWIDTH;
        if (written >= 0 && number_of(numbers, column, column.metric) < 0)
            importer_put(record, column, record_row(record, 0)[i] + record_row(record, 0)[written]);
    }
}

static void merge_facts(Record *record, const Record *other)
{
    const double dropped = record_number(other, FACT_DROPPED "likwid");
    if (dropped > 0)
        record_set_number(record, FACT_DROPPED "likwid",
                          dropped + fmax(record_number(record, FACT_DROPPED "likwid"), 0));
    GHashTableIter facts;
    g_hash_table_iter_init(&facts, other->facts);
    for (void *name, *value; g_hash_table_iter_next(&facts, &name, &value);) {
        if (!record_fact(record, name))
            record_set_fact(record, name, value);
    }
    set_precisions(record, precisions_of(record) | precisions_of(other));
}

void likwid_merge_records(Record *record, const Record *other, bool took_turns)
{
    g_autoptr(GHashTable) numbers = number_columns(record);
    const bool channels_add_up = counts_other_channels(record, other);
    const bool flops_add_up = !(precisions_of(record) & precisions_of(other));
    for (unsigned i = 0; i < other->columns->len; i++) {
        const Column *column = record_column(other, i);
        const double value = record_row(other, 0)[i];
        const int number = number_of(numbers, *column, column->metric);
        const bool is_flops = g_str_has_prefix(metric_info(column->metric)->name,
                                               metric_info(METRIC_FLOP_RATE)->name);
        const bool is_extent =
            column->metric == METRIC_REGION_TIME || column->metric == METRIC_REGION_CALLS;
        if (number < 0)
            importer_put(record, *column, value);
        else if ((is_flops && flops_add_up) || (is_extent && took_turns) ||
                 (column->metric == METRIC_MEMORY_BANDWIDTH && channels_add_up))
            record_put(record, number, record_row(record, 0)[number] + value);
    }
    if (took_turns)
        g_array_index(record->times, double, 0) += record_duration(other);
    if (channels_add_up)
        add_channels(record, other);
    add_up_directions(record);
    merge_facts(record, other);
}
