/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/import.h"

#include "common/error.h"
#include "report/import/importer.h"

#include <stdlib.h>
#include <string.h>

/* The first that recognizes a file reads it. */
static const Importer *const importers[] = {
    &caliper_importer,
    &clustercockpit_importer,
    &likwid_importer,
    &ncu_importer,
};

enum {
    IMPORTER_COUNT = G_N_ELEMENTS(importers)
};

typedef struct {
    const ImportObserver *observer;
    void *states[IMPORTER_COUNT];
    GHashTable *folders; /* the real paths of those seen, so that links cannot lead in circles */
    size_t done, total;  /* files */
} Import;

/* An argument and the files that it stands for. */
typedef struct {
    const char *path;
    bool is_folder;
    GPtrArray *files;
} Operand;

/* Hands a failure to the observer if it takes them, and else to the caller. */
static bool skip(const Import *import, GError *failure, GError **error)
{
    const ImportObserver *observer = import->observer;
    if (!observer->skipped) {
        g_propagate_error(error, failure);
        return false;
    }
    observer->skipped(failure->message, observer->data);
    g_error_free(failure);
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* The file that stands for all of the folder, or NULL. */
static char *file_of_folder(const char *folder)
{
    for (size_t i = 0; i < IMPORTER_COUNT; i++) {
        if (!importers[i]->folder_file)
            continue;
        g_autofree char *path = g_build_filename(folder, importers[i]->folder_file, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool list_folder(Import *import, const char *folder, GPtrArray *files, GError **error)
{
    char *real = realpath(folder, NULL);
    if (real && !g_hash_table_add(import->folders, real))
        return true;
    char *whole = file_of_folder(folder);
    if (whole) {
        g_ptr_array_add(files, whole);
        return true;
    }
    GError *failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);
    if (!listing)
        return skip(import, failure, error);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (name[0] == '.')
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, g_steal_pointer(&path));
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !list_folder(import, path, files, error))
            return false;
    }
    return true;
}

static bool list_operand(Import *import, Operand *operand, GError **error)
{
    g_hash_table_remove_all(import->folders);
    if (!operand->is_folder)
        g_ptr_array_add(operand->files, g_strdup(operand->path));
    else if (!list_folder(import, operand->path, operand->files, error))
        return false;
    g_ptr_array_sort(operand->files, compare_paths);
    import->total += operand->files->len;
    return true;
}

static bool deliver(const Import *import, GPtrArray *jobs, GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        if (!import->observer->job(jobs->pdata[i], import->observer->data, error))
            return false;
    }
    return true;
}

static GPtrArray *new_job_list(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

/* Sets *known unless the file could be read and is of no known format. */
static bool read_file(Import *import, const char *path, bool *known, GError **error)
{
    GError *failure = NULL;
    g_autoptr(Input) input = input_load(path, &failure);
    g_autoptr(GPtrArray) jobs = new_job_list();
    size_t i = 0;
    while (input && i < IMPORTER_COUNT && !importers[i]->recognizes(input))
        i++;
    if (i == IMPORTER_COUNT)
        return true;
    *known = true;
    if (!input || !importers[i]->read(import->states[i], input, jobs, &failure))
        return skip(import, failure, error);
    return deliver(import, jobs, error);
}

static GError *unknown_format(const Operand *operand)
{
    g_autoptr(GString) titles = g_string_new(importers[0]->title);
    for (size_t i = 1; i < IMPORTER_COUNT; i++)
        g_string_append_printf(titles, "%s%s", i + 1 < IMPORTER_COUNT ? ", " : " or ",
                               importers[i]->title);
    GError *failure = NULL;
    error_set(&failure, "%s%s: found no %s", operand->path,
              operand->is_folder ? "" : ", from line 1 on", titles->str);
    return failure;
}

static bool read_operand(Import *import, const Operand *operand, GError **error)
{
    const ImportObserver *observer = import->observer;
    bool known = false;
    for (unsigned i = 0; i < operand->files->len; i++) {
        if (!read_file(import, operand->files->pdata[i], &known, error))
            return false;
        if (observer->progress)
            observer->progress(++import->done, import->total, observer->data);
    }
    return known || skip(import, unknown_format(operand), error);
}

static void clear_operand(void *operand)
{
    g_ptr_array_unref(((Operand *)operand)->files);
}

static bool read_paths(Import *import, const char *const *paths, GError **error)
{
    g_autoptr(GArray) operands = g_array_new(FALSE, FALSE, sizeof(Operand));
    g_array_set_clear_func(operands, clear_operand);
    for (; *paths; paths++) {
        Operand operand = {*paths, g_file_test(*paths, G_FILE_TEST_IS_DIR),
                           g_ptr_array_new_with_free_func(g_free)};
        g_array_append_val(operands, operand);
        if (!list_operand(import, &operand, error))
            return false;
    }
    for (unsigned i = 0; i < operands->len; i++) {
        if (!read_operand(import, &g_array_index(operands, Operand, i), error))
            return false;
    }
    g_autoptr(GPtrArray) jobs = new_job_list();
    for (size_t i = 0; i < IMPORTER_COUNT; i++) {
        if (importers[i]->finish)
            importers[i]->finish(import->states[i], jobs);
    }
    return deliver(import, jobs, error);
}

bool import_observed(const char *const *paths, const ImportObserver *observer, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    Import import = {.observer = observer, .folders = folders};
    for (size_t i = 0; i < IMPORTER_COUNT; i++)
        import.states[i] = importers[i]->new_state ? importers[i]->new_state() : NULL;
    const bool done = read_paths(&import, paths, error);
    for (size_t i = 0; i < IMPORTER_COUNT; i++) {
        if (importers[i]->free_state)
            importers[i]->free_state(import.states[i]);
    }
    return done;
}

bool import_paths(const char *const *paths, ImportedJob callback, void *data, GError **error)
{
    return import_observed(paths, &(ImportObserver){.job = callback, .data = data}, error);
}
