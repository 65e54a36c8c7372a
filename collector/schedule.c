/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/schedule.h"

#include <glib.h>

static const double INTERVAL_SHARE = 0.01;
static const double MIN_INTERVAL = 0.25;
static const double MAX_INTERVAL = 60;

/* What a kill may lose. */
static const double LOSS_SHARE = 0.05;
static const double MIN_LOSS = 5;
static const double MAX_LOSS = 600;

/* The record is in memory, outside the job's limit, and a step waits while it is compressed. */
static const size_t VALUES_AT_ANY_INTERVAL = 1 << 23;

/* Leaves time for a late timer and for the write itself. */
static const double LOSS_MARGIN = 0.9;

static double allowed_loss(double age)
{
    return LOSS_MARGIN * CLAMP(LOSS_SHARE * age, MIN_LOSS, MAX_LOSS);
}

double schedule_interval(double age, double wanted)
{
    if (wanted > 0)
        return MIN(wanted, allowed_loss(age));
    return CLAMP(INTERVAL_SHARE * age, MIN_INTERVAL, MAX_INTERVAL);
}

double schedule_affordable(double age, double wanted, size_t values)
{
    return values > VALUES_AT_ANY_INTERVAL ? MAX(wanted, schedule_interval(age, 0)) : wanted;
}

bool schedule_must_write(double written, double next)
{
    return written == 0 || next - written > allowed_loss(next);
}
