/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hardware counters. This source only listens: nperf-counters, which it starts if the node has
 * none, does the counting, and the step never waits for it. */
#include "collector/source.h"
#include "collector/counters/rendezvous.h"
#include "collector/counters/series.h"
#include "common/descriptor.h"
#include "spank/trust.h"

#include <glib-unix.h>
#include <sys/socket.h>
#include <sys/stat.h>

typedef struct {
    Record *record;
    SeriesSet *series;
    int connection;
    guint watch; /* 0 once the owner has gone */
    Report report;
} Counters;

static bool start_owner(const Step *step, const char *folder, int listener)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    char command[PATH_MAX];
    Message problem;
    if (!self || trust_resolve_for_root(step->config->counters_command, self, command, &problem))
        return false;
    const char *const arguments[] = {command, folder, NULL};
    const char *const environment[] = {
        "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/bin", NULL};
    const int target = LISTENER_FD;
    return g_spawn_async_with_pipes_and_fds(
        "/", arguments, environment, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
        NULL, -1, -1, -1, &listener, &target, 1, NULL, NULL, NULL, NULL, NULL);
}

static bool describe_step(const Step *step, Subscription *subscription)
{
    *subscription = (Subscription){.version = PROTOCOL_VERSION,
                                   .metric_count = METRIC_COUNT,
                                   .uid = step->uid,
                                   .interval = step->options.interval};
    /* "nperf run" numbers its jobs for each store anew. */
    if (step->under_slurm && record_fact(step->record, FACT_JOB_ID))
        g_strlcpy(subscription->job, record_fact(step->record, FACT_JOB_ID),
                  sizeof subscription->job);
    else
        g_snprintf(subscription->job, sizeof subscription->job, "process %d", getpid());
    memset(&subscription->layout, -1, sizeof subscription->layout);
    for (guint i = 0; i < step->record->cpus->len; i++) {
        const Cpu *cpu = &g_array_index(step->record->cpus, Cpu, i);
        if (cpu->cpu >= MAX_CPUS || cpu->socket >= MAX_CPUS || cpu->numa >= MAX_CPUS)
            return false;
        subscription->layout.socket[cpu->cpu] = (int16_t)cpu->socket;
        subscription->layout.numa[cpu->cpu] = (int16_t)cpu->numa;
        if (hwloc_bitmap_isset(step->cpus, (unsigned)cpu->cpu))
            CPU_SET(cpu->cpu, &subscription->cpus);
        if (hwloc_bitmap_isset(step->job_cpus, (unsigned)cpu->cpu))
            CPU_SET(cpu->cpu, &subscription->job_cpus);
    }
    CPU_OR(&subscription->job_cpus, &subscription->job_cpus, &subscription->cpus);
    return true;
}

/* A new configuration may name another command, which may find counters. */
static time_t configured_at(const Config *config)
{
    struct stat status;
    return config->path && stat(config->path, &status) == 0 ? status.st_ctime : 0;
}

static Gap subscribe(const Step *step, int *connection)
{
    Subscription subscription;
    if (!describe_step(step, &subscription))
        return GAP_UNSUPPORTED;
    g_autofree char *path = NULL;
    g_auto(Descriptor) folder = rendezvous_open(step->config->runtime_dir, &path);
    if (folder < 0)
        return GAP_NO_PERMISSION;
    const Gap verdict = rendezvous_verdict(folder, configured_at(step->config));
    if (verdict != GAP_NONE)
        return verdict;

    g_auto(Descriptor) listener = -1;
    g_auto(Descriptor) connected = rendezvous_connect(folder, &listener);
    if (send(connected, &subscription, sizeof subscription, MSG_NOSIGNAL) < 0 ||
        shutdown(connected, SHUT_WR) != 0 || (listener >= 0 && !start_owner(step, path, listener)))
        return GAP_FAILED;
    *connection = g_steal_fd(&connected);
    return GAP_NONE;
}

/* Returns false once the owner has gone. */
static bool receive_reports(Counters *counters)
{
    Report *report = &counters->report;
    for (;;) {
        const Gap last_gap = report->gap;
        const ssize_t size = recv(counters->connection, report, sizeof *report, 0);
        if (size < 0 && errno == EAGAIN)
            return true;
        if (size <= 0 || (size_t)size != report_size(report)) {
            if (last_gap != GAP_NO_PMU && last_gap != GAP_NO_PERMISSION)
                series_set_all_missing(counters->record, MISSING_FAILED);
            return false;
        }
        series_add(counters->series, report);
    }
}

static gboolean on_reports(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *state)
{
    Counters *counters = state;
    if (receive_reports(counters))
        return G_SOURCE_CONTINUE;
    counters->watch = 0;
    return G_SOURCE_REMOVE;
}

static void *counters_open(const Step *step)
{
    int connection = -1;
    const Gap gap = step->options.counters ? subscribe(step, &connection) : GAP_NONE;
    if (connection < 0) {
        series_set_all_missing(step->record,
                               step->options.counters ? gap_reason(gap) : MISSING_TURNED_OFF);
        return NULL;
    }
    Counters *counters = g_new0(Counters, 1);
    counters->record = step->record;
    counters->series = series_new(step->record);
    counters->connection = connection;
    counters->watch = g_unix_fd_add(connection, G_IO_IN | G_IO_HUP, on_reports, counters);
    return counters;
}

static void counters_sample(void *state, double seconds G_GNUC_UNUSED)
{
    const Counters *counters = state;
    series_put_row(counters->series);
}

static void counters_close(void *state)
{
    Counters *counters = state;
    if (counters->watch) {
        receive_reports(counters);
        g_source_remove(counters->watch);
    }
    close(counters->connection);
    series_free(counters->series);
    g_free(counters);
}

const Source counters_source = {
    .name = "counters",
    .open = counters_open,
    .sample = counters_sample,
    .close = counters_close,
};
