/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the administrator has chosen: where the plugin is installed, and its arguments. */
#pragma once

#include "spank/message.h"

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char plugin[PATH_MAX];
    char collect_command[PATH_MAX];
    char report_command[PATH_MAX];
    char config[PATH_MAX];         /* empty unless it is given */
    char default_config[PATH_MAX]; /* what the programs read otherwise, if it exists */
    bool on_by_default;
} Settings;

/* "plugin" is the real path of PREFIX/lib/slurm/nperf.so; the arguments are plugstack.conf's. */
int settings_parse(const char *plugin, int count, char *const *arguments, Settings *settings,
                   Message *message);
