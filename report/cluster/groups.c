/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/groups.h"

#include <string.h>

static Mean mean_of(double value, double weight)
{
    return isfinite(value) ? (Mean){value * weight, weight} : (Mean){0};
}

static void mean_add(Mean *mean, Mean more)
{
    mean->sum += more.sum;
    mean->weight += more.weight;
}

/* A running job has not used its time yet. */
static double share_of_request(double used, double requested, const Run *run)
{
    return used >= 0 && requested > 0 && !state_is_open(run->names[BY_STATE])
               ? fmin(used / requested, 1)
               : NAN;
}

Sums sums_of_run(const Run *run)
{
    const double hours = run->core_hours;
    const double gpu_hours = fmax(run_value(run, VALUE_GPUS) * run->elapsed / 3600, 0);
    const double memory = share_of_request(run_value(run, VALUE_MEMORY_PEAK),
                                           run_value(run, VALUE_MEMORY_LIMIT), run);
    return (Sums){
        .jobs = 1,
        .core_hours = hours,
        .lost = run->lost,
        .tunable = run->tunable,
        .gpu_hours = gpu_hours,
        .idle_gpu_hours = fmax(gpu_hours * (1 - run_value(run, VALUE_GPU_UTILIZATION)), 0),
        .cpu_utilization = mean_of(run_value(run, VALUE_CPU_UTILIZATION), hours),
        .memory_used = mean_of(memory, hours),
        .time_used = mean_of(share_of_request(run->elapsed, run->time_limit, run), hours),
    };
}

void sums_add(Sums *sums, const Sums *more)
{
    sums->jobs += more->jobs;
    sums->core_hours += more->core_hours;
    sums->lost += more->lost;
    sums->tunable += more->tunable;
    sums->gpu_hours += more->gpu_hours;
    sums->idle_gpu_hours += more->idle_gpu_hours;
    mean_add(&sums->cpu_utilization, more->cpu_utilization);
    mean_add(&sums->memory_used, more->memory_used);
    mean_add(&sums->time_used, more->time_used);
}

double stake_of(double lost, double tunable)
{
    return lost + TUNABLE_WEIGHT * tunable;
}

Group *group_new(const char *name)
{
    const size_t size = strlen(name) + 1;
    Group *group = g_malloc0(sizeof *group + size);
    memcpy(group->name, name, size);
    group->causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    return group;
}

void group_free(Group *group)
{
    if (group)
        g_array_unref(group->causes);
    g_free(group);
}

static Cause *find_cause(Group *group, const PatternInfo *pattern)
{
    guint c = 0;
    while (c < group->causes->len && g_array_index(group->causes, Cause, c).pattern != pattern)
        c++;
    if (c == group->causes->len)
        g_array_append_vals(group->causes, &(Cause){.pattern = pattern}, 1);
    return &g_array_index(group->causes, Cause, c);
}

static void offer_example(Cause *cause, guint32 run, float stake)
{
    for (int e = CAUSE_EXAMPLES - 1; e >= 0 && stake > cause->examples[e].stake; e--) {
        if (e + 1 < CAUSE_EXAMPLES)
            cause->examples[e + 1] = cause->examples[e];
        cause->examples[e].run = run;
        cause->examples[e].stake = stake;
    }
}

void group_add(Group *group, const Sums *run, const PatternInfo *pattern, guint32 place)
{
    sums_add(&group->sums, run);
    Cause *cause = find_cause(group, pattern);
    cause->jobs++;
    cause->core_hours += run->core_hours;
    cause->lost += run->lost;
    cause->tunable += run->tunable;
    offer_example(cause, place, (float)stake_of(run->lost, run->tunable));
}

static int greater_first(double a, double b)
{
    return (a < b) - (a > b);
}

static int compare_causes(const void *a, const void *b)
{
    const Cause *x = a, *y = b;
    const int order = greater_first(stake_of(x->lost, x->tunable), stake_of(y->lost, y->tunable));
    return order ? order : greater_first(x->core_hours, y->core_hours);
}

void group_finish(Group *group)
{
    g_array_sort(group->causes, compare_causes);
}

const Cause *group_usual_cause(const Group *group)
{
    return group->causes->len > 0 ? &g_array_index(group->causes, Cause, 0) : NULL;
}

Grouping grouping_new(void)
{
    return (Grouping){g_hash_table_new(g_str_hash, g_str_equal),
                      g_ptr_array_new_with_free_func((GDestroyNotify)group_free), NULL};
}

static Group *add_group(Grouping *grouping, const char *name)
{
    Group *group = group_new(name);
    g_hash_table_insert(grouping->by_name, group->name, group);
    g_ptr_array_add(grouping->list, group);
    return group;
}

Group *grouping_find(Grouping *grouping, const char *name)
{
    if (grouping->last && strcmp(grouping->last->name, name) == 0)
        return grouping->last;
    Group *group = g_hash_table_lookup(grouping->by_name, name);
    if (!group && grouping->list->len >= MAX_GROUPS) {
        name = GROUP_REST;
        group = g_hash_table_lookup(grouping->by_name, name);
    }
    return grouping->last = group ? group : add_group(grouping, name);
}

static int by_hours(const void *a, const void *b)
{
    const Group *x = *(Group *const *)a, *y = *(Group *const *)b;
    const int order = greater_first(x->sums.core_hours, y->sums.core_hours);
    return order ? order : strcmp(x->name, y->name);
}

GPtrArray *grouping_finish(Grouping *grouping)
{
    g_hash_table_unref(grouping->by_name);
    for (guint g = 0; g < grouping->list->len; g++)
        group_finish(grouping->list->pdata[g]);
    g_ptr_array_sort(grouping->list, by_hours);
    return grouping->list;
}

static int by_stake(const void *a, const void *b)
{
    const Sums *x = &(*(Group *const *)a)->sums, *y = &(*(Group *const *)b)->sums;
    return greater_first(stake_of(x->lost, x->tunable), stake_of(y->lost, y->tunable));
}

GPtrArray *groups_by_stake(const GPtrArray *groups)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)groups, NULL, NULL);
    g_ptr_array_sort(sorted, by_stake);
    return sorted;
}
