/* SPDX-License-Identifier: GPL-3.0-or-later */
/* When to sample and when to write. All times are seconds since the step's start. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The time from a sample at the given age to the next. wanted is the user's interval, or 0. Early
 * in a step a long one is cut to what a kill may lose. */
double schedule_interval(double age, double wanted);

/* The user's interval, or no less than the usual one once the record holds very many values. */
double schedule_affordable(double age, double wanted, size_t values);

/* Whether the file, whose last row ends at written, would lack too much just before the sample
 * that is planned for next. */
bool schedule_must_write(double written, double next);
