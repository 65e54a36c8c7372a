/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/lanes.h"

#include "collector/code/series.h"

#include <string.h>

/* A thread is busy once it has used this much CPU time, within ten times as long. */
#define BUSY_SECONDS 0.05
#define BUSY_SHARE 0.1
#define FEWEST_SAMPLES 4

#define GRAIN (1.0 / 64) /* of a CPU */

enum {
    SPARE_LANES = 16,
    MOST_LANES = 1024
};

struct lane {
    char *label; /* of its first thread */
    char *program;
    int task;
    bool held, held_in_row;
    Series series;
};

struct lanes {
    GPtrArray *list;
    size_t limit;
};

static void lane_free(void *data)
{
    Lane *lane = data;
    g_free(lane->label);
    g_free(lane->program);
    g_free(lane);
}

Lanes *lanes_new(int cpu_count)
{
    Lanes *lanes = g_new0(Lanes, 1);
    lanes->list = g_ptr_array_new_with_free_func(lane_free);
    lanes->limit = MIN(2 * cpu_count + SPARE_LANES, MOST_LANES);
    return lanes;
}

void lanes_free(Lanes *lanes)
{
    g_ptr_array_unref(lanes->list);
    g_free(lanes);
}

/* What an MPI launcher has told the process, or -1. */
static int find_rank(pid_t pid)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK="};
    g_autofree char *file = g_strdup_printf("/proc/%d/environ", pid);
    g_autofree char *text = NULL;
    size_t length = 0;
    g_file_get_contents(file, &text, &length, NULL);
    for (size_t at = 0; at < length; at += strlen(text + at) + 1) {
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            guint64 rank;
            if (g_str_has_prefix(text + at, names[i]) &&
                g_ascii_string_to_unsigned(text + at + strlen(names[i]), 10, 0, G_MAXINT, &rank,
                                           NULL))
                return (int)rank;
        }
    }
    return -1;
}

static Lane *add_lane(Lanes *lanes, const Process *process, pid_t tid)
{
    const int rank = find_rank(process->pid);
    g_autoptr(GString) label = g_string_new(NULL);
    if (rank >= 0)
        g_string_printf(label, "rank %d, ", rank);
    else if (process->task >= 0)
        g_string_printf(label, "task %d, ", process->task);
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){
        .label = g_strdup_printf("%s%s, %d/%d", label->str, process->program, process->pid, tid),
        .program = g_strdup(process->program),
        .task = process->task,
        .series.column = -1,
    };
    g_ptr_array_add(lanes->list, lane);
    return lane;
}

/* A free lane of the same program and task, or else any free one, or else a new one. */
static Lane *find_lane(Lanes *lanes, const Process *process, pid_t tid)
{
    Lane *any = NULL;
    for (size_t i = 0; i < lanes->list->len; i++) {
        Lane *lane = lanes->list->pdata[i];
        if (!lane->held && lane->task == process->task &&
            strcmp(lane->program, process->program) == 0)
            return lane;
        any = any || lane->held ? any : lane;
    }
    return any || lanes->list->len == lanes->limit ? any : add_lane(lanes, process, tid);
}

void lanes_count(Lanes *lanes, Runner *runner, const Process *process, const Event *sample,
                 double seconds, bool useful)
{
    if (runner->lane) {
        runner->lane->series.seconds += useful ? seconds : 0;
        return;
    }
    const double needed = fmax(BUSY_SECONDS, FEWEST_SAMPLES * seconds);
    if ((double)(sample->time - runner->since) / 1e9 > needed / BUSY_SHARE)
        *runner = (Runner){.since = sample->time};
    runner->sampled += seconds;
    runner->useful += useful ? seconds : 0;
    if (runner->sampled < needed)
        return;
    Lane *lane = find_lane(lanes, process, sample->tid);
    if (lane) {
        lane->held = lane->held_in_row = true;
        lane->series.seconds += runner->useful;
    }
    *runner = (Runner){.lane = lane};
}

void runner_leave(Runner *runner)
{
    if (runner->lane)
        runner->lane->held = false;
}

void lanes_put(Lanes *lanes, Record *record, double row_seconds)
{
    for (size_t i = 0; i < lanes->list->len; i++) {
        Lane *lane = lanes->list->pdata[i];
        if (lane->series.column < 0)
            lane->series.column =
                record_add_column(record, (Column){METRIC_TIME_USEFUL, ORIGIN_SAMPLED, SCOPE_THREAD,
                                                   (int)i, lane->label});
        if (lane->held_in_row)
            series_put(&lane->series, record, row_seconds, GRAIN);
        lane->held_in_row = lane->held;
    }
}
