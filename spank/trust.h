/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whether root may run or obey a file. */
#pragma once

#include "spank/message.h"

#include <limits.h>

/* Resolves a path, and fails if the file could be changed by anyone who could not as well replace
 * the plugin, which already runs as root. So folders above the plugin are taken as they are; the
 * rest of the path must belong to root or to the plugin's owner, and be writable by nobody else.
 * Use the resolved path from then on: links in the given one are not checked. */
int trust_resolve(const char *path, const char *plugin, char resolved[PATH_MAX], Message *message);

/* The same if the caller is root. Anybody else has no privilege to lose, and gets the path back. */
int trust_resolve_for_root(const char *path, const char *plugin, char resolved[PATH_MAX],
                           Message *message);
