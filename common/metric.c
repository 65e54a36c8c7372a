/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/metric.h"

#include <string.h>

static const MetricInfo metrics[METRIC_COUNT] = {
#define METRIC(id, name, unit, aggregation, owner, description)                                    \
    {name, unit, AGGREGATE_##aggregation, OWNER_##owner, description},
#include "common/metrics/all.def"
#undef METRIC
};

static const char *const origins[ORIGIN_COUNT] = {"counter", "os", "declared", "sampled"};

const MetricInfo *metric_info(Metric metric)
{
    return &metrics[metric];
}

bool metric_from_name(const char *name, Metric *metric)
{
    for (Metric m = 0; m < METRIC_COUNT; m++) {
        if (strcmp(name, metrics[m].name) == 0) {
            *metric = m;
            return true;
        }
    }
    return false;
}

const char *origin_name(Origin origin)
{
    return origins[origin];
}

bool origin_from_name(const char *name, Origin *origin)
{
    for (Origin o = 0; o < ORIGIN_COUNT; o++) {
        if (strcmp(name, origins[o]) == 0) {
            *origin = o;
            return true;
        }
    }
    return false;
}

const char *missing_words(const char *reason)
{
    static const struct {
        const char *reason, *clause;
    } words[] = {
        {MISSING_NOT_MEASURED, "the data holds no such measurement"},
        {MISSING_NO_PMU, "the node has no hardware counters"},
        {MISSING_UNSUPPORTED, "the hardware or its driver cannot report it"},
        {MISSING_NO_PERMISSION, "nperf was not permitted to read it"},
        {MISSING_TURNED_OFF, "the measurement was turned off"},
        {MISSING_SHARED, "the hardware was shared with another job"},
        {MISSING_IN_USE, "another tool was using the counters"},
        {MISSING_FAILED, "the measurement failed"},
        {MISSING_IMPLAUSIBLE, "the readings were more than the hardware can do"},
        {MISSING_LOW_COVERAGE, "it is known for too little of the run"},
        {MISSING_NO_DEVICE, "the job had no such device"},
        {MISSING_NO_CEILING, "the limits of this node type are not known"},
        {MISSING_TOO_SHORT, "the run was too short"},
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcmp(words[i].reason, reason) == 0)
            return words[i].clause;
    return reason;
}
