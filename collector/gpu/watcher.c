/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/gpu/watcher.h"

#include "collector/schedule.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* GPM needs more than 0.1 s between its samples. */
static const double MIN_PERIOD = 0.2;
static const double MAX_PERIOD = 5;

enum {
    REPORT_FD = STDERR_FILENO + 1
};

static void send_report(const GpuReport *report)
{
    if (send(REPORT_FD, report, sizeof *report, MSG_NOSIGNAL) < 0)
        _exit(0);
}

static void send_reason(const char *reason)
{
    GpuReport report = {.index = -1};
    gpu_reading_clear(&report.reading, reason);
    send_report(&report);
}

/* Outside Slurm nothing is reserved: a device becomes the step's when the step first uses it. */
static void report_on(const Step *step, Gpu *gpu, bool *claimed, GpuReport *report)
{
    const GpuUsers users = gpu_users(step, gpu);
    gpu_read(gpu, &report->reading);
    *claimed |= step->under_slurm || users.own > 0;
    if (users.foreign > 0)
        gpu_reading_clear(&report->reading, MISSING_SHARED);
    else if (users.own > 0 && CPU_COUNT(&gpu->near_cpus) > 0)
        report->reading.values[METRIC_GPU_REMOTE] = (double)users.remote / users.own;
    if (*claimed)
        send_report(report);
}

static void watch(const Step *step, const Nvml *nvml)
{
    static Gpu gpus[MAX_GPUS];
    bool claimed[MAX_GPUS] = {0};
    const gint64 started = g_get_monotonic_time();
    const char *reason = nvml_reason(nvml->init ? nvml->init() : NV_ERROR_FUNCTION_NOT_FOUND);
    const int count = reason ? 0 : gpus_open(step, nvml, gpus, &reason);
    if (reason)
        send_reason(reason);
    if (count == 0)
        return;
    for (GpuReport report = {.period = MIN_PERIOD};;) {
        g_usleep((gulong)(report.period * G_USEC_PER_SEC));
        const double age = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
        report.period = CLAMP(schedule_interval(age, 0) / 2, MIN_PERIOD, MAX_PERIOD);
        for (report.index = 0; report.index < count; report.index++)
            report_on(step, &gpus[report.index], &claimed[report.index], &report);
    }
}

bool watcher_start(Watcher *watcher, const Step *step, const Nvml *nvml)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *watcher = (Watcher){fork(), ends[0]};
    if (watcher->pid == 0) {
        /* It keeps nothing that root opened, and not the launcher's socket. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(ends[1], REPORT_FD) >= 0) {
            closefrom(REPORT_FD + 1);
            watch(step, nvml);
        }
        _exit(0);
    }
    close(ends[1]);
    if (watcher->pid < 0)
        close(ends[0]);
    return watcher->pid > 0;
}

void watcher_stop(const Watcher *watcher)
{
    kill(watcher->pid, SIGKILL);
    close(watcher->socket);
}
