/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/peaks.h"

#include "report/analysis/slices.h"

/* A digest's use changes by some bytes. */
typedef struct {
    double time, bytes;
} Change;

/* At one time, what is given back goes first. */
static int compare_changes(const void *a, const void *b)
{
    const Change *x = a, *y = b;
    if (x->time != y->time)
        return x->time < y->time ? -1 : 1;
    return (x->bytes > y->bytes) - (x->bytes < y->bytes);
}

static void add_changes(const Digest *digest, double from, double to, GArray *changes)
{
    double level = 0, end = from;
    for (int s = 0; digest->memory_peaks && s < digest->slices; s++) {
        const double start = digest->start + slice_start(digest->ends, s);
        const double peak = digest->memory_peaks[s];
        if (start >= to || digest->start + digest->ends[s] <= from || isnan(peak))
            continue;
        if (peak != level || end == from)
            g_array_append_vals(changes, &(Change){fmax(start, from), peak - level}, 1);
        level = peak;
        end = digest->start + digest->ends[s];
    }
    if (level > 0)
        g_array_append_vals(changes, &(Change){end, -level}, 1);
}

double memory_peak(const GPtrArray *digests, double from, double to)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (guint i = 0; i < digests->len; i++)
        add_changes(digests->pdata[i], from, to, changes);
    if (digests->len > 1)
        g_array_sort(changes, compare_changes);
    double level = 0, peak = NAN;
    for (guint i = 0; i < changes->len; i++) {
        level += g_array_index(changes, Change, i).bytes;
        peak = fmax(peak, level);
    }
    return peak;
}
