/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf: picks the subcommand and parses the options that all of them share. */
#include "common/error.h"
#include "report/commands/command.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const Command *const commands[] = {
    &run_command,     &report_command, &list_command,  &cluster_command, &scaling_command,
    &compare_command, &import_command, &prune_command, &machine_command, &doctor_command,
};

static const char *const formats[] = {"text", "xml", "html", "json", "csv", NULL};

/* The shared options as they were typed. */
static struct {
    char *config, *store, *machine, *format, *output;
} typed;

static void print_usage(FILE *stream)
{
    fputs("Usage: nperf COMMAND [OPTION...]\n\n"
          "Says what limited a job and what to change. To measure one: sbatch --nperf job.sh\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'nperf COMMAND --help' gives its options and examples.\n", stream);
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    return NULL;
}

static const char *format_choices(const Command *command)
{
    return command->takes & TAKES_CSV ? "text, xml, html, json or csv" : "text, xml, html or json";
}

static void add_option(GOptionContext *context, const char *name, char letter, char **value,
                       const char *argument, const char *description)
{
    const GOptionEntry entries[] = {
        {name, letter, 0, G_OPTION_ARG_FILENAME, value, description, argument},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

static GOptionContext *context_new(const Command *command)
{
    GOptionContext *context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_strict_posix(context, (command->takes & TAKES_COMMAND) != 0);
    if (command->examples) {
        g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
        g_option_context_set_description(context, g_strchomp(examples));
    }
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (command->takes & TAKES_FORMAT)
        add_option(context, "format", 0, &typed.format, "FORMAT", format_choices(command));
    if (command->takes & TAKES_OUTPUT)
        add_option(context, "output", 'o', &typed.output, "FILE", "Write to this file");
    if (command->takes & TAKES_MACHINE)
        add_option(context, "machine", 0, &typed.machine, "NAME|FILE", "The node type");
    if (command->takes & TAKES_STORE)
        add_option(context, "store", 0, &typed.store, "DIR", "The folder of the records");
    add_option(context, "config", 0, &typed.config, "FILE", "Read this nperf.conf");
    return context;
}

static bool find_format(const Command *command, const char *name, Format *format)
{
    for (Format f = 0; f <= (command->takes & TAKES_CSV ? FORMAT_CSV : FORMAT_JSON); f++) {
        if (g_ascii_strcasecmp(name, formats[f]) == 0) {
            *format = f;
            return true;
        }
    }
    return false;
}

/* The format that a file's ending asks for, offered or not, or NULL if it asks for none. */
static const char *format_of_file(const char *path)
{
    static const char *const others[] = {"pdf", "png", "svg", "xlsx", NULL};
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (!dot)
        return NULL;
    g_autofree char *ending = g_ascii_strdown(dot + 1, -1);
    if (strcmp(ending, "htm") == 0)
        return formats[FORMAT_HTML];
    return g_strv_contains(formats, ending) || g_strv_contains(others, ending) ? dot + 1 : NULL;
}

static bool choose_format(const Command *command, Invocation *invocation, GError **error)
{
    const char *name = typed.format;
    invocation->format_given = name != NULL;
    if (!name)
        name = format_of_file(invocation->output);
    if (name && !find_format(command, name, &invocation->format))
        return fail(error, "unknown format '%s'; valid: %s", name, format_choices(command));
    return true;
}

/* GLib leaves "--" in place when an operand after it begins with a dash. */
static void take_operands(const Command *command, Invocation *invocation, int count, char **words)
{
    const int searched = command->takes & TAKES_COMMAND ? MIN(count, 1) : count;
    for (int i = 0; i < searched; i++) {
        if (strcmp(words[i], "--") == 0) {
            memmove(words + i, words + i + 1, (size_t)(count-- - i) * sizeof *words);
            break;
        }
    }
    invocation->operands = words;
    invocation->operand_count = count;
}

static bool parse_arguments(const Command *command, int argc, char **argv, Invocation *invocation,
                            GError **error)
{
    g_autofree char *name = g_strconcat("nperf ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = context_new(command);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    take_operands(command, invocation, argc - 1, argv + 1);
    invocation->machine = typed.machine;
    invocation->output = g_strcmp0(typed.output, "-") == 0 ? NULL : typed.output;
    return choose_format(command, invocation, error);
}

static Config *load_config(GError **error)
{
    const char *path = typed.config ? typed.config : getenv("NPERF_CONFIG");
    Config *config = config_load(path && *path ? path : NULL, error);
    if (config && typed.store) {
        g_free(config->store);
        config->store = g_canonicalize_filename(typed.store, NULL);
    }
    return config;
}

static int run(const Command *command, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    Invocation invocation = {0};
    if (!parse_arguments(command, argc, argv, &invocation, &error)) {
        command_warn("%s (see 'nperf %s --help')", error->message, command->name);
        return EXIT_USAGE;
    }
    g_autoptr(Config) config = invocation.config = load_config(&error);
    const int status = config ? command->run(&invocation, &error) : EXIT_FAILURE;
    if (error)
        command_warn("%s", error->message);
    return status;
}

int main(int argc, char **argv)
{
    /* Text in the user's encoding, but numbers and messages the same everywhere. */
    setlocale(LC_CTYPE, "");
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("nperf " NPERF_VERSION);
        return EXIT_SUCCESS;
    }
    const Command *command = find_command(argv[1]);
    if (!command) {
        command_warn("unknown command '%s' (see 'nperf --help')", argv[1]);
        return EXIT_USAGE;
    }
    return run(command, argc - 1, argv + 1);
}
