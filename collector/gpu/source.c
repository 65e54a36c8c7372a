/* SPDX-License-Identifier: GPL-3.0-or-later */
/* NVIDIA GPUs: the watcher's readings, averaged into the record's rows. */
#include "collector/gpu/watcher.h"

#include <glib-unix.h>
#include <sys/socket.h>

/* A reading stands for rows without one of their own, until the next is this many seconds late. */
static const double PATIENCE = 1;

/* The driver may take this long to start. */
static const double START_SECONDS = 3;

typedef struct {
    GpuReport last;
    gint64 stale_at;
    double sums[METRIC_COUNT], seconds[METRIC_COUNT]; /* since the last row */
    int columns[METRIC_COUNT];
} Device;

typedef struct {
    const Step *step;
    Watcher watcher;
    guint listener; /* 0 unless the watcher runs */
    Device *devices[MAX_GPUS];
    bool heard;
} State;

static void explain(Record *record, Metric metric, const char *reason)
{
    if (reason && !record_missing(record, metric))
        record_set_missing(record, metric, reason);
}

static Device *device_new(Record *record, const GpuReading *reading)
{
    Device *device = g_new0(Device, 1);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        device->columns[metric] = -1;
    if (*reading->model && !record_fact(record, FACT_NODE_GPU_MODEL))
        record_set_fact(record, FACT_NODE_GPU_MODEL, reading->model);
    return device;
}

static void take_report(State *state, const GpuReport *report)
{
    const GpuReading *reading = &report->reading;
    state->heard = true;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        explain(state->step->record, metric, reading->missing[metric]);
    if (report->index < 0)
        return;
    if (!state->devices[report->index])
        state->devices[report->index] = device_new(state->step->record, reading);
    Device *device = state->devices[report->index];
    device->last = *report;
    device->stale_at =
        g_get_monotonic_time() + (gint64)((report->period + PATIENCE) * G_USEC_PER_SEC);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!isnan(reading->values[metric])) {
            device->sums[metric] += reading->values[metric] * reading->seconds;
            device->seconds[metric] += reading->seconds;
        }
    }
}

static gboolean on_report(int socket, GIOCondition condition G_GNUC_UNUSED, void *data)
{
    State *state = data;
    GpuReport report;
    if (recv(socket, &report, sizeof report, MSG_DONTWAIT) == sizeof report) {
        take_report(state, &report);
        return G_SOURCE_CONTINUE;
    }
    if (state->heard || gpus_granted(state->step))
        explain(state->step->record, METRIC_GPU_UTILIZATION, MISSING_FAILED);
    watcher_stop(&state->watcher);
    state->listener = 0;
    return G_SOURCE_REMOVE;
}

static void *open_gpus(const Step *step)
{
    if (step->under_slurm && !gpus_granted(step)) {
        record_set_missing(step->record, METRIC_GPU_UTILIZATION, MISSING_NO_DEVICE);
        return NULL;
    }
    State *state = g_new0(State, 1);
    state->step = step;
    return state;
}

/* The library is loaded only now, as the job's user. */
static void start_gpus(void *data)
{
    State *state = data;
    Record *record = state->step->record;
    const char *granted = gpus_granted(state->step);
    if (granted) {
        g_auto(GStrv) indexes = g_strsplit(granted, ",", MAX_GPUS);
        record_set_number(record, FACT_STEP_GPUS, g_strv_length(indexes));
    }
    Nvml nvml;
    if (!nvml_load(&nvml))
        explain(record, METRIC_GPU_UTILIZATION, granted ? MISSING_UNSUPPORTED : MISSING_NO_DEVICE);
    else if (!watcher_start(&state->watcher, state->step, &nvml))
        explain(record, METRIC_GPU_UTILIZATION, MISSING_FAILED);
    else
        state->listener =
            g_unix_fd_add(state->watcher.socket, G_IO_IN | G_IO_HUP, on_report, state);
}

static void sample_device(Record *record, Device *device)
{
    const GpuReading *last = &device->last.reading;
    const bool stale = g_get_monotonic_time() > device->stale_at;
    if (stale)
        explain(record, METRIC_GPU_UTILIZATION, MISSING_FAILED);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const double held = stale ? NAN : last->values[metric];
        const double value =
            device->seconds[metric] > 0 ? device->sums[metric] / device->seconds[metric] : held;
        device->sums[metric] = device->seconds[metric] = 0;
        if (isnan(value))
            continue;
        if (device->columns[metric] < 0)
            device->columns[metric] =
                record_add_column(record, (Column){metric, ORIGIN_COUNTER, SCOPE_GPU,
                                                   device->last.index, last->uuid});
        record_put(record, device->columns[metric], value);
    }
}

static void sample_gpus(void *data, double seconds G_GNUC_UNUSED)
{
    const State *state = data;
    for (int i = 0; i < MAX_GPUS; i++) {
        if (state->devices[i])
            sample_device(state->step->record, state->devices[i]);
    }
}

static void close_gpus(void *data)
{
    State *state = data;
    Record *record = state->step->record;
    if (state->listener) {
        g_source_remove(state->listener);
        watcher_stop(&state->watcher);
    }
    if (!state->heard)
        explain(record, METRIC_GPU_UTILIZATION,
                !gpus_granted(state->step)                ? MISSING_NO_DEVICE
                : record_duration(record) < START_SECONDS ? MISSING_TOO_SHORT
                                                          : MISSING_FAILED);
    for (int i = 0; i < MAX_GPUS; i++)
        g_free(state->devices[i]);
    g_free(state);
}

const Source gpu_source = {"gpu", open_gpus, start_gpus, sample_gpus, close_gpus};
