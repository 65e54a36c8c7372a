/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whether Slurm is told to load the plugin, and does. */
#include "report/doctor/checkup.h"
#include "report/doctor/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *usual_line(void)
{
    g_autofree char *plugin = installed_path(INSTALLED_PLUGIN);
    return g_strconcat("optional ", plugin, NULL);
}

static void advise_line(Checkup *checkup)
{
    g_autofree char *line = usual_line();
    checkup_advise(checkup, "The line should read: %s", line);
}

static bool check_kind(Checkup *checkup, const PluginLine *line)
{
    if (strcmp(line->kind, "optional") == 0)
        return true;
    if (strcmp(line->kind, "required") == 0) {
        checkup_say(checkup, OUTCOME_WARNING,
                    "%s says \"required\", so every job fails whenever the plugin cannot be "
                    "loaded, as after an upgrade of Slurm.",
                    line->place);
        checkup_advise(checkup, "Change the word to \"optional\".");
        return true;
    }
    checkup_say(checkup, OUTCOME_FAULT, "Slurm ignores %s, which must begin with \"optional\".",
                line->place);
    advise_line(checkup);
    return false;
}

static bool has_carriage_return(const PluginLine *line)
{
    const guint count = g_strv_length(line->arguments);
    return g_str_has_suffix(count > 0 ? line->arguments[count - 1] : line->path, "\r");
}

static bool find_file(Checkup *checkup, const PluginLine *line, char plugin[PATH_MAX])
{
    if (has_carriage_return(line)) {
        checkup_say(checkup, OUTCOME_FAULT,
                    "%s ends in a carriage return, which Slurm takes for a letter.", line->place);
        checkup_advise(checkup, "Save the file with Unix line ends.");
        return false;
    }
    /* Slurm may know where a bare name is, and check_loading() will tell. */
    g_autofree char *own = installed_path(INSTALLED_PLUGIN);
    if (realpath(g_path_is_absolute(line->path) ? line->path : own, plugin))
        return true;
    checkup_say(checkup, OUTCOME_FAULT, "%s names %s: %s.", line->place, line->path,
                g_strerror(errno));
    advise_line(checkup);
    return false;
}

static bool read_settings(Checkup *checkup, const PluginLine *line, const char *plugin)
{
    g_autofree Settings *settings = g_new(Settings, 1);
    Message problem;
    if (settings_parse(plugin, (int)g_strv_length(line->arguments), line->arguments, settings,
                       &problem) != 0) {
        checkup_say(checkup, OUTCOME_FAULT, "%s turns nperf off: %s.", line->place, problem.text);
        advise_line(checkup);
        return false;
    }
    if (!g_file_test(settings->report_command, G_FILE_TEST_EXISTS)) {
        checkup_say(checkup, OUTCOME_FAULT, "The plugin %s is outside an installation of nperf.",
                    plugin);
        checkup_advise(checkup, "Link to the installed plugin; do not copy it.");
        return false;
    }
    checkup->settings = g_steal_pointer(&settings);
    return true;
}

/* sbatch lists the options of the plugins that it has loaded. */
static void check_loading(Checkup *checkup, const char *place)
{
    const char *sbatch = checkup->slurm->sbatch;
    g_autoptr(GError) error = NULL;
    g_autofree char *help = sbatch ? program_ask(sbatch, "--help", NULL, &error) : NULL;
    const bool for_all = checkup->settings && checkup->settings->on_by_default;
    if (!sbatch || (help && strstr(help, "--nperf"))) {
        checkup_say(checkup, OUTCOME_OK, "%s turns nperf on for %s.", place,
                    for_all ? "all jobs" : "jobs with --nperf");
        return;
    }
    checkup_say(checkup, OUTCOME_FAULT, "sbatch has no --nperf%s%s.", error ? ": " : "",
                error ? error->message : "");
    checkup_advise(checkup, "Mend any fault below, give the plugin's whole path, and see that ldd "
                            "finds its libraries.");
}

static void check_line(Checkup *checkup, const PluginLine *line)
{
    char plugin[PATH_MAX];
    if (check_kind(checkup, line) && find_file(checkup, line, plugin) &&
        read_settings(checkup, line, plugin) &&
        checkup_program(checkup, checkup->settings->collect_command))
        check_loading(checkup, line->place);
}

static void report_absence(Checkup *checkup)
{
    const Slurm *slurm = checkup->slurm;
    if (slurm->unreadable) {
        checkup_say_error(checkup, OUTCOME_FAULT, slurm->unreadable);
        checkup_advise(checkup, "Let all users read Slurm's files: chmod a+r.");
        return;
    }
    checkup_say(checkup, OUTCOME_FAULT, "nperf is not turned on: %s does not name it.",
                slurm->plugstack);
    g_autofree char *line = usual_line();
    g_autofree char *quoted = g_shell_quote(line);
    /* The file's last line may lack its end. */
    g_autofree char *command = g_strdup_printf("printf '\\n%%s\\n' %s >>", quoted);
    checkup_prescribe(checkup, command, slurm->plugstack);
}

/* A login node may fetch its configuration anew for each command, and keep no file of it. */
static void check_without_files(Checkup *checkup)
{
    const char *sbatch = checkup->slurm->sbatch;
    g_autofree char *version = sbatch ? program_ask(sbatch, "--version", NULL, NULL) : NULL;
    checkup_say(checkup, OUTCOME_NOTE,
                "Slurm is installed, but no slurm.conf was found. If there is one, name it in "
                "SLURM_CONF.");
    if (version)
        check_loading(checkup, "Slurm's configuration");
}

void check_plugstack(Checkup *checkup)
{
    const Slurm *slurm = checkup->slurm = slurm_find();
    if (!slurm)
        checkup_say(checkup, OUTCOME_NOTE, "Slurm is not in PATH. \"nperf run\" needs none.");
    else if (!slurm->plugstack)
        check_without_files(checkup);
    else if (slurm->lines->len == 0)
        report_absence(checkup);
    else
        check_line(checkup, slurm->lines->pdata[0]);

    for (guint i = 1; slurm && i < slurm->lines->len; i++) {
        checkup_say(checkup, OUTCOME_WARNING, "%s names nperf once more.",
                    ((const PluginLine *)slurm->lines->pdata[i])->place);
        checkup_advise(checkup, "Keep only one of the lines.");
    }
}
