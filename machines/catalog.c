/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/error.h"
#include "machines/machine_file.h"

#include <string.h>

struct catalog {
    char *site_folder;
    GPtrArray *machines; /* Machine *; NULL until the folders have been read */
    GPtrArray *problems; /* char * */
    GHashTable *by_path; /* files that were asked for by their path, to Machine * */
    GHashTable *by_key;  /* cpu_model_key() to a GPtrArray of machines, in their order */
};

char *catalog_user_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "nperf", "machines", NULL);
}

static bool is_filler(const char *word)
{
    static const char *const fillers[] = {"", "r", "tm", "cpu", "processor", NULL};
    return g_strv_contains(fillers, word) || g_str_has_suffix(word, "-core") ||
           g_str_has_suffix(word, "-cores");
}

char *cpu_model_key(const char *cpu_model)
{
    g_autofree char *text = g_ascii_strdown(cpu_model, -1);
    g_strcanon(text, G_CSET_a_2_z G_CSET_DIGITS "-+.@", ' ');

    /* Virtual machines are often told apart by nothing but the clock. */
    char *clock = strchr(text, '@');
    if (clock && strpbrk(text, G_CSET_DIGITS) && strpbrk(text, G_CSET_DIGITS) < clock)
        *clock = '\0';

    g_auto(GStrv) words = g_strsplit_set(text, " @", -1);
    GString *key = g_string_new(NULL);
    for (char **word = words; *word; word++)
        if (!is_filler(*word))
            g_string_append_printf(key, "%s%s", key->len ? "-" : "", *word);
    return g_string_free(key, FALSE);
}

Catalog *catalog_new(const Config *config)
{
    Catalog *catalog = g_new0(Catalog, 1);
    catalog->site_folder = g_strdup(config->machines);
    catalog->problems = g_ptr_array_new_with_free_func(g_free);
    catalog->by_path =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)machine_free);
    catalog->by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    if (!catalog)
        return;
    g_clear_pointer(&catalog->machines, g_ptr_array_unref);
    g_ptr_array_unref(catalog->problems);
    g_hash_table_unref(catalog->by_path);
    g_hash_table_unref(catalog->by_key);
    g_free(catalog->site_folder);
    g_free(catalog);
}

static int measured_first(const void *a, const void *b)
{
    const Machine *first = *(Machine *const *)a;
    const Machine *second = *(Machine *const *)b;
    if (first->measured != second->measured)
        return first->measured ? -1 : 1;
    return strcmp(first->path, second->path);
}

static void read_folder(Catalog *catalog, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
    if (!entries) {
        if (!g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
            g_ptr_array_add(catalog->problems, g_strdup(error->message));
        return;
    }

    GPtrArray *found = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(entries));) {
        const char *ending = strrchr(name, '.');
        if (name[0] == '.' || !ending || g_ascii_strcasecmp(ending, ".xml") != 0)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        Machine *machine = machine_load(path, &error);
        if (machine)
            g_ptr_array_add(found, machine);
        else
            g_ptr_array_add(catalog->problems, g_strdup(error->message));
        g_clear_error(&error);
    }
    g_ptr_array_sort(found, measured_first);
    g_ptr_array_extend_and_steal(catalog->machines, found);
}

static void index_machine(void *entry, void *by_key)
{
    Machine *machine = entry;
    if (!machine->cpu_model)
        return;
    g_autofree char *key = cpu_model_key(machine->cpu_model);
    if (!g_hash_table_contains(by_key, key))
        g_hash_table_insert(by_key, g_strdup(key), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(by_key, key), machine);
}

const GPtrArray *catalog_all(Catalog *catalog, const GPtrArray **problems)
{
    if (!catalog->machines) {
        catalog->machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free);
        g_autofree char *own = catalog_user_folder();
        g_autofree char *shipped = installed_path("share/nperf/machines");
        if (catalog->site_folder)
            read_folder(catalog, catalog->site_folder);
        read_folder(catalog, own);
        read_folder(catalog, shipped);
        g_ptr_array_foreach(catalog->machines, index_machine, catalog->by_key);
    }
    if (problems)
        *problems = catalog->problems;
    return catalog->machines;
}

static const Machine *get_file(Catalog *catalog, const char *path, GError **error)
{
    Machine *machine = g_hash_table_lookup(catalog->by_path, path);
    if (!machine && (machine = machine_load(path, error)))
        g_hash_table_insert(catalog->by_path, g_strdup(path), machine);
    return machine;
}

const Machine *catalog_get(Catalog *catalog, const char *name_or_path, GError **error)
{
    if (strchr(name_or_path, '/') || g_str_has_suffix(name_or_path, ".xml"))
        return get_file(catalog, name_or_path, error);

    const GPtrArray *machines = catalog_all(catalog, NULL);
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < machines->len; i++) {
        const Machine *machine = machines->pdata[i];
        if (g_ascii_strcasecmp(machine->name, name_or_path) == 0)
            return machine;
        g_string_append_printf(known, "%s%s", i ? ", " : "", machine->name);
    }
    if (g_file_test(name_or_path, G_FILE_TEST_IS_REGULAR))
        return get_file(catalog, name_or_path, error);

    if (catalog->problems->len > 0)
        g_string_append_printf(known, "; not read: %s", (char *)catalog->problems->pdata[0]);
    error_set(error, "there is no machine \"%s\"; the known ones are %s", name_or_path, known->str);
    return NULL;
}

const Machine *catalog_match(Catalog *catalog, const char *cpu_model, int cores, GError **error)
{
    if (!cpu_model)
        return NULL;
    catalog_all(catalog, NULL);
    g_autofree char *key = cpu_model_key(cpu_model);
    const GPtrArray *candidates = g_hash_table_lookup(catalog->by_key, key);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Machine *machine = candidates->pdata[i];
        if (cores == 0 || machine->cores == cores)
            return machine;
    }
    if (catalog->problems->len > 0)
        error_set(error, "%s", (char *)catalog->problems->pdata[0]);
    return NULL;
}
