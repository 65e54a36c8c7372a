/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/digest.h"

#include "report/analysis/totals.h"

static void series_clear(void *series)
{
    g_free(((Series *)series)->values);
}

static void worker_clear(void *worker)
{
    g_free(((Worker *)worker)->values);
}

static GArray *array_new(size_t size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

GPtrArray *digest_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)digest_free);
}

/* A record with the same facts and CPUs, and no samples. */
static Record *share_description(const Record *record)
{
    Record *shared = record_new();
    g_hash_table_unref(shared->facts);
    g_array_unref(shared->cpus);
    shared->facts = g_hash_table_ref(record->facts);
    shared->cpus = g_array_ref(record->cpus);
    return shared;
}

/* WORK_COUNT for a column that says nothing of the spread of work. */
static WorkKind work_kind(const Column *column, Metric busy)
{
    if (column->scope == SCOPE_THREAD && column->metric == METRIC_TIME_USEFUL)
        return WORK_THREADS;
    if (column->scope == SCOPE_CPU && column->metric == METRIC_FLOP_RATE)
        return WORK_FLOPS;
    if (column->scope == SCOPE_TASK && column->metric == busy)
        return WORK_TASKS;
    return column->scope == SCOPE_CPU && column->metric == busy ? WORK_CORES : WORK_COUNT;
}

/* The hardware threads of a core are one worker. */
static Worker *worker_for(Digest *digest, WorkKind kind, int id, GHashTable *places)
{
    GArray *workers = digest->workers[kind];
    void *key = GSIZE_TO_POINTER((gsize)(guint)id * WORK_COUNT + kind);
    void *place;
    if (g_hash_table_lookup_extended(places, key, NULL, &place))
        return &g_array_index(workers, Worker, GPOINTER_TO_UINT(place));
    g_hash_table_insert(places, key, GUINT_TO_POINTER(workers->len));
    const Worker worker = {.id = id, .values = g_new0(float, digest->work_slices)};
    g_array_append_val(workers, worker);
    return &g_array_index(workers, Worker, workers->len - 1);
}

static void add_workers(Digest *digest, const Record *record, const Slices *fine,
                        const CoreMap *map, int limit)
{
    g_auto(Slices) slices = slices_coarsen(fine, limit);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    const Metric busy = digest_find(digest, METRIC_CPU_BUSY) ? METRIC_CPU_BUSY : METRIC_UNHALTED;
    digest->work_slices = slices.count;
    digest->work_ends = g_steal_pointer(&slices.ends);
    for (guint c = 0; c < record->columns->len; c++) {
        const Column *column = record_column(record, c);
        const WorkKind kind = work_kind(column, busy);
        if (kind == WORK_COUNT)
            continue;
        const int id =
            column->scope == SCOPE_CPU ? core_of_cpu(map, column->index).id : column->index;
        Worker *worker = worker_for(digest, kind, id, places);
        if (kind == WORK_THREADS)
            worker->label = g_string_chunk_insert(digest->strings, column->label);
        for (int s = 0; s < slices.count; s++) {
            const float value = slices_at(&slices, s, c);
            if (isnan(value))
                continue;
            worker->values[s] += value;
            worker->total += value * (digest->work_ends[s] - slice_start(digest->work_ends, s));
        }
    }
}

/* A region is analysed like a step that did nothing else: this is that step's record, or NULL. */
static Record *region_record(const Record *record, const GArray *columns)
{
    const float *row = record_row(record, record->times->len - 1);
    double seconds = 0;
    for (guint i = 0; i < columns->len; i++) {
        const guint c = g_array_index(columns, guint, i);
        const Column *column = record_column(record, c);
        if (column->metric == METRIC_REGION_TIME && (column->index < 0 || seconds == 0))
            seconds = row[c];
    }
    if (!(seconds > 0) || isinf(seconds))
        return NULL;
    Record *region = share_description(record);
    record_add_row(region, seconds);
    for (guint i = 0; i < columns->len; i++) {
        const guint c = g_array_index(columns, guint, i);
        const Column *column = record_column(record, c);
        const Scope scope = column->index < 0 ? SCOPE_STEP : SCOPE_CPU;
        const Column plain = {column->metric, column->origin, scope, column->index, NULL};
        record_put(region, record_add_column(region, plain), row[c]);
    }
    return region;
}

static void add_regions(Digest *digest, const Record *record)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint c = 0; record->times->len > 0 && c < record->columns->len; c++) {
        const Column *column = record_column(record, c);
        if (column->scope != SCOPE_REGION)
            continue;
        GArray *columns = g_hash_table_lookup(by_name, column->label);
        if (!columns) {
            columns = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(by_name, (char *)column->label, columns);
            g_ptr_array_add(regions, columns);
        }
        g_array_append_val(columns, c);
    }
    for (guint i = 0; i < regions->len; i++) {
        const GArray *columns = regions->pdata[i];
        g_autoptr(Record) alone = region_record(record, columns);
        if (!alone)
            continue;
        Digest *region = digest_new(alone, digest->machine, 1);
        const char *name = record_column(record, g_array_index(columns, guint, 0))->label;
        region->region = g_string_chunk_insert(region->strings, name);
        g_ptr_array_add(digest->regions, region);
    }
}

static const char *fact_or(const Record *record, const char *name, const char *otherwise)
{
    const char *value = record_fact(record, name);
    return value ? value : otherwise;
}

/* Times beyond the year 3000 are nonsense, and would swallow the step's duration in rounding. */
static double start_of(const Record *record)
{
    const double start =
        fmax(record_number(record, FACT_STEP_START), record_number(record, FACT_STEP_OFFSET));
    return start > 0 && start < 3.3e10 ? start : 0;
}

Digest *digest_new(const Record *record, const Machine *machine, int work_slices)
{
    g_auto(CoreMap) map = core_map_new(record, machine);
    g_auto(Slices) slices = slices_of_record(record, TIMELINE_MAX_BINS);
    Digest *digest = g_new(Digest, 1);
    *digest = (Digest){
        .record = share_description(record),
        .node = fact_or(record, FACT_NODE_NAME, "unnamed"),
        .step = fact_or(record, FACT_STEP_ID, "0"),
        .machine = machine,
        .domains = map.domains,
        .step_cores = core_set_new(record, FACT_STEP_CPUS, &map),
        .job_cores = core_set_new(record, FACT_JOB_CPUS, &map),
        .tasks = (int)fmin(fmax(record_number(record, FACT_STEP_TASKS), 1), RECORD_MAX_CPUS),
        .start = start_of(record),
        .duration = record_duration(record),
        .until = start_of(record) + record_duration(record),
        .complete = record_number(record, FACT_STEP_COMPLETE) == 1,
        .slices = slices.count,
        .ends = g_memdup2(slices.ends, slices.count * sizeof(double)),
        .series = array_new(sizeof(Series), series_clear),
        .functions = array_new(sizeof(FunctionTime), NULL),
        .regions = digest_array_new(),
        .strings = g_string_chunk_new(256),
    };
    for (WorkKind kind = 0; kind < WORK_COUNT; kind++)
        digest->workers[kind] = array_new(sizeof(Worker), worker_clear);
    totals_add(digest, record, &slices, &map);
    add_workers(digest, record, &slices, &map, work_slices);
    add_regions(digest, record);
    return digest;
}

void digest_set_gpu(Digest *digest, const Machine *gpu)
{
    digest->gpu = gpu;
    for (guint r = 0; r < digest->regions->len; r++)
        ((Digest *)digest->regions->pdata[r])->gpu = gpu;
}

void digest_free(Digest *digest)
{
    if (!digest)
        return;
    record_free(digest->record);
    core_set_clear(&digest->step_cores);
    core_set_clear(&digest->job_cores);
    g_free(digest->ends);
    g_array_unref(digest->series);
    g_free(digest->memory_peaks);
    g_free(digest->work_ends);
    for (WorkKind kind = 0; kind < WORK_COUNT; kind++)
        g_array_unref(digest->workers[kind]);
    g_array_unref(digest->functions);
    g_ptr_array_unref(digest->regions);
    g_string_chunk_free(digest->strings);
    g_free(digest);
}

const Series *digest_find(const Digest *digest, Metric metric)
{
    for (guint i = 0; i < digest->series->len; i++) {
        if (g_array_index(digest->series, Series, i).metric == metric)
            return &g_array_index(digest->series, Series, i);
    }
    return NULL;
}

double digest_mean(const Digest *digest, const Series *series)
{
    double sum = 0, seconds = 0;
    for (int s = 0; s < digest->slices; s++) {
        const double length = digest->ends[s] - slice_start(digest->ends, s);
        if (!isnan(series->values[s])) {
            sum += series->values[s] * length;
            seconds += length;
        }
    }
    return sum / seconds;
}

double digest_work(const Digest *digest, const Worker *worker, double from, double to)
{
    from -= digest->start;
    to -= digest->start;
    if (from <= 0 && to >= digest->duration)
        return worker->total;
    double work = 0;
    for (int s = 0; s < digest->work_slices; s++) {
        const double overlap =
            MIN(to, digest->work_ends[s]) - MAX(from, slice_start(digest->work_ends, s));
        if (overlap > 0)
            work += worker->values[s] * overlap;
    }
    return work;
}
