/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/sampler.h"

#include "collector/launch.h"
#include "collector/rows.h"
#include "collector/schedule.h"
#include "common/control.h"
#include "common/record_file.h"
#include "common/store.h"

#include <glib-unix.h>

/* Times are multiples of this, so that they compress. */
static const double TIME_STEP = 0x1p-14;

/* The kernel counts in ticks of up to 10 ms, so rates over less than this are mostly noise. */
static const double MIN_LAST_ROW = 0.1;

typedef struct {
    const Step *step;
    Sources *sources;
    gint64 started;
    const char *store;
    GSource *timer;
    bool running;
    bool complete;
    double due;     /* of the next sample */
    double written; /* the end of the last row that was written, or tried */
    int folder;
    LiveFile *file; /* NULL until the job's folder is open */
} Sampler;

static double age(const Sampler *sampler)
{
    return (double)(g_get_monotonic_time() - sampler->started) / G_USEC_PER_SEC;
}

/* Returns the length of the new row. */
static double take_sample(const Sampler *sampler)
{
    Record *record = sampler->step->record;
    const double start = record_duration(record);
    const double end = MAX(round(age(sampler) / TIME_STEP) * TIME_STEP, start + TIME_STEP);
    record_add_row(record, end);
    sources_sample(sampler->sources, end - start);
    return end - start;
}

/* Keeps to the plan, unless the collector was held up for so long that a short row would follow. */
static void plan_sample(Sampler *sampler)
{
    const Record *record = sampler->step->record;
    const double now = record_duration(record);
    const double wanted = schedule_affordable(now, sampler->step->options.interval,
                                              (size_t)record->times->len * record->columns->len);
    const double interval = schedule_interval(now, wanted);
    sampler->due = (now - sampler->due < interval / 2 ? sampler->due : now) + interval;
    g_source_set_ready_time(sampler->timer,
                            sampler->started + (gint64)(sampler->due * G_USEC_PER_SEC));
}

/* Failures pass in silence: the next write tries again, and the last one reports. */
static void write_live_file(Sampler *sampler)
{
    const Record *record = sampler->step->record;
    sampler->written = record_duration(record);
    if (!sampler->file) {
        sampler->folder = store_open_job(sampler->store, record, NULL);
        if (sampler->folder < 0)
            return;
        g_autofree char *name = store_record_name(record);
        sampler->file = live_file_new(sampler->folder, name);
    }
    live_file_update(sampler->file, record, NULL);
}

static gboolean on_timer(GSource *timer G_GNUC_UNUSED, GSourceFunc callback G_GNUC_UNUSED,
                         void *data)
{
    Sampler *sampler = data;
    take_sample(sampler);
    rows_round_last(sampler->step->record);
    plan_sample(sampler);
    if (schedule_must_write(sampler->written, sampler->due))
        write_live_file(sampler);
    return G_SOURCE_CONTINUE;
}

static gboolean on_packet(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *data)
{
    Sampler *sampler = data;
    const StepState state = launch_follow(sampler->step->record);
    sampler->running &= state == STEP_RUNS;
    sampler->complete = state == STEP_ENDED;
    return G_SOURCE_CONTINUE;
}

static gboolean on_terminate(void *data)
{
    Sampler *sampler = data;
    sampler->running = false;
    return G_SOURCE_CONTINUE;
}

static void sample_until_stopped(Sampler *sampler)
{
    static GSourceFuncs timer_functions = {.dispatch = on_timer};
    sampler->timer = g_source_new(&timer_functions, sizeof(GSource));
    g_source_set_callback(sampler->timer, NULL, sampler, NULL);
    g_source_attach(sampler->timer, NULL);
    g_unix_fd_add(CONTROL_FD, G_IO_IN | G_IO_HUP, on_packet, sampler);
    g_unix_signal_add(SIGTERM, on_terminate, sampler);
    plan_sample(sampler);
    while (sampler->running)
        g_main_context_iteration(NULL, TRUE);
    while (g_source_remove_by_user_data(sampler))
        continue;
    g_source_unref(sampler->timer);
}

bool sampler_run(const Step *step, Sources *sources, gint64 started, const char *store,
                 GError **error)
{
    Sampler sampler = {
        .step = step, .sources = sources, .started = started, .store = store, .running = true};
    sources_start(sources);
    sample_until_stopped(&sampler);

    if (take_sample(&sampler) < MIN_LAST_ROW && step->record->times->len > 1)
        rows_join_last(step->record);
    rows_round_last(step->record);
    sources_close(sources);
    if (sampler.complete)
        record_set_fact(step->record, FACT_STEP_COMPLETE, "1");
    if (sampler.file) {
        live_file_free(sampler.file);
        close(sampler.folder);
    }
    return store_save(store, step->record, error);
}
