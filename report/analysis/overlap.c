/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/overlap.h"

static bool has_counts(const Digest *digest)
{
    for (guint i = 0; i < digest->series->len; i++) {
        const Series *series = &g_array_index(digest->series, Series, i);
        if (series->origin == ORIGIN_COUNTER && metric_info(series->metric)->owner == OWNER_CPUS)
            return true;
    }
    return false;
}

/* Between equals, the one that started first. */
static bool outranks(const Digest *later, const Digest *earlier)
{
    if (has_counts(later) != has_counts(earlier))
        return has_counts(later);
    return later->step_cores.cpu_count > earlier->step_cores.cpu_count;
}

/* Cuts come in order of their beginning, so only the last interval can be affected. */
static void cut_out(GArray *own, const Digest *other)
{
    const double from = other->start, to = other->start + other->duration;
    if (own->len == 0)
        return;
    const Interval last = g_array_index(own, Interval, own->len - 1);
    if (to <= last.from || from >= last.to)
        return;
    g_array_set_size(own, own->len - 1);
    if (from > last.from)
        g_array_append_vals(own, &(Interval){last.from, from}, 1);
    if (to < last.to)
        g_array_append_vals(own, &(Interval){to, last.to}, 1);
}

GPtrArray *overlap_own_times(const GPtrArray *digests)
{
    GPtrArray *own = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < digests->len; i++) {
        const Digest *digest = digests->pdata[i];
        g_ptr_array_add(own, g_array_new(FALSE, FALSE, sizeof(Interval)));
        g_array_append_vals(own->pdata[i], &(Interval){digest->start, digest->until}, 1);
        for (guint r = 0; r < running->len;) {
            const guint e = g_array_index(running, guint, r);
            const Digest *earlier = digests->pdata[e];
            if (earlier->until <= digest->start) {
                g_array_remove_index(running, r);
                continue;
            }
            r++;
            if (!core_sets_intersect(&digest->step_cores, &earlier->step_cores))
                continue;
            if (outranks(digest, earlier))
                cut_out(own->pdata[e], digest);
            else
                cut_out(own->pdata[i], earlier);
        }
        g_array_append_val(running, i);
    }
    return own;
}
