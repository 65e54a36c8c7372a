/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The main loop: it samples until the step ends and keeps the record in the store. */
#pragma once

#include "collector/sources.h"

/* started is the step's start on GLib's monotonic clock. It closes the sources, and fails only if
 * the finished record cannot be saved. */
bool sampler_run(const Step *step, Sources *sources, gint64 started, const char *store,
                 GError **error);
