/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Notices when somebody else has programmed the counters, by reading their controls back. It
 * never writes. */
#pragma once

#include "collector/owner/cpus.h"

typedef struct guard Guard;

/* registers has guint32 addresses; with none, the guard sees nothing. NULL if a CPU's registers
 * cannot be opened. It lasts as long as the process. */
Guard *guard_new(const cpu_set_t *cpus, const GArray *registers);

/* Notes the controls as we have just set them, which is alike on all CPUs. False if they did not
 * take, as in a guest whose host ignores the writes. */
bool guard_remember(Guard *guard);

bool guard_is_intact(const Guard *guard);
