/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The source that samples what the step's code is doing; docs/code-sampling.md has the method. */
#include "collector/code/profile.h"
#include "collector/code/tally.h"

#include <errno.h>
#include <glib-unix.h>

#define CLASSES_FILE "share/nperf/code-classes.conf"
#define NOTE FACT_NOTE "code"

enum {
    READ_PERIOD = 1 /* seconds */
};

typedef struct {
    Timers *timers;
    Profile *profile;
} CodeSource;

/* Why the flop rate and the like are missing is for the counters to say. */
static void set_missing(Record *record, const Metric *metrics, const char *reason)
{
    for (; *metrics != METRIC_COUNT; metrics++) {
        if (metric_info(*metrics)->owner == OWNER_PROCESS)
            record_set_missing(record, *metrics, reason);
    }
}

static void *give_up(Record *record, const char *reason, const char *note)
{
    set_missing(record, time_metrics, reason);
    set_missing(record, loop_metrics, reason);
    if (note)
        record_set_fact(record, NOTE, note);
    return NULL;
}

static void *explain_refusal(Record *record, int cause)
{
    if (cause == EACCES)
        return give_up(record, MISSING_NO_PERMISSION,
                       "The kernel forbids code samples, so waiting time and loop rates are "
                       "missing. Run under Slurm with --nperf, or have the administrator set "
                       "kernel.perf_event_paranoid to 2 or less.");
    if (cause == EPERM)
        return give_up(record, MISSING_NO_PERMISSION,
                       "Code samples were refused, so waiting time and loop rates are missing. "
                       "Either a container forbids perf_event_open, or the limit on locked memory "
                       "(ulimit -l) is used up.");
    g_autofree char *note =
        g_strdup_printf("Cannot take code samples: perf_event_open: %s.", g_strerror(cause));
    const bool absent =
        cause == ENOSYS || cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP;
    return give_up(record, absent ? MISSING_UNSUPPORTED : MISSING_FAILED, note);
}

static void *code_open(const Step *step)
{
    if (!step->options.code)
        return give_up(step->record, MISSING_TURNED_OFF, NULL);
    g_autofree char *path = installed_path(CLASSES_FILE);
    g_autoptr(GError) error = NULL;
    g_autoptr(Classes) classes = classes_load(path, &error);
    if (!classes)
        return give_up(step->record, MISSING_FAILED, error->message);
    TimerFacts facts;
    Timers *timers = timers_open(step, &facts);
    if (!timers)
        return explain_refusal(step->record, errno);
    if (!has_decoder)
        set_missing(step->record, loop_metrics, MISSING_UNSUPPORTED);
    if (facts.partial)
        record_set_fact(step->record, NOTE,
                        "Code samples cover only the first thread of each task, because there are "
                        "many tasks and they are not bound. Bind them to cover all threads.");
    CodeSource *source = g_new(CodeSource, 1);
    *source = (CodeSource){timers, profile_new(step, g_steal_pointer(&classes), facts)};
    return source;
}

static gboolean read_events(void *state)
{
    const CodeSource *source = state;
    timers_read(source->timers, profile_add, source->profile);
    profile_settle(source->profile);
    return G_SOURCE_CONTINUE;
}

static gboolean on_ring_filling(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED,
                                void *state)
{
    return read_events(state);
}

static gboolean end_opening(void *state)
{
    const CodeSource *source = state;
    const double sample_seconds = timers_end_opening(source->timers);
    read_events(state);
    profile_set_sample_seconds(source->profile, sample_seconds);
    return G_SOURCE_REMOVE;
}

static void code_start(void *state)
{
    const CodeSource *source = state;
    g_timeout_add_seconds(READ_PERIOD, read_events, state);
    g_timeout_add(OPENING_SECONDS * 1000, end_opening, state);
    g_unix_fd_add(timers_descriptor(source->timers), G_IO_IN, on_ring_filling, state);
}

static void code_sample(void *state, double seconds)
{
    read_events(state);
    profile_put(((CodeSource *)state)->profile, seconds);
}

static void code_close(void *state)
{
    CodeSource *source = state;
    while (g_source_remove_by_user_data(source))
        continue;
    timers_close(source->timers);
    profile_free(source->profile);
    g_free(source);
}

const Source code_source = {.name = "code",
                            .open = code_open,
                            .start = code_start,
                            .sample = code_sample,
                            .close = code_close};
