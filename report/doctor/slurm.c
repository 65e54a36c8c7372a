/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rules for both files are those of Slurm's src/common/parse_config.c and spank.c. */
#include "report/doctor/slurm.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILES = 1000 /* Slurm follows a file that includes itself for ever */
};

typedef struct reader Reader;

struct reader {
    void (*take)(Reader *reader, const char *file, guint number, char **words);
    Slurm *slurm;
    char *plugin_folders; /* PluginDir */
    guint files;
};

static char *path_beside(const char *file, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(file);
    return g_canonicalize_filename(name, g_path_is_absolute(folder) ? folder : NULL);
}

static void read_file(Reader *reader, const char *path);

static void read_included(Reader *reader, const char *file, const char *name)
{
    g_autofree char *pattern = path_beside(file, name);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        read_file(reader, found.gl_pathv[i]);
    globfree(&found);
}

/* A carriage return is no blank here, since it is none in plugstack.conf. */
static GStrv split_words(char *line)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    *strchrnul(line, '#') = '\0';
    for (const char *word; (word = strsep(&line, " \t"));) {
        if (*word)
            g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

static void read_file(Reader *reader, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    if (++reader->files > MAX_FILES || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    if (!g_file_get_contents(path, &text, NULL, &error) && !reader->slurm->unreadable)
        reader->slurm->unreadable = g_strdup(error->message);
    guint number = 1;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")); number++) {
        g_auto(GStrv) words = split_words(line);
        if (words[0] && words[1] && g_ascii_strcasecmp(words[0], "include") == 0)
            read_included(reader, path, words[1]);
        else
            reader->take(reader, path, number, words);
    }
}

static void take_value(const char *setting, const char *key, char **value)
{
    g_autofree char *pattern = g_strconcat("(^| )", key, " ?= ?\"?([^\\s\"]+)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, setting, 0, &match)) {
        g_free(*value);
        *value = g_match_info_fetch(match, 2);
    }
}

static void take_setting(Reader *reader, const char *file G_GNUC_UNUSED, guint number G_GNUC_UNUSED,
                         char **words)
{
    g_autofree char *setting = g_strjoinv(" ", words);
    if (strcasestr(setting, "Plug")) {
        take_value(setting, "PlugStackConfig", &reader->slurm->plugstack);
        take_value(setting, "PluginDir", &reader->plugin_folders);
    }
}

/* The default PluginDir is compiled into Slurm, so a name may stay relative. */
static char *find_plugin(const char *name, const char *plugin_folders)
{
    g_auto(GStrv) folders = g_strsplit(plugin_folders ? plugin_folders : "", ":", -1);
    for (char **folder = folders; *folder && !g_path_is_absolute(name); folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return g_strdup(name);
}

static void take_plugin(Reader *reader, const char *file, guint number, char **words)
{
    /* Also a line that lacks its first word. */
    char **path = words[0] && words[1] && !strstr(words[0], ".so") ? words + 1 : words;
    g_autofree char *name = *path ? g_path_get_basename(*path) : NULL;
    if (!name || !strstr(name, "nperf"))
        return;
    PluginLine *line = g_new(PluginLine, 1);
    *line = (PluginLine){g_strdup_printf("%s:%u", file, number), g_strdup(words[0]),
                         find_plugin(*path, reader->plugin_folders), g_strdupv(path + 1)};
    g_ptr_array_add(reader->slurm->lines, line);
}

static void plugin_line_free(void *data)
{
    PluginLine *line = data;
    g_free(line->place);
    g_free(line->kind);
    g_free(line->path);
    g_strfreev(line->arguments);
    g_free(line);
}

/* The folder is compiled into Slurm. These are the defaults of its own build, of the packages and
 * of nodes that fetch their configuration from the controller. */
static char *find_configuration(const char *program)
{
    g_autofree char *real = realpath(program, NULL);
    g_autofree char *own = path_beside(real ? real : program, "../etc/slurm.conf");
    const char *const paths[] = {g_getenv("SLURM_CONF"), own, "/etc/slurm/slurm.conf",
                                 "/run/slurm/conf/slurm.conf"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (paths[i] && g_file_test(paths[i], G_FILE_TEST_EXISTS))
            return g_canonicalize_filename(paths[i], NULL);
    }
    return NULL;
}

static void read_configuration(Slurm *slurm, const char *path)
{
    Reader reader = {.take = take_setting, .slurm = slurm};
    read_file(&reader, path);
    g_autofree char *name = g_steal_pointer(&slurm->plugstack);
    slurm->plugstack = path_beside(path, name ? name : "plugstack.conf");
    reader.take = take_plugin;
    read_file(&reader, slurm->plugstack);
    g_free(reader.plugin_folders);
}

/* Users seldom have sbin in their PATH. */
static char *find_slurmd(const char *sbatch)
{
    g_autofree char *real = sbatch ? realpath(sbatch, NULL) : NULL;
    g_autofree char *beside = real ? path_beside(real, "../sbin/slurmd") : NULL;
    char *in_path = g_find_program_in_path("slurmd");
    return in_path || !beside ? in_path : g_find_program_in_path(beside);
}

Slurm *slurm_find(void)
{
    char *sbatch = g_find_program_in_path("sbatch");
    char *slurmd = find_slurmd(sbatch);
    if (!sbatch && !slurmd)
        return NULL;
    Slurm *slurm = g_new(Slurm, 1);
    *slurm = (Slurm){sbatch, slurmd, .lines = g_ptr_array_new_with_free_func(plugin_line_free)};
    g_autofree char *configuration = find_configuration(sbatch ? sbatch : slurmd);
    if (configuration)
        read_configuration(slurm, configuration);
    return slurm;
}

void slurm_free(Slurm *slurm)
{
    if (!slurm)
        return;
    g_free(slurm->sbatch);
    g_free(slurm->slurmd);
    g_free(slurm->plugstack);
    g_ptr_array_unref(slurm->lines);
    g_free(slurm->unreadable);
    g_free(slurm);
}
