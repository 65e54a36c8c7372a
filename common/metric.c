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
