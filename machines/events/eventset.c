/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/events/eventset.h"

#include <math.h>

const EventSet *eventsets_find(const GPtrArray *sets, const char *text)
{
    for (guint i = 0; i < sets->len; i++) {
        const EventSet *set = sets->pdata[i];
        if (g_strv_contains((const char *const *)set->likwid_names, text) ||
            (set->cpu_models && g_regex_match(set->cpu_models, text, 0, NULL)))
            return set;
    }
    return NULL;
}

/* Whether the events, of which some may be NULL, include all that the sum needs. */
static bool sum_is_covered(const Sum *sum, const Event *const *events, size_t count)
{
    for (guint t = 0; t < sum->terms->len; t++) {
        size_t i = 0;
        while (i < count && events[i] != g_array_index(sum->terms, Term, t).event)
            i++;
        if (i == count)
            return false;
    }
    return true;
}

GPtrArray *eventset_sums(const EventSet *set, const Event *const *events, size_t count)
{
    GPtrArray *sums = g_ptr_array_new();
    unsigned parts_found[METRIC_COUNT] = {0};
    for (int whole = 1; whole >= 0; whole--) {
        for (guint i = 0; i < set->sums->len; i++) {
            Sum *sum = &g_array_index(set->sums, Sum, i);
            const unsigned parts = sum->part < 0 ? ~0U : 1U << sum->part;
            if ((sum->part < 0) != whole || (parts_found[sum->metric] & parts) ||
                !sum_is_covered(sum, events, count))
                continue;
            parts_found[sum->metric] |= parts;
            g_ptr_array_add(sums, sum);
        }
    }
    return sums;
}

double sum_evaluate(const Sum *sum, const Event *const *events, const double *counts, size_t count)
{
    double above = 0, below = 0;
    bool divides = false;
    for (guint t = 0; t < sum->terms->len; t++) {
        const Term *term = &g_array_index(sum->terms, Term, t);
        divides |= term->divides;
        for (size_t i = 0; i < count; i++)
            if (events[i] == term->event)
                *(term->divides ? &below : &above) += term->weight * counts[i];
    }
    if (!divides)
        return above;
    return below > 0 ? above / below : NAN;
}
