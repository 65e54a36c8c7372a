/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/figures.h"

#include <string.h>

/* A part of a metric, added up over the step's sockets or domains. */
typedef struct {
    double value;
    double weight; /* the cycles behind a share */
    int sources;
} Total;

typedef struct {
    const Node *node;
    const GPtrArray *steps;
    const Subscription *step;
    Report *report;
    int sockets, domains; /* that the step has CPUs in */
    Gap gaps[METRIC_COUNT];
    Total totals[METRIC_COUNT][1 + EVENTSET_MAX_PARTS];
} Draft;

static void find_domains(Socket *socket, int number, const EventSet *set, const Layout *layout)
{
    for (cpu_set_t rest = socket->cpus; cpus_any(rest) && socket->domain_count < MAX_DOMAINS;) {
        const int numa = layout->numa[cpus_next(&rest, -1)];
        const cpu_set_t cpus = cpus_and(rest, cpus_numbered(layout->numa, numa));
        socket->domains[socket->domain_count++] = (Domain){SCOPE_NUMA, numa, cpus};
        rest = cpus_without(rest, cpus);
    }
    if (socket->domain_count <= 1 || !set->numa_channels ||
        set->channels % socket->domain_count != 0) {
        socket->domain_count = 1;
        socket->domains[0] = (Domain){SCOPE_SOCKET, number, socket->cpus};
    }
}

static void find_reach(Node *node, Reach reach)
{
    for (int number = 0; number < group_count(node->set); number++) {
        const Group group = group_get(node->set, number, true);
        const Events events = group_events(&group, reach == REACH_SOCKET);
        g_autoptr(GPtrArray) sums = eventset_sums(node->set, events.events, events.count);
        for (guint i = 0; i < sums->len; i++)
            node->reach[((const Sum *)sums->pdata[i])->metric] = reach;
    }
}

Node *node_new(const EventSet *set, const Layout *layout)
{
    Node *node = g_new0(Node, 1);
    node->set = set;
    find_reach(node, REACH_CORE);
    find_reach(node, REACH_SOCKET);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        node->socket_count = MAX(node->socket_count, layout->socket[cpu] + 1);
    node->sockets = g_new0(Socket, node->socket_count);
    for (int number = 0; number < node->socket_count; number++) {
        node->sockets[number].cpus = cpus_numbered(layout->socket, number);
        find_domains(&node->sockets[number], number, set, layout);
    }
    return node;
}

void node_free(Node *node)
{
    g_free(node->sockets);
    g_free(node);
}

bool socket_is_of_use(const Socket *socket, const Subscription *step)
{
    for (int i = 0; i < socket->domain_count; i++)
        if (cpus_cover(step->job_cpus, socket->domains[i].cpus))
            return true;
    return false;
}

static void add_figure(const Draft *draft, Figure figure)
{
    figure.part_count = (int8_t)draft->node->set->part_counts[figure.metric];
    if (draft->report->count < MAX_FIGURES)
        draft->report->figures[draft->report->count++] = figure;
}

static void add_value(const Draft *draft, const Sum *sum, Scope scope, int index, double value)
{
    if (isfinite(value))
        add_figure(draft, (Figure){.value = (float)value,
                                   .metric = (int16_t)sum->metric,
                                   .index = (int16_t)index,
                                   .scope = (int8_t)scope,
                                   .part = (int8_t)sum->part});
}

static void add_to_total(Draft *draft, const Sum *sum, double value, double weight)
{
    Total *total = &draft->totals[sum->metric][sum->part - WHOLE];
    *total = (Total){total->value + value, total->weight + weight, total->sources + 1};
    if (isnan(value))
        draft->gaps[sum->metric] = GAP_UNSUPPORTED;
}

/* A share counts on each CPU by the cycles that it ran. */
static void add_share(Draft *draft, const Slice *slice, const cpu_set_t *cpus,
                      const GPtrArray *sums, const Events *events, const Sum *sum)
{
    double value = 0, weight = 0;
    FOR_EACH_CPU(cpu, cpus)
    {
        const double cycles = sums_amount(sums, METRIC_CYCLES, events, slice->counts[cpu]);
        if (cycles > 0) {
            value += cycles * sum_evaluate(sum, events->events, slice->counts[cpu], events->count);
            weight += cycles;
        }
    }
    add_to_total(draft, sum, value, weight);
}

static void add_cores(Draft *draft, const Slice *slice)
{
    const cpu_set_t cpus = cpus_and(slice->cpus, draft->step->cpus);
    const Events events = group_events(&slice->group, false);
    double counts[EVENTSET_MAX_COUNTERS] = {0};
    FOR_EACH_CPU(cpu, &cpus)
    {
        for (size_t i = 0; i < events.count; i++)
            counts[i] += slice->counts[cpu][i];
    }
    g_autoptr(GPtrArray) sums = eventset_sums(draft->node->set, events.events, events.count);
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = sums->pdata[i];
        const double per =
            slice->seconds * (sum->metric == METRIC_UNHALTED ? slice->nominal_clock : 1);
        if (metric_info(sum->metric)->aggregation == AGGREGATE_MEAN)
            add_share(draft, slice, &cpus, sums, &events, sum);
        else
            add_to_total(draft, sum, sum_evaluate(sum, events.events, counts, events.count) / per,
                         0);
        if (sum->metric != METRIC_FLOP_RATE)
            continue;
        FOR_EACH_CPU(cpu, &cpus)
        {
            add_value(draft, sum, SCOPE_CPU, cpu,
                      sum_evaluate(sum, events.events, slice->counts[cpu], events.count) / per);
        }
    }
}

/* The socket's counts with only the given domain's channels. An architecture may name more
 * channel counters than a CPU has; but with fewer than all channels there is no figure. */
static void select_channels(const EventSet *set, const Socket *socket, int domain, double *counts)
{
    const Group *group = &socket->slice->group;
    const double *all = socket->slice->counts[cpus_next(&socket->slice->cpus, -1)];
    for (size_t i = 0; i < group->count; i++) {
        const Counter *counter = &group->counters[i];
        counts[i] = all[i];
        if (counter->channel < 0 || set->channels == 0)
            continue;
        int live = 0;
        for (size_t j = 0; j < group->count; j++)
            live += group->counters[j].event == counter->event && !isnan(all[j]);
        const bool is_others = socket->domain_count > 1 &&
                               counter->channel * socket->domain_count / set->channels != domain;
        if (live < set->channels)
            counts[i] = NAN;
        else if (is_others || isnan(all[i]))
            counts[i] = 0;
    }
}

/* Whether all traffic of the domain is the job's, and no step beside this one has a part in it.
 * A step around this one, like the batch step, is no such step: the analysis takes one of them. */
static bool has_domain(const Draft *draft, const Domain *domain)
{
    if (!cpus_cover(draft->step->job_cpus, domain->cpus))
        return false;
    const cpu_set_t own = cpus_and(draft->step->cpus, domain->cpus);
    for (guint i = 0; i < draft->steps->len; i++) {
        const Subscription *other = draft->steps->pdata[i];
        const cpu_set_t others = cpus_and(other->cpus, domain->cpus);
        if (cpus_any(others) && (strcmp(other->job, draft->step->job) != 0 ||
                                 !(cpus_cover(others, own) || cpus_cover(own, others))))
            return false;
    }
    return true;
}

static bool has_all_its_sockets(const Draft *draft)
{
    for (int i = 0; i < draft->node->socket_count; i++) {
        const cpu_set_t cpus = draft->node->sockets[i].cpus;
        if (cpus_meet(cpus, draft->step->cpus) && !cpus_cover(draft->step->job_cpus, cpus))
            return false;
    }
    return true;
}

static bool is_power(Metric metric)
{
    return metric_info(metric)->owner == OWNER_DEVICE;
}

/* Real memory is never without traffic, nor a processor without power. */
static Gap judge_rate(const EventSet *set, Metric metric, double rate, double share)
{
    if (isnan(rate) || (rate == 0 && is_power(metric)))
        return GAP_UNSUPPORTED;
    return rate != 0 && socket_rate_is_plausible(set, metric, rate, share) ? GAP_NONE
                                                                           : GAP_IMPLAUSIBLE;
}

static void set_socket_gaps(Draft *draft, bool power, Gap gap)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (draft->node->reach[metric] == REACH_SOCKET && is_power(metric) == power)
            draft->gaps[metric] = gap;
}

static void add_traffic(Draft *draft, const Socket *socket, int number)
{
    const EventSet *set = draft->node->set;
    const Domain *domain = &socket->domains[number];
    const Slice *slice = socket->slice;
    Gap gap = has_domain(draft, domain) ? slice->socket_gap : GAP_SHARED;
    const Events events = group_events(&slice->group, true);
    g_autoptr(GPtrArray) sums = eventset_sums(set, events.events, events.count);
    double counts[EVENTSET_MAX_COUNTERS];
    select_channels(set, socket, number, counts);
    if (gap == GAP_NONE)
        gap =
            judge_rate(set, METRIC_MEMORY_BANDWIDTH,
                       sums_amount(sums, METRIC_MEMORY_BANDWIDTH, &events, counts) / slice->seconds,
                       1.0 / socket->domain_count);
    if (gap != GAP_NONE) {
        set_socket_gaps(draft, false, gap);
        return;
    }
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = sums->pdata[i];
        const double rate = sum_evaluate(sum, events.events, counts, events.count) / slice->seconds;
        if (!is_power(sum->metric))
            add_to_total(draft, sum, rate, 0);
        if (sum->metric == METRIC_MEMORY_BANDWIDTH)
            add_value(draft, sum, domain->scope, domain->index, rate);
    }
}

static void add_power(Draft *draft, int number)
{
    const Slice *slice = draft->node->sockets[number].slice;
    const Gap gap = has_all_its_sockets(draft) ? slice->socket_gap : GAP_SHARED;
    if (gap != GAP_NONE) {
        set_socket_gaps(draft, true, gap);
        return;
    }
    const Events events = group_events(&slice->group, true);
    const double *counts = slice->counts[cpus_next(&slice->cpus, -1)];
    g_autoptr(GPtrArray) sums = eventset_sums(draft->node->set, events.events, events.count);
    for (guint i = 0; i < sums->len; i++) {
        const Sum *sum = sums->pdata[i];
        if (!is_power(sum->metric))
            continue;
        const double watts =
            sum_evaluate(sum, events.events, counts, events.count) / slice->seconds;
        const Gap verdict = judge_rate(draft->node->set, sum->metric, watts, 1);
        if (verdict == GAP_NONE)
            add_value(draft, sum, SCOPE_SOCKET, number, watts);
        else
            draft->gaps[sum->metric] = verdict;
    }
}

static void add_totals(const Draft *draft, Metric metric)
{
    const Reach reach = draft->node->reach[metric];
    const Gap gap = reach == REACH_NONE ? GAP_UNSUPPORTED : draft->gaps[metric];
    if (gap != GAP_NONE) {
        add_figure(draft, (Figure){.metric = (int16_t)metric, .gap = (int8_t)gap});
        return;
    }
    const bool is_share = metric_info(metric)->aggregation == AGGREGATE_MEAN;
    for (int part = WHOLE; part < draft->node->set->part_counts[metric]; part++) {
        const Total *total = &draft->totals[metric][part - WHOLE];
        if (total->sources != (reach == REACH_CORE ? draft->sockets : draft->domains))
            continue;
        /* Differences of events can come out a little below zero. */
        const double value = MAX(total->value, 0);
        add_value(draft, &(Sum){metric, part, NULL}, SCOPE_STEP, 0,
                  is_share ? value / total->weight : value);
    }
}

static Gap find_gap(const Node *node, const GPtrArray *steps, const Subscription *step,
                    bool *is_vague)
{
    for (guint i = 0; i < steps->len; i++) {
        const Subscription *other = steps->pdata[i];
        if (strcmp(other->job, step->job) != 0 && cpus_meet(other->job_cpus, step->cpus))
            return GAP_SHARED;
    }
    for (const Socket *socket = node->sockets; socket < node->sockets + node->socket_count;
         socket++) {
        const cpu_set_t cpus = cpus_and(socket->cpus, step->cpus);
        if (!cpus_any(cpus))
            continue;
        if (socket->slice->gap != GAP_NONE)
            return socket->slice->gap;
        if (!cpus_cover(socket->slice->cpus, cpus))
            return GAP_IN_USE;
        *is_vague |= socket->slice->is_vague;
        if (!*is_vague && cpus_meet(socket->slice->implausible, cpus))
            return GAP_IMPLAUSIBLE;
    }
    return GAP_NONE;
}

void figures_report(const Node *node, const GPtrArray *steps, const Subscription *step,
                    Report *report)
{
    report->count = 0;
    report->seconds = 0;
    bool is_vague = false;
    report->gap = (int32_t)find_gap(node, steps, step, &is_vague);
    if (report->gap != GAP_NONE || is_vague)
        return;
    Draft draft = {.node = node, .steps = steps, .step = step, .report = report};
    for (int number = 0; number < node->socket_count; number++) {
        const Socket *socket = &node->sockets[number];
        if (!cpus_meet(socket->cpus, step->cpus))
            continue;
        draft.sockets++;
        report->seconds = (float)socket->slice->seconds;
        add_cores(&draft, socket->slice);
        add_power(&draft, number);
        for (int domain = 0; domain < socket->domain_count; domain++) {
            if (cpus_meet(socket->domains[domain].cpus, step->cpus)) {
                draft.domains++;
                add_traffic(&draft, socket, domain);
            }
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTER_METRICS); i++)
        add_totals(&draft, COUNTER_METRICS[i]);
}
