/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/slow_nodes.h"

#include <string.h>

enum {
    LEAST_SLOW_JOBS = 3,
    MAX_NODES = 200000,
};

/* Sound processors of one model differ by a few percent under load. */
static const double SLOW_SPEED = 0.93;

/* One job whose node had little to do must not outweigh many ordinary ones. */
static const double LEAST_SPEED = 0.25, MOST_SPEED = 1.25;

GHashTable *node_histories_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

static NodeHistory *find_history(GHashTable *histories, const char *name)
{
    NodeHistory *history = g_hash_table_lookup(histories, name);
    if (!history && g_hash_table_size(histories) < MAX_NODES) {
        const size_t size = strlen(name) + 1;
        history = g_malloc0(sizeof *history + size);
        memcpy(history->name, name, size);
        g_hash_table_insert(histories, history->name, history);
    }
    return history;
}

void node_histories_add(GHashTable *histories, const Run *run, guint32 place)
{
    NodeSpeed node = {0};
    for (guint32 n = 0; n < run->row.entry.numbers.node_count; n++) {
        entry_next_node(&run->row.entry, n, &node);
        NodeHistory *history = isnan(node.speed) ? NULL : find_history(histories, node.name);
        if (!history)
            continue;
        if (history->jobs++ == 0 || node.speed < history->slowest) {
            history->slowest = node.speed;
            history->slowest_run = place;
        }
        history->slow_jobs += node.speed < SLOW_SPEED;
        history->speed_sum += CLAMP(node.speed, LEAST_SPEED, MOST_SPEED);
    }
}

static int slowest_first(const void *a, const void *b)
{
    const NodeHistory *x = *(NodeHistory *const *)a, *y = *(NodeHistory *const *)b;
    const double difference = x->speed_sum / x->jobs - y->speed_sum / y->jobs;
    return difference == 0 ? strcmp(x->name, y->name) : difference < 0 ? -1 : 1;
}

GPtrArray *slow_nodes_find(GHashTable *histories)
{
    GPtrArray *slow = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, histories);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const NodeHistory *history = value;
        if (history->slow_jobs >= LEAST_SLOW_JOBS && history->slow_jobs > history->jobs / 2)
            g_ptr_array_add(slow, value);
    }
    g_ptr_array_sort(slow, slowest_first);
    return slow;
}
