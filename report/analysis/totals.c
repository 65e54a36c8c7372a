/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/totals.h"

#include <string.h>

/* A step that did nothing still has some weight. */
static const double LEAST_ACTIVITY = 0.01;

/* A sum over CPUs or sockets is scaled up for a few that have no value, and missing beyond that. */
static const double LEAST_VALID_SHARE = 0.9;

/* The columns of one metric and origin at their widest scope. */
typedef struct {
    Scope scope;
    GArray *columns; /* guint */
} Group;

static float *append_series(Digest *digest, Metric metric, Origin origin, const char *device)
{
    const Series series = {metric, origin, device, g_new(float, digest->slices)};
    g_array_append_val(digest->series, series);
    return series.values;
}

static void add_to_group(Group *group, Scope scope, guint column)
{
    if (!group->columns)
        *group = (Group){scope, g_array_new(FALSE, FALSE, sizeof(guint))};
    if (scope < group->scope) {
        group->scope = scope;
        g_array_set_size(group->columns, 0);
    }
    if (scope == group->scope)
        g_array_append_val(group->columns, column);
}

static float combine(const Slices *slices, int slice, const GArray *columns, const MetricInfo *info)
{
    double sum = 0;
    guint valid = 0;
    for (guint i = 0; i < columns->len; i++) {
        const float value = slices_at(slices, slice, g_array_index(columns, guint, i));
        if (!isnan(value)) {
            sum += value;
            valid++;
        }
    }
    if (valid == 0 || info->aggregation == AGGREGATE_MEAN)
        return (float)(sum / valid);
    /* A task without a value has ended. */
    if (info->owner == OWNER_PROCESS)
        return (float)sum;
    return valid >= LEAST_VALID_SHARE * columns->len ? (float)(sum * columns->len / valid) : NAN;
}

static bool has_values(const Slices *slices, const GArray *columns)
{
    for (int s = 0; s < slices->count; s++) {
        for (guint i = 0; i < columns->len; i++) {
            if (!isnan(slices_at(slices, s, g_array_index(columns, guint, i))))
                return true;
        }
    }
    return false;
}

static void add_devices(Digest *digest, const Record *record, const Slices *slices,
                        const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const guint c = g_array_index(columns, guint, i);
        const Column *column = record_column(record, c);
        g_autofree char *device =
            *column->label ? g_strdup(column->label)
                           : g_strdup_printf("%s %d", scope_name(column->scope), column->index);
        float *values = append_series(digest, column->metric, column->origin,
                                      g_string_chunk_insert_const(digest->strings, device));
        for (int s = 0; s < slices->count; s++)
            values[s] = slices_at(slices, s, c);
    }
}

static void add_group(Digest *digest, const Record *record, const Slices *slices,
                      const GArray *columns)
{
    const Column *first = record_column(record, g_array_index(columns, guint, 0));
    const MetricInfo *info = metric_info(first->metric);
    if (!has_values(slices, columns))
        return;
    if (info->owner == OWNER_DEVICE) {
        add_devices(digest, record, slices, columns);
        return;
    }
    float *values = append_series(digest, first->metric, first->origin, NULL);
    for (int s = 0; s < slices->count; s++)
        values[s] = combine(slices, s, columns, info);
}

static void add_groups(Digest *digest, const Record *record, const Slices *slices)
{
    Group groups[METRIC_COUNT * ORIGIN_COUNT] = {0};
    for (guint c = 0; c < record->columns->len; c++) {
        const Column *column = record_column(record, c);
        if (column->scope <= SCOPE_CPU)
            add_to_group(&groups[column->metric * ORIGIN_COUNT + column->origin], column->scope, c);
    }
    for (size_t g = 0; g < G_N_ELEMENTS(groups); g++) {
        if (groups[g].columns) {
            add_group(digest, record, slices, groups[g].columns);
            g_array_unref(groups[g].columns);
        }
    }
}

/* Where the memory controllers' counts are not the job's, its own cache misses stand in. */
static void add_bandwidth_from_misses(Digest *digest)
{
    const Series *counted = digest_find(digest, METRIC_MEMORY_BANDWIDTH);
    const Series *misses = digest_find(digest, METRIC_MISS_BANDWIDTH);
    if (!misses || (counted && counted->origin == ORIGIN_COUNTER))
        return;
    const float *estimate = misses->values;
    memcpy(append_series(digest, METRIC_MEMORY_BANDWIDTH, ORIGIN_COUNTER, NULL), estimate,
           digest->slices * sizeof(float));
    digest->bandwidth_from_misses = true;
}

/* Two busy threads of one core are one core in use: scales busy CPUs down to that. */
static void discount_siblings(const Digest *digest, const Record *record, const Slices *slices,
                              const CoreMap *map, Metric metric, float *busy)
{
    const guint cores = digest->step_cores.cores->len;
    g_autofree float *by_core = g_new0(float, cores * slices->count);
    for (guint c = 0; c < record->columns->len; c++) {
        const Column *column = record_column(record, c);
        if (column->metric != metric || column->scope != SCOPE_CPU)
            continue;
        const int core = core_set_find(&digest->step_cores, core_of_cpu(map, column->index).id);
        for (int s = 0; core >= 0 && s < slices->count; s++)
            by_core[s * cores + core] += fmaxf(slices_at(slices, s, c), 0);
    }
    for (int s = 0; s < slices->count; s++) {
        for (guint core = 0; core < cores; core++)
            busy[s] -= MAX(by_core[s * cores + core] - 1, 0);
    }
}

static void add_cores_in_use(Digest *digest, const Record *record, const Slices *slices,
                             const CoreMap *map)
{
    const guint cores = digest->step_cores.cores->len;
    const Series *found = digest_find(digest, METRIC_CPU_BUSY);
    if (!found)
        found = digest_find(digest, METRIC_UNHALTED);
    digest->activity = found ? fmax(digest_mean(digest, found), LEAST_ACTIVITY) : cores;
    if (!found)
        return;
    const Series busy = *found;
    float *used = append_series(digest, METRIC_CPU_UTILIZATION, busy.origin, NULL);
    memcpy(used, busy.values, digest->slices * sizeof(float));
    if ((guint)digest->step_cores.cpu_count > cores)
        discount_siblings(digest, record, slices, map, busy.metric, used);
    for (int s = 0; s < digest->slices; s++)
        used[s] = used[s] > (float)cores ? (float)cores : used[s] < 0 ? 0 : used[s];
}

static void add_memory_peaks(Digest *digest, const Record *record)
{
    const Series *used = digest_find(digest, METRIC_MEMORY_USED);
    if (!used)
        return;
    digest->memory_peaks = g_memdup2(used->values, digest->slices * sizeof(float));
    for (guint c = 0; c < record->columns->len; c++) {
        if (record_column(record, c)->metric != METRIC_MEMORY_USED)
            continue;
        for (guint row = 0, s = 0; row < record->times->len; row++) {
            s += record_row_start(record, row) >= digest->ends[s];
            if (isfinite(record_row(record, row)[c]))
                digest->memory_peaks[s] =
                    fmaxf(digest->memory_peaks[s], record_row(record, row)[c]);
        }
    }
}

static void add_functions(Digest *digest, const Record *record, const Slices *slices)
{
    for (guint c = 0; c < record->columns->len; c++) {
        const Column *column = record_column(record, c);
        if (column->scope != SCOPE_FUNCTION || column->metric != METRIC_TIME_FUNCTION)
            continue;
        FunctionTime function = {g_string_chunk_insert(digest->strings, column->label), 0};
        for (int s = 0; s < slices->count; s++) {
            function.seconds += fmaxf(slices_at(slices, s, c), 0) *
                                (slices->ends[s] - slice_start(slices->ends, s));
        }
        g_array_append_val(digest->functions, function);
    }
}

void totals_add(Digest *digest, const Record *record, const Slices *slices, const CoreMap *map)
{
    add_groups(digest, record, slices);
    add_bandwidth_from_misses(digest);
    add_cores_in_use(digest, record, slices, map);
    add_memory_peaks(digest, record);
    add_functions(digest, record, slices);
}
