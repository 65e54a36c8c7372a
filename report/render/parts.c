/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/parts.h"

static int compare_doubles(double a, double b)
{
    return (a > b) - (a < b);
}

static double core_time(const Part *part)
{
    return isfinite(part->elapsed) ? part->elapsed * MAX(part->cores, 1) : 0;
}

static int by_importance(const void *left, const void *right)
{
    const Part *a = *(Part *const *)left, *b = *(Part *const *)right;
    if (a->outlier != b->outlier)
        return b->outlier - a->outlier;
    return compare_doubles(core_time(b), core_time(a));
}

GPtrArray *parts_choose(const GPtrArray *parts, size_t limit)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < parts->len; i++)
        g_ptr_array_add(ranked, parts->pdata[i]);
    g_ptr_array_sort(ranked, by_importance);
    g_autoptr(GHashTable) best = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < MIN(limit, ranked->len); i++)
        g_hash_table_add(best, ranked->pdata[i]);

    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < parts->len; i++)
        if (g_hash_table_contains(best, parts->pdata[i]))
            g_ptr_array_add(chosen, parts->pdata[i]);
    return chosen;
}

static int ascending(const void *a, const void *b)
{
    return compare_doubles(*(const double *)a, *(const double *)b);
}

Spread parts_spread(const GPtrArray *parts, Metric metric)
{
    g_autofree double *values = g_new(double, parts->len);
    size_t count = 0;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        values[count] = metric == METRIC_COUNT ? part->elapsed : part_value(part, metric);
        count += isfinite(values[count]) ? 1 : 0;
    }
    if (count == 0)
        return (Spread){NAN, NAN, NAN};
    qsort(values, count, sizeof *values, ascending);
    return (Spread){values[0], (values[(count - 1) / 2] + values[count / 2]) / 2,
                    values[count - 1]};
}

typedef struct {
    const PatternInfo *pattern;
    int count;
} Tally;

static int commonest_first(const void *a, const void *b)
{
    return ((const Tally *)b)->count - ((const Tally *)a)->count;
}

char *parts_verdicts(const GPtrArray *parts)
{
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (guint i = 0; i < parts->len; i++) {
        const PatternInfo *pattern = part_verdict(parts->pdata[i])->pattern;
        guint t = 0;
        while (t < tallies->len && g_array_index(tallies, Tally, t).pattern != pattern)
            t++;
        if (t == tallies->len)
            g_array_append_vals(tallies, &(Tally){.pattern = pattern}, 1);
        g_array_index(tallies, Tally, t).count++;
    }
    g_array_sort(tallies, commonest_first);
    GString *text = g_string_new(NULL);
    for (guint t = 0; t < tallies->len; t++) {
        const Tally *tally = &g_array_index(tallies, Tally, t);
        g_string_append_printf(text, "%s%d %s", t > 0 ? ", " : "", tally->count,
                               tally->pattern->name);
    }
    return g_string_free(text, FALSE);
}
