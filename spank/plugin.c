/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The callbacks that Slurm looks for, and the --nperf option. On a node they all return 0: a
 * failure there would fail the job or drain the node. */
#include "common/options.h"
#include "spank/client.h"
#include "spank/step.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SPANK_PLUGIN(nperf, 1)

/* The variable in which Slurm carries the option from sbatch and salloc to the steps. */
#define OPTION_VARIABLE "SLURM_SPANK__SLURM_SPANK_OPTION_nperf_nperf"

enum {
    OPTIONAL_ARGUMENT = 2
};

static Settings settings;
static bool has_settings;
static Message settings_failure;

/* One byte more than is valid, so that a longer text is refused and not cut. */
static char option_text[OPTIONS_MAX_TEXT + 2];
static bool has_option;

static void keep_option(const char *text)
{
    /* A bare --nperf arrives in any of three forms. */
    snprintf(option_text, sizeof option_text, "%s",
             text && strcmp(text, "(null)") != 0 ? text : "");
    has_option = true;
}

static int on_option(int value, const char *text, int remote)
{
    Options options;
    Message message;
    (void)value;
    keep_option(text);
    if (remote || options_parse(option_text, &options, message.text, sizeof message.text) == 0)
        return 0;
    slurm_error("--nperf: %s", message.text);
    return -1;
}

static int read_settings(int count, char **arguments, Message *message)
{
    Dl_info self;
    char plugin[PATH_MAX];
    if (!dladdr(&settings, &self) || !realpath(self.dli_fname, plugin))
        return message_fail(message, "cannot find the plugin's own file");
    return settings_parse(plugin, count, arguments, &settings, message);
}

static bool is_wanted(void)
{
    return has_settings && (has_option || settings.on_by_default);
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    static struct spank_option option = {
        .name = (char *)"nperf",
        .arginfo = (char *)"[KEY=VALUE,...]",
        .usage = (char *)"Record the job's performance for \"nperf report\". Options: off, "
                         "bind=auto|tasks|threads|off, interval=SECONDS, counters=on|off, "
                         "code=on|off, label=TEXT.",
        .has_arg = OPTIONAL_ARGUMENT,
        .cb = on_option,
    };
    has_settings = read_settings(count, arguments, &settings_failure) == 0;
    client_begin();
    spank_option_register(spank, &option);
    return 0;
}

int slurm_spank_init_post_opt(spank_t spank, int count, char **arguments)
{
    char carried[sizeof option_text];
    (void)count, (void)arguments;
    const bool remote = spank_context() == S_CTX_REMOTE;
    /* On a node this goes to slurmd's log. A user hears of it only after asking for nperf. */
    if (!has_settings && (remote || has_option))
        slurm_error("nperf is off: %s", settings_failure.text);
    if (!remote)
        return 0;
    /* Before 23.11, a batch step gets no option callback if sbatch had --export. */
    if (!has_option && spank_getenv(spank, OPTION_VARIABLE, carried, sizeof carried) == 0)
        keep_option(carried);
    if (is_wanted())
        step_begin(spank, &settings, option_text);
    return 0;
}

int slurm_spank_task_post_fork(spank_t spank, int count, char **arguments)
{
    (void)count, (void)arguments;
    step_task_forked(spank);
    return 0;
}

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    (void)count, (void)arguments;
    step_task_starts(spank);
    return 0;
}

int slurm_spank_task_exit(spank_t spank, int count, char **arguments)
{
    (void)count, (void)arguments;
    step_task_ended(spank);
    return 0;
}

static bool is_switched_off(void)
{
    Options options;
    Message message;
    return options_parse(option_text, &options, message.text, sizeof message.text) < 0 ||
           !options.enabled;
}

int slurm_spank_exit(spank_t spank, int count, char **arguments)
{
    (void)count, (void)arguments;
    const spank_context_t context = spank_context();
    if (context == S_CTX_REMOTE)
        step_end(spank);
    else if ((context == S_CTX_LOCAL || context == S_CTX_ALLOCATOR) && is_wanted() &&
             !is_switched_off())
        client_end(&settings);
    return 0;
}
