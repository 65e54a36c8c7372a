/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What cluster and prune, which both walk the whole store, have in common. */
#pragma once

#include <stddef.h>

enum {
    DEFAULT_TIMEOUT_SECONDS = 60
};

/* One line on standard error, if that is a terminal and the work takes a while. A total of 0 is not
 * known. */
void progress_show(const char *activity, size_t done, size_t total);
void progress_clear(void);
