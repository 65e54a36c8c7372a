/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/cockpit_samples.h"

/* A sample of more than this many times its ceiling comes from a counter that overflowed. */
#define MOST_OVER_CEILING 4

enum {
    MAX_ROWS = 50000
};

static const char *const levels[LEVEL_COUNT] = {"hwthread", "core",        "memoryDomain",
                                                "socket",   "accelerator", "node"};

typedef struct {
    Column column;
    double values[]; /* one a row */
} Series;

static void count_units(Samples *table)
{
    const GArray *topology = table->node->record->cpus;
    for (unsigned i = 0; i < topology->len; i++) {
        const Cpu *cpu = &g_array_index(topology, Cpu, i);
        const int highest = MAX(MAX(cpu->cpu, cpu->core), MAX(cpu->numa, cpu->socket));
        table->unit_count = MAX(table->unit_count, (size_t)highest + 1);
    }
    for (Level level = 0; level < LEVEL_GPU; level++)
        table->units[level] = g_new0(Unit, table->unit_count + 1);
    for (unsigned i = topology->len; i-- > 0;) {
        const Cpu *cpu = &g_array_index(topology, Cpu, i);
        const int owned = hwloc_bitmap_isset(table->node->cpus, (unsigned)cpu->cpu);
        const int numbers[LEVEL_GPU] = {cpu->cpu, cpu->core, cpu->numa, cpu->socket};
        for (Level level = 0; level < LEVEL_GPU; level++) {
            Unit *unit = &table->units[level][numbers[level]];
            *unit = (Unit){unit->cpus + 1, unit->owned_cpus + owned, cpu->cpu};
        }
    }
}

/* Whether what is measured at this level is the job's alone. */
static bool is_jobs_own(const Samples *table, Level level)
{
    if (!table->node->shared || level <= LEVEL_CORE || level == LEVEL_GPU)
        return true;
    if (level == LEVEL_NODE)
        return table->unit_count > 0 && table->cpu_count == table->node->record->cpus->len;
    for (size_t i = 0; i < table->unit_count; i++) {
        const Unit *unit = &table->units[level][i];
        if (unit->owned_cpus > 0 && unit->owned_cpus < unit->cpus)
            return false;
    }
    return table->unit_count > 0 && table->node->cpus_known;
}

static Level level_measured(const Samples *table, const Source *source)
{
    const json_t *entry = cockpit_find_named(table->job->metrics, source->name);
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        if (g_strcmp0(text_of(entry, "scope"), levels[level]) == 0)
            return level;
    }
    return source->measured_at;
}

static const json_t *series_at(const Samples *table, const char *name, Level level)
{
    return json_object_get(json_object_get(table->node->series, name), levels[level]);
}

static const json_t *block_at(const Samples *table, const char *name, Level level)
{
    return json_object_get(json_object_get(table->job->data, name), levels[level]);
}

static double timestep_of(const Samples *table, const char *name, Level level)
{
    return json_number_value(json_object_get(block_at(table, name, level), "timestep"));
}

static double factor_of(const Samples *table, const Source *source, Level level)
{
    if (source->kind == KIND_PERCENT)
        return 0.01;
    const json_t *unit = json_object_get(block_at(table, source->name, level), "unit");
    if (!unit)
        unit = json_object_get(cockpit_find_named(table->job->metrics, source->name), "unit");
    return cockpit_unit_factor(unit);
}

static int compare_columns(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Column *one = a, *other = b;
    if (one->metric != other->metric)
        return (int)one->metric - (int)other->metric;
    return one->scope != other->scope ? (int)one->scope - (int)other->scope
                                      : one->index - other->index;
}

double *samples_column(Samples *table, Column column)
{
    Series *series = g_tree_lookup(table->series, &column);
    if (!series) {
        series = g_malloc0(sizeof *series + table->rows * sizeof(double));
        series->column = column;
        g_tree_insert(table->series, &series->column, series);
    }
    return series->values;
}

double *samples_total(const Samples *table, Metric metric)
{
    Series *series = g_tree_lookup(table->series, &(Column){.metric = metric, .scope = SCOPE_STEP});
    return series ? series->values : NULL;
}

static void accumulate(Samples *table, Column column, const json_t *series, double timestep,
                       double factor)
{
    const json_t *samples = json_object_get(series, "data");
    double *values = samples_column(table, column);
    for (size_t row = 0; row < table->rows; row++) {
        const size_t at = (size_t)(((double)row + 0.5) * table->interval / timestep);
        const json_t *sample = json_array_get(samples, at);
        const bool possible = json_number_value(sample) >= 0;
        table->dropped += !possible;
        values[row] +=
            json_is_number(sample) && possible ? json_number_value(sample) * factor : NAN;
    }
}

/* The number of the thread, core, domain or socket that a series is about, or -1. */
static int unit_number(const json_t *series)
{
    const json_t *id = json_object_get(series, "id");
    double number = json_number_value(id);
    if (!json_is_number(id) &&
        !(json_is_string(id) && parse_number(json_string_value(id), &number)))
        return -1;
    return number >= 0 && number < RECORD_MAX_CPUS ? (int)number : -1;
}

/* NULL where the topology does not have it. */
static const Unit *unit_of(const Samples *table, Level level, const json_t *series)
{
    const int number = unit_number(series);
    const bool known = level < LEVEL_GPU && number >= 0 && (size_t)number < table->unit_count;
    return known && table->units[level][number].cpus > 0 ? &table->units[level][number] : NULL;
}

static bool is_neighbours(const Samples *table, Level level, const json_t *series)
{
    const Unit *unit = unit_of(table, level, series);
    return table->node->cpus_known && unit && unit->owned_cpus == 0;
}

static void add_total(Samples *table, const Source *source, Level level, double weight)
{
    const json_t *list = series_at(table, source->name, level), *series;
    size_t i, parts = 0;
    json_array_foreach(list, i, series) parts += !is_neighbours(table, level, series);
    double factor = weight * factor_of(table, source, level);
    if (source->kind != KIND_TOTAL)
        factor /= (double)parts;
    if (source->kind == KIND_PERCENT && source->measured_at != LEVEL_GPU)
        factor *= table->cpu_count > 0 ? table->cpu_count : NAN;
    json_array_foreach(list, i, series)
    {
        if (!is_neighbours(table, level, series))
            accumulate(table, (Column){source->metric, source->origin, SCOPE_STEP, 0, NULL}, series,
                       timestep_of(table, source->name, level), factor);
    }
}

static void add_parts(Samples *table, const Source *source, Level level, double weight)
{
    static const Scope scopes[LEVEL_NODE] = {SCOPE_CPU, SCOPE_CPU, SCOPE_NUMA, SCOPE_SOCKET,
                                             SCOPE_GPU};
    size_t i;
    const json_t *series;
    json_array_foreach(series_at(table, source->name, level), i, series)
    {
        const Unit *unit = unit_of(table, level, series);
        if (level != LEVEL_GPU && (!unit || unit->owned_cpus == 0 || !table->node->cpus_known))
            continue;
        const int index = !unit                 ? (int)i
                          : level <= LEVEL_CORE ? unit->first_cpu
                                                : unit_number(series);
        const int cpus = unit && source->kind == KIND_PERCENT ? unit->owned_cpus : 1;
        accumulate(table, (Column){source->metric, source->origin, scopes[level], index, NULL},
                   series, timestep_of(table, source->name, level),
                   weight * cpus * factor_of(table, source, level));
    }
}

/* LEVEL_COUNT if the job lacks the metric. */
static Level finest_level(const Samples *table, const char *name)
{
    Level level = 0;
    while (level < LEVEL_COUNT &&
           !(series_at(table, name, level) && timestep_of(table, name, level) >= 1))
        level++;
    return level;
}

bool samples_have(const Samples *table, const char *name)
{
    return finest_level(table, name) < LEVEL_COUNT;
}

/* ClusterCockpit makes a job's "node" series from the job's own threads, cores or sockets. */
void samples_add(Samples *table, const Source *source, double weight)
{
    const Level finest = finest_level(table, source->name);
    if (finest == LEVEL_COUNT)
        return;
    if (!is_jobs_own(table, level_measured(table, source))) {
        record_set_missing(table->node->record, source->metric, MISSING_SHARED);
        return;
    }
    const bool has_sum = series_at(table, source->name, LEVEL_NODE) &&
                         timestep_of(table, source->name, LEVEL_NODE) >= 1;
    if (finest != LEVEL_GPU)
        add_total(table, source, has_sum && !table->node->shared ? LEVEL_NODE : finest, weight);
    if (finest != LEVEL_NODE && source->kind != KIND_MEAN)
        add_parts(table, source, finest, weight);
}

static double greatest_possible(const Samples *table, const Column *column)
{
    const Record *record = table->node->record;
    if (column->metric == METRIC_MEMORY_BANDWIDTH)
        return MOST_OVER_CEILING * record_number(record, FACT_CEILING "memory");
    if (column->metric == METRIC_FLOP_RATE || column->metric == METRIC_FLOP_RATE_SP)
        return MOST_OVER_CEILING * record_number(record, FACT_CEILING "flops_sp");
    return NAN;
}

static gboolean keep_in_range(void *column, void *value, void *data)
{
    Samples *table = data;
    Series *series = value;
    const double greatest = greatest_possible(table, column);
    const double cpus = series->column.scope == SCOPE_CPU ? 1 : table->cpu_count;
    for (double *sample = series->values; sample < series->values + table->rows; sample++) {
        table->dropped += *sample > greatest;
        if (*sample > greatest)
            *sample = NAN;
        else if (*sample < 0) /* a difference of rounded figures */
            *sample = 0;
        else if (series->column.metric == METRIC_CPU_BUSY && cpus > 0 && *sample > cpus)
            *sample = cpus;
    }
    return FALSE;
}

void samples_keep_in_range(Samples *table)
{
    g_tree_foreach(table->series, keep_in_range, table);
}

/* The rows follow the job's densest series, as far as any series goes. */
static void lay_out_rows(Samples *table)
{
    const double seconds = table->job->seconds;
    double covered = 0;
    table->interval = seconds;
    const char *name;
    json_t *scopes;
    json_object_foreach(table->node->series, name, scopes)
    {
        const Level level = finest_level(table, name);
        if (level == LEVEL_COUNT)
            continue;
        const double timestep = timestep_of(table, name, level);
        const json_t *first = json_array_get(series_at(table, name, level), 0);
        table->interval = fmin(table->interval, timestep);
        covered = fmax(covered, timestep * (double)json_array_size(json_object_get(first, "data")));
    }
    table->interval = fmax(table->interval, seconds / MAX_ROWS);
    table->rows = (size_t)ceil(fmin(covered, seconds) / table->interval);
}

static gboolean list_series(void *column G_GNUC_UNUSED, void *series, void *list)
{
    g_ptr_array_add(list, series);
    return FALSE;
}

/* The last sample stands for a remainder of less than one interval. A longer one is a gap. */
void samples_fill_record(const Samples *table)
{
    Record *record = table->node->record;
    const double seconds = table->job->seconds;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_tree_foreach(table->series, list_series, list);
    const unsigned columns = MIN(list->len, RECORD_MAX_COLUMNS);
    for (unsigned i = 0; i < columns; i++)
        record_add_column(record, ((const Series *)list->pdata[i])->column);
    for (size_t row = 0; row < table->rows && record_duration(record) < seconds; row++) {
        const double end = (double)(row + 1) * table->interval;
        const bool is_last = row + 1 == table->rows && seconds - end < table->interval;
        record_add_row(record, is_last ? seconds : fmin(end, seconds));
        for (unsigned i = 0; i < columns; i++)
            record_put(record, (int)i, ((const Series *)list->pdata[i])->values[row]);
    }
    if (record_duration(record) < seconds)
        record_add_row(record, seconds);
    if (table->dropped > 0)
        record_set_number(record, FACT_DROPPED "clustercockpit", table->dropped);
}

void samples_init(Samples *table, const CockpitJob *job, const CockpitNode *node)
{
    *table = (Samples){.job = job,
                       .node = node,
                       .cpu_count = hwloc_bitmap_weight(node->cpus),
                       .series = g_tree_new_full(compare_columns, NULL, NULL, g_free)};
    count_units(table);
    lay_out_rows(table);
}

void samples_clear(Samples *table)
{
    g_tree_unref(table->series);
    for (Level level = 0; level < LEVEL_GPU; level++)
        g_free(table->units[level]);
}
