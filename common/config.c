/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/config.h"

#include "common/error.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SECTION "nperf"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MAX_KEY_FILE_BYTES = 1 << 20
};

typedef struct {
    const char *name;
    size_t offset;
} Key;

#define KEY(name)                                                                                  \
    {                                                                                              \
#name, offsetof(Config, name)                                                              \
    }

static const Key keys[] = {
    KEY(store),       KEY(collect_command), KEY(counters_command),
    KEY(runtime_dir), KEY(machines),        KEY(thresholds),
};

static char **key_field(Config *config, const Key *key)
{
    return G_STRUCT_MEMBER_P(config, key->offset);
}

/* Programs are in PREFIX/bin or PREFIX/libexec/nperf, and unit tests in PREFIX/tests. */
static char *find_prefix(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "/usr/bin/nperf");
    return g_canonicalize_filename(g_str_has_suffix(folder, "/libexec/nperf") ? "../.." : "..",
                                   folder);
}

char *installed_path(const char *relative)
{
    g_autofree char *prefix = find_prefix();
    const bool in_system_etc = strcmp(prefix, "/usr") == 0 && g_str_has_prefix(relative, "etc/");
    return g_build_filename(in_system_etc ? "/" : prefix, relative, NULL);
}

static char *strip_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return g_strjoinv("\n", lines);
}

static bool read_key_file(GKeyFile *file, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return fail(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_KEY_FILE_BYTES)
        return fail(error, "it is not a regular file of at most %d bytes", MAX_KEY_FILE_BYTES);
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    if (strlen(text) != size)
        return fail(error, "it is not UTF-8 text");
    g_autofree char *stripped =
        strip_lines(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    return g_key_file_load_from_data(file, stripped, (gsize)-1, G_KEY_FILE_NONE, error);
}

GKeyFile *key_file_load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!read_key_file(file, path, error)) {
        g_prefix_error(error, "cannot read %s: ", path);
        return NULL;
    }
    return g_steal_pointer(&file);
}

static bool set_key(Config *config, const char *name, const char *value, GError **error)
{
    g_autoptr(GString) valid = g_string_new(NULL);
    for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++) {
        g_string_append_printf(valid, "%s%s", key == keys ? "" : ", ", key->name);
        if (g_ascii_strcasecmp(name, key->name) != 0)
            continue;
        if (!g_path_is_absolute(value))
            return fail(error, "%s must be an absolute path without quotes, not '%s'", name, value);
        if (strstr(value, " #"))
            return fail(error, "the comment after %s needs a line of its own", name);
        g_free(*key_field(config, key));
        *key_field(config, key) = g_strdup(value);
        return true;
    }
    return fail(error, "unknown key '%s'; valid: %s", name, valid->str);
}

static bool apply_file(Config *config, GKeyFile *file, GError **error)
{
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        if (g_ascii_strcasecmp(*section, SECTION) != 0)
            return fail(error, "unknown section [%s]; the only one is [" SECTION "]", *section);
        g_auto(GStrv) names = g_key_file_get_keys(file, *section, NULL, NULL);
        for (char **name = names; *name; name++) {
            g_autofree char *value = g_key_file_get_value(file, *section, *name, NULL);
            if (!set_key(config, *name, value, error))
                return false;
        }
    }
    return true;
}

Config *config_new(void)
{
    Config *config = g_new0(Config, 1);
    config->collect_command = installed_path("libexec/nperf/nperf-collect");
    config->counters_command = installed_path("libexec/nperf/nperf-counters");
    config->runtime_dir = g_strdup("/run/nperf");
    config->machines = installed_path("etc/nperf/machines");
    return config;
}

Config *config_load(const char *path, GError **error)
{
    g_autoptr(Config) config = config_new();
    g_autofree char *usual = installed_path("etc/nperf/nperf.conf");
    if (!path && !g_file_test(usual, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&config);
    config->path = g_canonicalize_filename(path ? path : usual, NULL);
    g_autoptr(GKeyFile) file = key_file_load(config->path, error);
    if (!file)
        return NULL;
    if (!apply_file(config, file, error)) {
        g_prefix_error(error, "%s: ", config->path);
        return NULL;
    }
    return g_steal_pointer(&config);
}

void config_free(Config *config)
{
    if (!config)
        return;
    for (const Key *key = keys; key < keys + G_N_ELEMENTS(keys); key++)
        g_free(*key_field(config, key));
    g_free(config->path);
    g_free(config);
}
