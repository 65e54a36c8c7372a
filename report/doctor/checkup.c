/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/doctor/checkup.h"

#include "spank/trust.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* As wide as an outcome and a topic. */
#define INDENT "                  "

void checkup_clear(Checkup *checkup)
{
    config_free(checkup->plugin_config);
    slurm_free(checkup->slurm);
    g_free(checkup->settings);
}

void checkup_say(Checkup *checkup, Outcome outcome, const char *format, ...)
{
    static const struct {
        const char *word;
        Tone tone;
    } outcomes[OUTCOME_COUNT] = {
        [OUTCOME_OK] = {"ok", TONE_PLAIN},
        [OUTCOME_NOTE] = {"note", TONE_PLAIN},
        [OUTCOME_WARNING] = {"warning", TONE_WARNING},
        [OUTCOME_FAULT] = {"FAULT", TONE_BAD},
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *lead = g_strdup_printf("%-8s%-10s", outcomes[outcome].word, checkup->topic);
    terminal_wrap(&checkup->out, outcomes[outcome].tone, lead, "%s", text);
    checkup->counts[outcome]++;
}

void checkup_say_error(Checkup *checkup, Outcome outcome, const char *message)
{
    checkup_say(checkup, outcome, "%c%s.", g_ascii_toupper(message[0]), message + 1);
}

void checkup_advise(Checkup *checkup, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_wrap(&checkup->out, TONE_PLAIN, INDENT "Fix: ", "%s", text);
}

void checkup_prescribe(Checkup *checkup, const char *command, const char *path)
{
    g_autofree char *operand = path ? g_shell_quote(path) : NULL;
    g_autofree char *line = g_strjoin(" ", command, operand, NULL);
    terminal_line(&checkup->out, TONE_STRONG, INDENT "Fix: ", line);
}

bool checkup_trust(Checkup *checkup, const char *path)
{
    char resolved[PATH_MAX];
    Message problem;
    if (!checkup->settings ||
        trust_resolve(path, checkup->settings->plugin, resolved, &problem) == 0)
        return true;
    checkup_say(checkup, OUTCOME_FAULT, "Root will not use %s: %s.", path, problem.text);
    checkup_advise(checkup, "Give that to root, and let nobody else write to it: chown root, "
                            "chmod go-w.");
    return false;
}

bool checkup_program(Checkup *checkup, const char *path)
{
    if (access(path, X_OK) == 0)
        return checkup_trust(checkup, path);
    checkup_say(checkup, OUTCOME_FAULT, "Cannot run %s: %s.", path, g_strerror(errno));
    checkup_advise(checkup, "Correct the path where it is configured, or install nperf again.");
    return false;
}

bool checkup_readable(Checkup *checkup, const char *path)
{
    struct stat status;
    if (!checkup->settings || !path || stat(path, &status) != 0 || (status.st_mode & S_IROTH))
        return true;
    checkup_say(checkup, OUTCOME_FAULT, "Users cannot read %s.", path);
    checkup_prescribe(checkup, "chmod a+r", path);
    return false;
}
