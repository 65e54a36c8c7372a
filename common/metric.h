/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The table of metrics. Every stored value is a rate or a level in base units, averaged over its
 * sample's interval, so a mean over time is always the mean weighted by interval. */
#pragma once

#include <stdbool.h>

typedef enum {
#define METRIC(id, ...) METRIC_##id,
#include "common/metrics/all.def"
#undef METRIC
    METRIC_COUNT
} Metric;

/* How values of several CPUs, tasks, devices or nodes become one. */
typedef enum {
    AGGREGATE_SUM,
    AGGREGATE_MEAN,
    AGGREGATE_DERIVED,
} Aggregation;

/* What a value belongs to, which says how steps that overlap on a node are counted once. */
typedef enum {
    OWNER_PROCESS, /* the step's own processes: steps add up */
    OWNER_CPUS,    /* whatever ran on the step's CPUs: steps that share CPUs saw the same work */
    OWNER_DEVICE,  /* a socket, GPU or node: columns with one scope, index and label are the same */
} Owner;

/* Where a value came from, best first. What code samples estimate always has OWNER_PROCESS. */
typedef enum {
    ORIGIN_COUNTER,
    ORIGIN_OS,
    ORIGIN_DECLARED,
    ORIGIN_SAMPLED,
    ORIGIN_COUNT
} Origin;

typedef struct {
    const char *name;
    const char *unit; /* "1" for counts and for shares from 0 to 1 */
    Aggregation aggregation;
    Owner owner;
    const char *description;
} MetricInfo;

const MetricInfo *metric_info(Metric metric);

/* False if there is no metric of that name. */
bool metric_from_name(const char *name, Metric *metric);

/* "counter", "os", "declared" or "sampled". */
const char *origin_name(Origin origin);
bool origin_from_name(const char *name, Origin *origin);

/* Why a figure is missing. */
#define MISSING_NOT_MEASURED "not-measured" /* the default */
#define MISSING_NO_PMU "no-pmu"
#define MISSING_UNSUPPORTED "unsupported"
#define MISSING_NO_PERMISSION "no-permission"
#define MISSING_TURNED_OFF "turned-off"
#define MISSING_SHARED "shared"             /* another job has a part in the only figure there is */
#define MISSING_IN_USE "in-use"             /* another tool has the counters */
#define MISSING_FAILED "failed"             /* the source broke */
#define MISSING_IMPLAUSIBLE "implausible"   /* more than the hardware can do */
#define MISSING_LOW_COVERAGE "low-coverage" /* known for too small a share of the time */
#define MISSING_NO_DEVICE "no-device"
#define MISSING_NO_CEILING "no-ceiling"
#define MISSING_TOO_SHORT "too-short"

/* A reason as a clause: "the node has no hardware counters". An unknown one is left as it is. */
const char *missing_words(const char *reason);
