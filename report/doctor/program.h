/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Asks another program. */
#pragma once

#include <glib.h>

/* Runs it with one argument, for a few seconds at most. Returns its standard output, which the
 * caller frees, or NULL unless it succeeds. A NULL environment is this process's. */
char *program_ask(const char *path, const char *argument, const char *const *environment,
                  GError **error);
