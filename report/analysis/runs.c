/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/runs.h"

#include "report/analysis/groups.h"

#include <string.h>

/* Slurm starts a step's nodes within seconds of each other. More than this is a wrong clock. */
static const double MAX_LAUNCH_SECONDS = 30;

typedef struct {
    GPtrArray *digests;
    GHashTable *seen; /* each step that it has to the set of its nodes */
} OpenRun;

static void open_run_free(void *data)
{
    OpenRun *run = data;
    g_hash_table_unref(run->seen);
    g_free(run);
}

/* A step runs once on a node, and on no more nodes than its job has. A record beyond that is of
 * another job with the same id. */
static bool has_room_for(const OpenRun *run, const Digest *digest)
{
    GHashTable *nodes = g_hash_table_lookup(run->seen, digest->step);
    const double most =
        strcmp(digest->step, "batch") == 0 ? 1 : digest_number(digest, FACT_JOB_NODES);
    return !nodes ||
           !(g_hash_table_contains(nodes, digest->node) || g_hash_table_size(nodes) == most);
}

static void add_to_run(Digest *digest, GHashTable *open, GPtrArray *runs)
{
    const char *cluster = digest_fact(digest, FACT_JOB_CLUSTER);
    g_autofree char *key = g_strdup_printf("%s/%g", cluster ? cluster : "",
                                           fmax(digest_number(digest, FACT_JOB_RESTART), 0));
    OpenRun *run = g_hash_table_lookup(open, key);
    if (!run || !has_room_for(run, digest)) {
        run = g_new(OpenRun, 1);
        run->digests = g_ptr_array_new();
        run->seen = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                          (GDestroyNotify)g_hash_table_unref);
        g_ptr_array_add(runs, run->digests);
        g_hash_table_insert(open, g_steal_pointer(&key), run);
    }
    if (!g_hash_table_contains(run->seen, digest->step))
        g_hash_table_insert(run->seen, (char *)digest->step,
                            g_hash_table_new(g_str_hash, g_str_equal));
    g_hash_table_add(g_hash_table_lookup(run->seen, digest->step), (char *)digest->node);
    g_ptr_array_add(run->digests, digest);
}

static void move_to(Digest *digest, double start)
{
    digest->start = start;
    digest->until = start + digest->duration;
}

/* The batch script's node keeps the time, since its steps must lie within it. */
static void align_step(const GPtrArray *step, const char *batch_node)
{
    double start = ((const Digest *)step->pdata[step->len / 2])->start;
    for (guint i = 0; i < step->len; i++) {
        const Digest *digest = step->pdata[i];
        if (g_strcmp0(digest->node, batch_node) == 0)
            start = digest->start;
    }
    for (guint i = 0; i < step->len; i++) {
        Digest *digest = step->pdata[i];
        if (fabs(digest->start - start) > MAX_LAUNCH_SECONDS)
            move_to(digest, start);
    }
}

/* A step whose collector died went on unmeasured: as long as on its other nodes or, for all we
 * know, until the next step or the job's end. That time is a gap, not idleness. */
static void extend_incomplete(const GPtrArray *step, double otherwise)
{
    double end = NAN;
    for (guint i = 0; i < step->len; i++) {
        const Digest *digest = step->pdata[i];
        if (digest->complete)
            end = fmax(end, digest->until);
    }
    for (guint i = 0; i < step->len; i++) {
        Digest *digest = step->pdata[i];
        if (!digest->complete)
            digest->until = fmax(digest->until, isnan(end) ? otherwise : end);
    }
}

/* The start of the first digest that begins at or after the time, or else the given end. */
static double next_start(const GPtrArray *run, double time, double end)
{
    guint low = 0, high = run->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (((const Digest *)run->pdata[middle])->start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < run->len ? ((const Digest *)run->pdata[low])->start : end;
}

static const char *find_batch_node(const GPtrArray *run)
{
    for (guint i = 0; i < run->len; i++) {
        const Digest *digest = run->pdata[i];
        if (strcmp(digest->step, "batch") == 0)
            return digest->node;
    }
    return NULL;
}

/* Returns the run's start. */
static double put_on_one_clock(GPtrArray *run)
{
    g_autoptr(GPtrArray) steps = digests_group(run, digest_step);
    const char *batch_node = find_batch_node(run);
    for (guint s = 0; s < steps->len; s++)
        align_step(steps->pdata[s], batch_node);
    digests_sort_by_start(run);

    const double start = ((const Digest *)run->pdata[0])->start;
    double end = 0;
    for (guint i = 0; i < run->len; i++) {
        Digest *digest = run->pdata[i];
        move_to(digest, digest->start - start);
        end = fmax(end, digest->until);
    }
    for (guint s = 0; s < steps->len; s++) {
        const GPtrArray *step = steps->pdata[s];
        const Digest *last = step->pdata[step->len - 1];
        extend_incomplete(step, next_start(run, nextafter(last->until, INFINITY), end));
    }
    return start;
}

GPtrArray *runs_split(GPtrArray *digests, GArray *starts)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) open =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, open_run_free);
    digests_sort_by_start(digests);
    for (guint i = 0; i < digests->len; i++)
        add_to_run(digests->pdata[i], open, runs);
    for (guint r = 0; r < runs->len; r++) {
        const double start = put_on_one_clock(runs->pdata[r]);
        g_array_append_val(starts, start);
    }
    return runs;
}
