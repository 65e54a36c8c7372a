/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What only the whole node counts. That is the job's only if the job has the node to itself. */
#include "collector/source.h"
#include "collector/node/meters.h"

/* Several short rows share a reading, since these files cost more than all the step's own. */
static const double LEAST_SECONDS = 2;

typedef struct {
    Record *record;
    Meters *meters;
    int columns[METRIC_COUNT];
    guint filled; /* rows */
} State;

static void *open_node(const Step *step)
{
    g_autoptr(Meters) meters = meters_find("/");
    const bool exclusive = record_number(step->record, FACT_JOB_EXCLUSIVE) == 1;
    bool found[METRIC_COUNT];
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        found[metric] = meters_have(meters, metric);
    if (exclusive)
        meters_open(meters);

    g_autofree State *state = g_new0(State, 1);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const Column column = {metric, ORIGIN_OS, SCOPE_NODE, 0, NULL};
        const bool readable = exclusive && meters_have(meters, metric);
        state->columns[metric] = readable ? record_add_column(step->record, column) : -1;
        if (found[metric] && !readable)
            record_set_missing(step->record, metric,
                               exclusive ? MISSING_NO_PERMISSION : MISSING_SHARED);
    }
    if (!exclusive)
        return NULL;
    state->record = step->record;
    state->meters = g_steal_pointer(&meters);
    return g_steal_pointer(&state);
}

static double unfilled_seconds(const State *state)
{
    return record_duration(state->record) - record_row_start(state->record, state->filled);
}

static void fill_rows(State *state)
{
    const double seconds = unfilled_seconds(state);
    double growth[METRIC_COUNT];
    meters_read(state->meters, growth);
    for (; state->filled < state->record->times->len; state->filled++) {
        float *row = record_row(state->record, state->filled);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            if (state->columns[metric] >= 0)
                row[state->columns[metric]] = (float)(growth[metric] / seconds);
        }
    }
}

static void sample_node(void *state, double seconds G_GNUC_UNUSED)
{
    if (unfilled_seconds(state) >= LEAST_SECONDS)
        fill_rows(state);
}

static void close_node(void *data)
{
    State *state = data;
    if (state->filled < state->record->times->len)
        fill_rows(state);
    meters_free(state->meters);
    g_free(state);
}

const Source node_source = {"node", open_node, NULL, sample_node, close_node};
