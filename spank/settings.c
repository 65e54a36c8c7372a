/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/settings.h"

#include <stdio.h>
#include <string.h>

enum {
    PLUGIN_DEPTH = 3
}; /* lib, slurm, nperf.so */

static bool join(char path[PATH_MAX], const char *prefix, const char *rest)
{
    return snprintf(path, PATH_MAX, "%s%s", prefix, rest) < PATH_MAX;
}

static bool find_installation(const char *plugin, Settings *settings)
{
    char prefix[PATH_MAX];
    if (!join(prefix, plugin, ""))
        return false;
    for (int level = 0; level < PLUGIN_DEPTH; level++) {
        char *slash = strrchr(prefix, '/');
        if (!slash)
            return false;
        *slash = '\0';
    }
    return join(settings->plugin, plugin, "") &&
           join(settings->collect_command, prefix, "/libexec/nperf/nperf-collect") &&
           join(settings->report_command, prefix, "/bin/nperf") &&
           join(settings->default_config, strcmp(prefix, "/usr") == 0 ? "" : prefix,
                "/etc/nperf/nperf.conf");
}

static bool parse_path(const char *argument, const char *key, char path[PATH_MAX])
{
    const size_t length = strlen(key);
    return strncmp(argument, key, length) == 0 && argument[length] == '/' &&
           join(path, argument + length, "");
}

static bool parse_argument(const char *argument, Settings *settings)
{
    const bool on = strcmp(argument, "default=on") == 0;
    if (on || strcmp(argument, "default=off") == 0) {
        settings->on_by_default = on;
        return true;
    }
    return parse_path(argument, "config=", settings->config) ||
           parse_path(argument, "collect_command=", settings->collect_command);
}

int settings_parse(const char *plugin, int count, char *const *arguments, Settings *settings,
                   Message *message)
{
    *settings = (Settings){0};
    if (!find_installation(plugin, settings))
        return message_fail(message, "%s is not PREFIX/lib/slurm/nperf.so", plugin);
    for (int i = 0; i < count; i++) {
        if (!parse_argument(arguments[i], settings))
            return message_fail(message,
                                "bad argument '%s' in plugstack.conf; valid: config=/PATH, "
                                "collect_command=/PATH, default=on|off",
                                arguments[i]);
    }
    return 0;
}
