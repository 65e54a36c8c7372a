/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The lines that end a job's standard error. */
#include "report/render/job.h"
#include "report/render/wording.h"

#include <string.h>

static const char LEAD[] = "nperf: ";

static void append_word(GString *command, const char *word)
{
    static const char safe[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-@:,";
    g_autofree char *quoted =
        *word && word[strspn(word, safe)] == '\0' ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
}

static void append_path(GString *command, const char *option, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    append_word(command, option);
    append_word(command, absolute);
}

static void append_program(GString *command)
{
    g_autofree char *own = installed_path("bin/nperf");
    g_autofree char *found = g_find_program_in_path("nperf");
    g_autofree char *resolved = found ? realpath(found, NULL) : NULL;
    append_word(command, g_strcmp0(own, resolved) == 0 ? "nperf" : own);
}

static void append_configuration(GString *command, const Config *config)
{
    g_autoptr(Config) standard = config_load(NULL, NULL);
    if (config->path && (!standard || g_strcmp0(config->path, standard->path) != 0))
        append_path(command, "--config", config->path);
    g_autoptr(Config) from_file = config_load(config->path, NULL);
    if (config->store && (!from_file || g_strcmp0(config->store, from_file->store) != 0))
        append_path(command, "--store", config->store);
}

GString *render_brief(const Summary *summary, const Config *config, const char *machine,
                      const char *const *names)
{
    g_autoptr(GString) command = g_string_new(NULL);
    append_program(command);
    append_word(command, "report");
    append_configuration(command, config);
    if (machine) {
        append_word(command, "--machine");
        append_word(command, machine);
    }
    if (!names)
        append_word(command, job_title(summary));
    for (; names && *names; names++)
        append_word(command, *names);

    /* Lines are not broken, and all begin alike, so that grep can pick them from a job's output. */
    const Finding *verdict = part_verdict(summary->whole);
    Terminal out = {g_string_new(NULL), false};
    g_autofree char *tag = finding_tag(verdict);
    g_autofree char *first =
        g_strdup_printf("job %s: %s %s", job_title(summary), verdict->pattern->title, tag);
    terminal_line(&out, TONE_PLAIN, LEAD, first);
    g_autofree char *advice = g_strjoin(" ", verdict->advice, verdict->paste, NULL);
    if (*g_strstrip(advice))
        terminal_line(&out, TONE_PLAIN, LEAD, advice);
    terminal_line(&out, TONE_PLAIN, LEAD, g_string_prepend(command, "full report: ")->str);
    return out.text;
}
