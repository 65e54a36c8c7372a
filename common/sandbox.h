/* SPDX-License-Identifier: GPL-3.0-or-later */
/* For a forked child that reads what a user has written, and must do no harm if that subverts it.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    SANDBOX_REPLY_FD = 3
};

/* Leaves it no terminal, at most 4 GiB, and no open file but reply, as SANDBOX_REPLY_FD. */
void sandbox_isolate(int reply);

/* Under root, becomes the owner for good. No capability remains, even if that is root. */
bool sandbox_become(uid_t owner);
