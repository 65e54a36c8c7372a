/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/commands/cluster_progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    PAUSE_MICROSECONDS = G_USEC_PER_SEC / 4
};

static gint64 next_time;
static bool is_shown;

void progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

void progress_show(const char *activity, size_t done, size_t total)
{
    const gint64 now = g_get_monotonic_time();
    const bool is_wait = done == 0 && total == 0; /* no further call may follow */
    if (next_time == 0)
        next_time = now + PAUSE_MICROSECONDS;
    if (now < next_time && !is_wait)
        return;
    next_time = now + PAUSE_MICROSECONDS;
    if (!isatty(STDERR_FILENO))
        return;
    progress_clear();
    fputs(activity, stderr);
    if (!is_wait)
        fprintf(stderr, ": %zu", done);
    if (total > 0)
        fprintf(stderr, " of %zu", total);
    is_shown = true;
}
