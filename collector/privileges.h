/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Shedding what the collector inherits from slurmstepd. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    uid_t uid;
    gid_t gid;
    GArray *groups; /* gid_t */
} Identity;

/* Resets signals, the OOM score, the file mode mask and the limit on descriptors. */
void privileges_reset_process(void);

/* Becomes the user for good. The user cannot trace the process afterwards, and so cannot take the
 * descriptors that root has opened. */
bool privileges_drop(const Identity *user, GError **error);
