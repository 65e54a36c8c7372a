/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/thresholds.h"

#include "common/config.h"
#include "common/error.h"

#include <math.h>

struct thresholds {
    GHashTable *values; /* char * to double * */
};

static bool read_key(GHashTable *values, GKeyFile *file, const char *section, const char *key,
                     bool known_only, GError **error)
{
    g_autofree char *typed = g_strconcat(section, ".", key, NULL);
    g_autofree char *name = g_ascii_strdown(typed, -1);
    if (known_only && !g_hash_table_contains(values, name))
        return fail(error, "there is no threshold '%s' in [%s]", key, section);
    g_autofree char *text = g_key_file_get_value(file, section, key, NULL);
    char *end;
    const double value = g_ascii_strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(value) || value < 0)
        return fail(error, "%s in [%s] must be a number like 0.75, not '%s'", key, section, text);
    g_hash_table_insert(values, g_steal_pointer(&name), g_memdup2(&value, sizeof value));
    return true;
}

static bool read_file(GHashTable *values, const char *path, bool known_only, GError **error)
{
    g_autoptr(GKeyFile) file = key_file_load(path, error);
    if (!file)
        return false;
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        g_auto(GStrv) keys = g_key_file_get_keys(file, *section, NULL, NULL);
        for (char **key = keys; *key; key++) {
            if (!read_key(values, file, *section, *key, known_only, error)) {
                g_prefix_error(error, "%s: ", path);
                return false;
            }
        }
    }
    return true;
}

Thresholds *thresholds_load(const char *site_file, GError **error)
{
    g_autoptr(Thresholds) thresholds = g_new(Thresholds, 1);
    thresholds->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *shipped = installed_path("share/nperf/thresholds.conf");
    if (!read_file(thresholds->values, shipped, false, error) ||
        (site_file && !read_file(thresholds->values, site_file, true, error)))
        return NULL;
    return g_steal_pointer(&thresholds);
}

void thresholds_free(Thresholds *thresholds)
{
    if (!thresholds)
        return;
    g_hash_table_unref(thresholds->values);
    g_free(thresholds);
}

double threshold(const Thresholds *thresholds, const char *name)
{
    const double *value = g_hash_table_lookup(thresholds->values, name);
    if (!value)
        g_error("the installed thresholds.conf lacks %s; install nperf again", name);
    return *value;
}
