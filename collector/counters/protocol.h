/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What passes between nperf-collect and nperf-counters on a SOCK_SEQPACKET connection: one
 * Subscription, sent while the collector is still privileged, and then only Reports back. */
#pragma once

#include "common/record.h"

#include <sched.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    PROTOCOL_VERSION = 1,
    LISTENER_FD = 3, /* nperf-counters is started with its socket, already listening, here */
    MAX_CPUS = CPU_SETSIZE,
    MAX_FIGURES = 4 * MAX_CPUS,
    WHOLE = -1,
};

/* The socket and NUMA domain of each CPU, numbered as in Cpu; -1 where there is no such CPU. */
typedef struct {
    int16_t socket[MAX_CPUS];
    int16_t numa[MAX_CPUS];
} Layout;

typedef struct {
    int32_t version;
    int32_t metric_count; /* a running owner may be of another release */
    char job[64];
    uid_t uid;
    double interval; /* the user's option */
    cpu_set_t cpus, job_cpus;
    Layout layout;
} Subscription;

/* Why there is no figure. */
typedef enum {
    GAP_NONE,
    GAP_NO_PMU,
    GAP_NO_PERMISSION,
    GAP_UNSUPPORTED,
    GAP_SHARED,
    GAP_IN_USE,
    GAP_FAILED,
    GAP_IMPLAUSIBLE,
    GAP_COUNT
} Gap;

/* A rate over the report's time; or, with a gap, the news that a metric has none for the step. */
typedef struct {
    float value;
    int16_t metric;
    int16_t index;
    int8_t scope;
    int8_t part;       /* WHOLE, or one of the parts that are counted in turn and add up */
    int8_t part_count; /* of the metric */
    int8_t gap;
} Figure;

/* One slice of time. The packet ends after the last figure. */
typedef struct {
    float seconds;
    int32_t gap; /* of all metrics */
    int32_t count;
    Figure figures[MAX_FIGURES];
} Report;

static inline size_t report_size(const Report *report)
{
    return offsetof(Report, figures) + (size_t)report->count * sizeof(Figure);
}

static const Metric COUNTER_METRICS[] = {
#define METRIC(id, ...) METRIC_##id,
#include "common/metrics/counters.def"
#undef METRIC
};
