/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/tables.h"

#include "report/cluster/phrases.h"
#include "report/patterns/classify.h"
#include "report/render/wording.h"

static const ColumnFlags NUMBER = COLUMN_NUMERIC, NUMBER_IF_ANY = COLUMN_NUMERIC | COLUMN_OPTIONAL;

static void add_amount(Table *table, double value)
{
    table_add_number(table, value, amount(value).text);
}

static void add_run_link(Table *table, const Run *run)
{
    table_add_text(table, run_title(run));
    if (run->page)
        table_link(table, run->page);
}

static void add_group(Table *table, Dimension dimension, const Group *group, const Sums *total)
{
    const Sums *sums = &group->sums;
    const Cause *usual = group_usual_cause(group);
    const PatternInfo *pattern = dimension == BY_PATTERN ? pattern_find(group->name) : NULL;
    if (pattern)
        table_add_pattern(table, pattern);
    else
        table_add_text(table, known_name(group->name));
    add_amount(table, sums->jobs);
    add_amount(table, sums->core_hours);
    table_add_share(table, sums->core_hours / total->core_hours);
    add_amount(table, sums->lost);
    table_add_share(table, sums->lost / sums->core_hours);
    add_amount(table, sums->tunable);
    add_amount(table, sums->gpu_hours > 0 ? sums->gpu_hours : NAN);
    add_amount(table, sums->gpu_hours > 0 ? sums->idle_gpu_hours : NAN);
    table_add_share(table, mean_value(sums->cpu_utilization));
    table_add_share(table, mean_value(sums->memory_used));
    table_add_share(table, mean_value(sums->time_used));
    if (usual)
        table_add_pattern(table, usual->pattern);
    else
        table_add_text(table, NULL);
}

Table *groups_table(const Overview *overview, Dimension dimension, guint limit, bool narrow)
{
    static const char *const headings[DIMENSION_COUNT] = {
        "User", "Account", "Partition", "Application", "Node type", "Verdict", "State"};
    const ColumnFlags wide = narrow ? COLUMN_DATA : 0;
    const TableColumn columns[] = {
        {"name", headings[dimension], 0, 24},
        {"jobs", "Jobs", NUMBER, 0},
        {"core_hours", "Core-hours", NUMBER, 0},
        {"share", "Share", NUMBER, 0},
        {"lost_core_hours", "Lost", NUMBER, 0},
        {"lost_share", "Lost share", NUMBER | wide, 0},
        {"tunable_core_hours", "Tunable", NUMBER | (dimension == BY_PATTERN ? 0 : wide), 0},
        {"gpu_hours", "GPU-hours", NUMBER_IF_ANY | wide, 0},
        {"idle_gpu_hours", "Idle GPU-hours", NUMBER_IF_ANY | wide, 0},
        {"cpu_utilization", "Cores in use", NUMBER_IF_ANY | wide, 0},
        {"memory_used", "Memory used", NUMBER_IF_ANY | wide, 0},
        {"time_used", "Time used", NUMBER_IF_ANY | wide, 0},
        {"finding", "Usual finding", dimension == BY_PATTERN ? COLUMN_DATA : 0, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const GPtrArray *groups = overview->groups[dimension];
    g_autoptr(Group) rest = group_new(GROUP_REST);
    for (guint g = 0; g < groups->len; g++) {
        const Group *group = groups->pdata[g];
        if (g < limit || groups->len == limit + 1)
            add_group(table, dimension, group, &overview->total->sums);
        else
            sums_add(&rest->sums, &group->sums);
    }
    if (rest->sums.jobs > 0)
        add_group(table, dimension, rest, &overview->total->sums);
    return table;
}

static void add_job(Table *table, const Run *run)
{
    add_run_link(table, run);
    table_add_text(table, run->row.entry.texts[TEXT_NAME]);
    for (Dimension d = BY_USER; d <= BY_MACHINE; d++)
        table_add_text(table, run->names[d]);
    table_add_text(table, run->names[BY_STATE]);
    table_add_time(table, run->start);
    table_add_quantity(table, run->elapsed, "s");
    table_add_quantity(table, run->time_limit, "s");
    add_amount(table, run_value(run, VALUE_NODES));
    add_amount(table, run_value(run, VALUE_CORES));
    add_amount(table, run->core_hours);
    add_amount(table, run->lost);
    add_amount(table, run->tunable);
    table_add_share(table, run_value(run, VALUE_CPU_UTILIZATION));
    table_add_quantity(table, run_value(run, VALUE_FLOP_RATE), "flop/s");
    table_add_quantity(table, run_value(run, VALUE_BANDWIDTH), "B/s");
    table_add_quantity(table, run_value(run, VALUE_BANDWIDTH_CEILING), "B/s");
    table_add_quantity(table, run_value(run, VALUE_MEMORY_PEAK), "B");
    table_add_quantity(table, run_value(run, VALUE_MEMORY_LIMIT), "B");
    table_add_pattern(table, run->row.entry.verdict);
    table_add_text(table, run->row.path);
}

Table *jobs_table(const Overview *overview, guint limit, bool narrow)
{
    const ColumnFlags wide = narrow ? COLUMN_DATA : COLUMN_OPTIONAL;
    const TableColumn columns[] = {
        {"id", "Job", 0, 24},
        {"name", "Name", COLUMN_OPTIONAL, 12},
        {"user", "User", overview_reader(overview) ? COLUMN_DATA : 0, 12},
        {"account", "Account", COLUMN_DATA, 0},
        {"partition", "Partition", COLUMN_DATA, 0},
        {"application", "Application", COLUMN_DATA, 0},
        {"machine", "Node type", COLUMN_DATA, 0},
        {"state", "State", COLUMN_DATA, 0},
        {"start", "Start", wide, 0},
        {"elapsed", "Time", NUMBER | wide, 0},
        {"time_limit", "Limit", COLUMN_DATA, 0},
        {"nodes", "Nodes", COLUMN_DATA, 0},
        {"cores", "Cores", NUMBER | wide, 0},
        {"core_hours", "Core-hours", NUMBER, 0},
        {"lost_core_hours", "Lost", NUMBER, 0},
        {"tunable_core_hours", "Tunable", NUMBER | wide, 0},
        {"cpu_utilization", "Cores in use", COLUMN_DATA, 0},
        {"node_flop_rate", "Flop rate a node", COLUMN_DATA, 0},
        {"node_memory_bandwidth", "Bandwidth per node", NUMBER | wide, 0},
        {"node_memory_ceiling", "Its ceiling", NUMBER | wide, 0},
        {"node_memory_peak", "Memory a node", COLUMN_DATA, 0},
        {"node_memory_limit", "Requested", COLUMN_DATA, 0},
        {"verdict", "Verdict", 0, 0},
        {"folder", "Folder", COLUMN_DATA, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint j = 0; j < MIN(overview->jobs->len, limit); j++)
        add_job(table, overview->jobs->pdata[j]);
    return table;
}

const char *by_name(int by)
{
    return by == BY_JOB ? "job" : dimension_name((Dimension)by);
}

const char *by_words(int by)
{
    return by == BY_PATTERN ? "verdict" : by == BY_MACHINE ? "node type" : by_name(by);
}

Table *chosen_table(const Overview *overview, int by, guint limit, bool narrow)
{
    return by == BY_JOB ? jobs_table(overview, G_MAXUINT, narrow)
                        : groups_table(overview, (Dimension)by, limit, narrow);
}

static void add_periods(Table *table, const Overview *overview, guint first, guint end)
{
    const Trend *trend = overview->trend;
    const Group *commonest = NULL;
    double all = 0, lost = 0, most = 0;
    for (guint p = 0; p < trend->patterns; p++) {
        double hours = 0;
        for (guint period = first; period < end; period++) {
            hours += trend->core_hours[period * trend->patterns + p];
            lost += trend->lost[period * trend->patterns + p];
        }
        commonest = hours > most ? overview->groups[BY_PATTERN]->pdata[p] : commonest;
        most = fmax(most, hours);
        all += hours;
    }
    table_add_time(table, trend_edge(trend, first));
    add_amount(table, all);
    add_amount(table, lost);
    table_add_share(table, lost / all);
    table_add_text(table, commonest ? commonest->name : NULL);
}

Table *periods_table(const Overview *overview, guint rows)
{
    const TableColumn columns[] = {
        {"start", "From", 0, 0},
        {"core_hours", "Core-hours", NUMBER, 0},
        {"lost_core_hours", "Lost", NUMBER, 0},
        {"lost_share", "Lost share", NUMBER, 0},
        {"verdict", "Commonest verdict", 0, 0},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const guint periods = overview->trend->periods, stride = (periods + rows - 1) / rows;
    for (guint first = 0; first < periods; first += stride)
        add_periods(table, overview, first, MIN(first + stride, periods));
    return table;
}

Table *trend_table(const Overview *overview)
{
    const TableColumn columns[] = {
        {.key = "start"},           {.key = "end"}, {.key = "pattern"}, {.key = "core_hours"},
        {.key = "lost_core_hours"},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    const Trend *trend = overview->trend;
    for (guint i = 0; i < trend->periods * trend->patterns; i++) {
        if (trend->core_hours[i] == 0)
            continue;
        const Group *pattern = overview->groups[BY_PATTERN]->pdata[i % trend->patterns];
        table_add_time(table, trend_edge(trend, i / trend->patterns));
        table_add_time(table, trend_edge(trend, i / trend->patterns + 1));
        table_add_text(table, pattern->name);
        add_amount(table, trend->core_hours[i]);
        add_amount(table, trend->lost[i]);
    }
    return table;
}

Table *use_table(const Overview *overview)
{
    const TableColumn columns[] = {
        {.key = "from"}, {.key = "to"}, {.key = "memory_core_hours"}, {.key = "time_core_hours"}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (int bin = 0; bin < USE_BINS; bin++) {
        table_add_share(table, (double)bin / USE_BINS);
        table_add_share(table, (bin + 1.0) / USE_BINS);
        add_amount(table, overview->memory_use[bin]);
        add_amount(table, overview->time_use[bin]);
    }
    return table;
}

Table *slow_nodes_table(const Overview *overview)
{
    const TableColumn columns[] = {
        {"name", "Node", 0, 24},         {"speed", "Speed", NUMBER, 0},
        {"jobs", "Jobs", NUMBER, 0},     {"slow_jobs", "Slow in", NUMBER, 0},
        {"example", "Worst job", 0, 24},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint n = 0; n < overview->slow_nodes->len; n++) {
        const NodeHistory *node = overview->slow_nodes->pdata[n];
        table_add_text(table, node->name);
        table_add_share(table, node->speed_sum / node->jobs);
        add_amount(table, node->jobs);
        add_amount(table, node->slow_jobs);
        add_run_link(table, node->example);
    }
    return table;
}

Table *problems_table(const Overview *overview)
{
    const TableColumn columns[] = {{"folder", "Folder", 0, 0}, {"cause", "Cause", 0, 0}};
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint p = 0; p < overview->problems->len; p++) {
        const Problem *problem = &g_array_index(overview->problems, Problem, p);
        table_add_text(table, problem->path);
        table_add_text(table, problem->cause);
    }
    return table;
}
