/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/events/readings.h"

#include <math.h>
#include <string.h>

/* An event with a code or mask of its own only borrows the name. */
static bool is_named(const Event *event, const char *name)
{
    return strcmp(event->name, name) == 0 && !strchr(event->options, '=');
}

static const Event *find_event(const EventSet *set, const Reading *reading)
{
    if (isnan(reading->count) || strchr(reading->counter, ':'))
        return NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, set->events);
    for (gpointer event; g_hash_table_iter_next(&iterator, NULL, &event);)
        if (is_named(event, reading->event))
            return event;
    return NULL;
}

bool readings_knows(const EventSet *set, const Reading *reading)
{
    return find_event(set, reading) != NULL;
}

static const Event **find_events(const EventSet *set, const Reading *readings, size_t count)
{
    const Event **events = g_new(const Event *, count);
    for (size_t i = 0; i < count; i++)
        events[i] = find_event(set, &readings[i]);
    return events;
}

/* LIKWID's groups count one precision, or some of the channels, at a time. */
static bool part_suffices(Metric metric)
{
    return metric == METRIC_MEMORY_BANDWIDTH ||
           g_str_has_prefix(metric_info(metric)->name, metric_info(METRIC_FLOP_RATE)->name);
}

double readings_amount(const EventSet *set, Metric metric, const Reading *readings, size_t count)
{
    g_autofree const Event **events = find_events(set, readings, count);
    g_autofree double *counts = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        counts[i] = readings[i].count;

    g_autoptr(GPtrArray) sums = eventset_sums(set, events, count);
    double amount = 0;
    int parts = 0;
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = sums->pdata[i];
        if (sum->metric != metric)
            continue;
        amount += sum_evaluate(sum, events, counts, count);
        if (sum->part < 0)
            return amount;
        parts++;
    }
    return parts > 0 && (parts == set->part_counts[metric] || part_suffices(metric)) ? amount : NAN;
}

int readings_channels(const EventSet *set, const Reading *readings, size_t count)
{
    g_autofree const Event **events = find_events(set, readings, count);
    g_autoptr(GPtrArray) sums = eventset_sums(set, events, count);
    int channels = 0;
    for (guint s = 0; s < sums->len; s++) {
        const Sum *sum = sums->pdata[s];
        for (size_t i = 0; i < count && sum->metric == METRIC_MEMORY_BANDWIDTH; i++)
            channels += events[i] == g_array_index(sum->terms, Term, 0).event;
    }
    return MIN(channels, set->channels);
}

static bool sets_agree(const EventSet *a, const EventSet *b, const Reading *readings, size_t count)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (islessgreater(readings_amount(a, metric, readings, count),
                          readings_amount(b, metric, readings, count)))
            return false;
    return true;
}

static size_t count_known(const EventSet *set, const Reading *readings, size_t count)
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += readings_knows(set, &readings[i]);
    return known;
}

const EventSet *readings_guess_set(const GPtrArray *sets, const Reading *readings, size_t count)
{
    const EventSet *best = NULL;
    size_t most_known = 0;
    bool ambiguous = false;
    for (guint i = 0; i < sets->len; i++) {
        const EventSet *set = sets->pdata[i];
        const size_t known = count_known(set, readings, count);
        if (known > most_known) {
            best = set;
            most_known = known;
            ambiguous = false;
        } else if (best && known == most_known) {
            ambiguous |= !sets_agree(best, set, readings, count);
            /* With too few channels the counted ones would be understated. */
            if (set->channels > best->channels)
                best = set;
        }
    }
    return ambiguous ? NULL : best;
}
