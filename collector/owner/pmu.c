/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/pmu.h"

#include "collector/owner/clients.h"
#include "collector/owner/figures.h"
#include "collector/owner/node_state.h"
#include "collector/owner/worker.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MAX_RESTARTS = 5
}; /* of a socket's worker, until another step subscribes */

static const gint64 SEARCH_PERIOD = G_USEC_PER_SEC;
static const gint64 FIRST_RETREAT = G_USEC_PER_SEC / 2;
static const gint64 MAX_RETREAT = 10 * G_TIME_SPAN_MINUTE;

/* What a socket's worker should count. */
typedef struct {
    cpu_set_t cpus;
    bool with_socket;
} Plan;

typedef struct {
    Worker worker;
    int failures;
    gint64 retreat; /* how long we last stayed away for a rival that could not be found */
    gint64 retreat_until;
} Post;

struct pmu {
    const Backend *backend;
    Node *node;
    Post *posts; /* by socket */
    Rotation *rotation;
    int folder;
    bool has_counted, has_failed;
    cpu_set_t found; /* the rivals' CPUs in the last search */
    cpu_set_t taken; /* with those of the search before, since tools tend to run in a row */
    gint64 searched_at;
    cpu_set_t dirty; /* where a worker went without clearing the counters */
    UserTime user_time;
    Report report;
};

Pmu *pmu_new(const Backend *backend, const GPtrArray *sets, const Layout *layout, int folder)
{
    const EventSet *set = eventsets_find(sets, backend->architecture);
    if (!set)
        return NULL;
    Pmu *pmu = g_new0(Pmu, 1);
    pmu->backend = backend;
    pmu->node = node_new(set, layout);
    pmu->rotation = rotation_new(set, g_random_int());
    pmu->folder = folder;
    pmu->posts = g_new0(Post, pmu->node->socket_count);
    for (int i = 0; i < pmu->node->socket_count; i++) {
        worker_init(&pmu->posts[i].worker);
        pmu->node->sockets[i].slice = pmu->posts[i].worker.slice;
    }
    return pmu;
}

void pmu_free(Pmu *pmu)
{
    for (int i = 0; i < pmu->node->socket_count; i++) {
        worker_finish(&pmu->posts[i].worker);
        munmap(pmu->posts[i].worker.slice, sizeof(Slice));
    }
    watchdog_resume(pmu->folder);
    rotation_free(pmu->rotation);
    node_free(pmu->node);
    g_free(pmu->posts);
    g_free(pmu);
}

bool pmu_is_useless(const Pmu *pmu)
{
    return pmu->has_failed && !pmu->has_counted;
}

static void search_rivals(Pmu *pmu, const GPtrArray *clients)
{
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    for (guint i = 0; i < clients->len; i++)
        g_array_append_val(suspects, ((const Client *)clients->pdata[i])->suspect);
    const cpu_set_t found = rivals_find(suspects);
    pmu->taken = cpus_or(found, pmu->found);
    pmu->found = found;
    pmu->searched_at = g_get_monotonic_time();
}

/* The CPUs to keep away from. A tool may measure all of its job's, wherever it runs itself. */
static cpu_set_t forbidden_cpus(const Pmu *pmu, const GPtrArray *clients)
{
    cpu_set_t forbidden = pmu->taken;
    for (guint i = 0; i < clients->len; i++) {
        const Client *client = clients->pdata[i];
        if (cpus_meet(client->step.job_cpus, pmu->taken))
            forbidden = cpus_or(forbidden, client->step.job_cpus);
    }
    if (rivals_hold_lock())
        memset(&forbidden, -1, sizeof forbidden);
    return forbidden;
}

/* All of a job's CPUs are counted, so that its steps come and go without a new worker. */
static Plan make_plan(const Pmu *pmu, const GPtrArray *clients, int number, cpu_set_t forbidden)
{
    const Socket *socket = &pmu->node->sockets[number];
    Plan plan = {.cpus = pmu->dirty};
    for (guint i = 0; i < clients->len; i++) {
        const Client *client = clients->pdata[i];
        if (client->has_left)
            continue;
        plan.cpus = cpus_or(plan.cpus, client->step.job_cpus);
        plan.with_socket |= socket_is_of_use(socket, &client->step);
    }
    plan.cpus = cpus_without(cpus_and(plan.cpus, socket->cpus), forbidden);
    plan.with_socket &= !cpus_meet(socket->cpus, forbidden);
    return plan;
}

static void note_outcome(Pmu *pmu, Post *post, Gap gap)
{
    if (gap != GAP_NONE)
        pmu->dirty = cpus_or(pmu->dirty, post->worker.cpus);
    if (gap == GAP_FAILED && !rivals_hold_lock()) {
        post->failures++;
        pmu->has_failed = true;
    }
}

/* Whoever took the counters and cannot be found has either finished, or is a monitor of the
 * site's that will take them again. So each time in a row we stay away for twice as long. */
static void retreat(Pmu *pmu, Post *post, const GPtrArray *clients)
{
    search_rivals(pmu, clients);
    if (cpus_meet(post->worker.cpus, forbidden_cpus(pmu, clients)))
        return;
    const gint64 now = g_get_monotonic_time();
    const bool is_repeated = now - post->retreat_until < MAX_RETREAT && post->retreat > 0;
    post->retreat = is_repeated ? MIN(2 * post->retreat, MAX_RETREAT) : FIRST_RETREAT;
    post->retreat_until = now + post->retreat;
}

/* All get their orders before any answer is awaited, so that the sockets turn together. */
static void order_workers(Pmu *pmu, const GPtrArray *clients, int group)
{
    const cpu_set_t forbidden = forbidden_cpus(pmu, clients);
    for (int i = 0; i < pmu->node->socket_count; i++) {
        Worker *worker = &pmu->posts[i].worker;
        const Plan plan = make_plan(pmu, clients, i, forbidden);
        const bool goes_on =
            CPU_EQUAL(&plan.cpus, &worker->cpus) && plan.with_socket == worker->with_socket;
        if (worker->pid)
            worker_order(worker, goes_on ? group : WORKER_FINISH);
    }
}

static void gather_slices(Pmu *pmu, const GPtrArray *clients)
{
    const cpu_set_t busy = user_time_busy_cpus(&pmu->user_time);
    for (int i = 0; i < pmu->node->socket_count; i++) {
        Post *post = &pmu->posts[i];
        Worker *worker = &post->worker;
        Slice *slice = worker->slice;
        if (!worker->pid) {
            slice->gap = post->failures > 0 ? GAP_FAILED : GAP_IN_USE;
            continue;
        }
        Gap gap = worker_wait(worker);
        if (gap == GAP_NONE && !slice_check(slice, pmu->node->set, busy)) {
            worker_finish(worker);
            gap = GAP_FAILED;
        }
        note_outcome(pmu, post, gap);
        if (gap == GAP_IN_USE)
            retreat(pmu, post, clients);
        slice->gap = gap;
        const bool is_alone = !cpus_meet(pmu->node->sockets[i].cpus, pmu->taken);
        slice->socket_gap = worker->with_socket && is_alone ? GAP_NONE : GAP_IN_USE;
    }
}

static void publish(Pmu *pmu, const GPtrArray *clients, guint served)
{
    const cpu_set_t forbidden = forbidden_cpus(pmu, clients);
    g_autoptr(GPtrArray) steps = g_ptr_array_sized_new(served);
    for (guint i = 0; i < served; i++)
        g_ptr_array_add(steps, &((Client *)clients->pdata[i])->step);
    for (guint i = 0; i < served; i++) {
        const Client *client = clients->pdata[i];
        figures_report(pmu->node, steps, &client->step, &pmu->report);
        if (cpus_meet(client->step.cpus, forbidden)) {
            pmu->report.gap = GAP_IN_USE;
            pmu->report.count = 0;
        }
        client_send(client, &pmu->report);
    }
}

static void start_workers(Pmu *pmu, const GPtrArray *clients, int group)
{
    const cpu_set_t forbidden = forbidden_cpus(pmu, clients);
    for (int i = 0; i < pmu->node->socket_count; i++) {
        Post *post = &pmu->posts[i];
        const Plan plan = make_plan(pmu, clients, i, forbidden);
        if (post->worker.pid || !cpus_any(plan.cpus) || post->failures > MAX_RESTARTS ||
            g_get_monotonic_time() < post->retreat_until)
            continue;
        if (pmu->backend->needs_all_counters)
            watchdog_suspend(pmu->folder);
        post->worker.cpus = plan.cpus;
        post->worker.with_socket = plan.with_socket;
        worker_start(&post->worker, pmu->backend, pmu->node->set, group);
        const Gap gap = worker_wait(&post->worker);
        note_outcome(pmu, post, gap);
        if (gap == GAP_NONE) {
            pmu->dirty = cpus_without(pmu->dirty, plan.cpus);
            pmu->has_counted = true;
        }
    }
}

/* A search reads all of /proc. With the registers to tell of a rival, it needs a cause. */
static bool must_search(const Pmu *pmu, const GPtrArray *clients)
{
    const bool is_overdue = g_get_monotonic_time() - pmu->searched_at >= SEARCH_PERIOD;
    if (is_overdue && (cpus_any(pmu->taken) || !pmu->backend->is_direct))
        return true;
    const cpu_set_t forbidden = forbidden_cpus(pmu, clients);
    for (int i = 0; i < pmu->node->socket_count; i++) {
        const Worker *worker = &pmu->posts[i].worker;
        const Plan plan = make_plan(pmu, clients, i, forbidden);
        if (cpus_any(worker->pid ? cpus_without(plan.cpus, worker->cpus) : plan.cpus))
            return true;
    }
    return false;
}

double pmu_turn(Pmu *pmu, const GPtrArray *clients, guint served, bool alarmed)
{
    for (int i = 0; i < pmu->node->socket_count && clients->len > served; i++)
        pmu->posts[i].failures = 0;
    if (alarmed || must_search(pmu, clients))
        search_rivals(pmu, clients);
    const int group = rotation_next(pmu->rotation);
    order_workers(pmu, clients, group);
    gather_slices(pmu, clients);
    publish(pmu, clients, served);
    start_workers(pmu, clients, group);
    return rotation_seconds(pmu->rotation, clients_interval(clients));
}
