/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf.conf and the files that it names. */
#include "report/analysis/thresholds.h"
#include "report/doctor/checkup.h"

/* Jobs get the plugin's file, whichever one this command has read. */
static bool adopt_plugin_config(Checkup *checkup)
{
    const Settings *settings = checkup->settings;
    const char *path = settings->config[0] ? settings->config : settings->default_config;
    if (!settings->config[0] && !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GError) error = NULL;
    checkup->plugin_config = config_load(path, &error);
    if (!checkup->plugin_config) {
        checkup_say_error(checkup, OUTCOME_FAULT, error->message);
        checkup_advise(checkup, "Correct that file, or config= in plugstack.conf.");
        return false;
    }
    const bool same_store = g_strcmp0(checkup->config->store, checkup->plugin_config->store) == 0;
    checkup->config = checkup->plugin_config;
    if (!same_store) {
        checkup_say(checkup, OUTCOME_WARNING,
                    "Jobs follow %s, but this command looks for them in another store.", path);
        g_autofree char *usual = installed_path("etc/nperf/nperf.conf");
        checkup_advise(checkup, "Keep that file at %s, or name it in NPERF_CONFIG for all users.",
                       usual);
    }
    return checkup_trust(checkup, path) && same_store;
}

static bool check_thresholds(Checkup *checkup)
{
    const char *path = checkup->config->thresholds;
    g_autoptr(GError) error = NULL;
    g_autoptr(Thresholds) thresholds = thresholds_load(path, &error);
    if (thresholds)
        return checkup_readable(checkup, path);
    checkup_say_error(checkup, OUTCOME_FAULT, error->message);
    checkup_advise(checkup, path ? "Correct that file, or remove thresholds= from nperf.conf."
                                 : "Install nperf again.");
    return false;
}

void check_config(Checkup *checkup)
{
    bool is_sound = checkup->settings ? adopt_plugin_config(checkup)
                                      : checkup_program(checkup, checkup->config->collect_command);
    const char *path = checkup->config->path;
    is_sound &= checkup_readable(checkup, path);
    is_sound &= check_thresholds(checkup);
    if (is_sound)
        checkup_say(checkup, OUTCOME_OK, "%s is sound.", path ? path : "The default configuration");
}
