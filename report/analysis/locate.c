/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/locate.h"

#include "common/error.h"
#include "common/store.h"
#include "report/analysis/kept.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *path;
    gint64 changed; /* nanoseconds */
} Dated;

static GPtrArray *path_array_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Adds the paths of the entries that pass. One that cannot be read has none. */
static void list_folder(const char *path, bool (*passes)(const char *name, const char *wanted),
                        const char *wanted, GPtrArray *paths, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (name[0] != '.' && (!passes || passes(name, wanted)))
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    }
}

static bool is_number(const char *name, const char *wanted G_GNUC_UNUSED)
{
    return name[strspn(name, G_CSET_DIGITS)] == '\0';
}

static GPtrArray *user_folders(const char *store, bool all_users)
{
    GPtrArray *folders = path_array_new();
    if (all_users)
        list_folder(store, is_number, NULL, folders, NULL);
    else
        g_ptr_array_add(folders, store_user_path(store));
    return folders;
}

static int newest_first(const void *a, const void *b)
{
    const Dated *x = a, *y = b;
    return x->changed == y->changed  ? strverscmp(y->path, x->path)
           : x->changed < y->changed ? 1
                                     : -1;
}

GPtrArray *locate_all(const char *store, bool all_users, GError **error)
{
    if (access(store, X_OK) < 0 && errno != ENOENT) {
        error_set_errno(error, "cannot open the store %s", store);
        return NULL;
    }
    g_autoptr(GPtrArray) users = user_folders(store, all_users);
    g_autoptr(GPtrArray) paths = path_array_new();
    for (guint u = 0; u < users->len; u++)
        list_folder(users->pdata[u], NULL, NULL, paths, NULL);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Dated));
    for (guint i = 0; i < paths->len; i++) {
        struct stat status;
        if (lstat(paths->pdata[i], &status) < 0 || !S_ISDIR(status.st_mode))
            continue;
        const Dated job = {g_steal_pointer(&paths->pdata[i]),
                           status.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) +
                               status.st_mtim.tv_nsec};
        g_array_append_val(jobs, job);
    }
    g_array_sort(jobs, newest_first);
    GPtrArray *sorted = path_array_new();
    for (guint i = 0; i < jobs->len; i++)
        g_ptr_array_add(sorted, g_array_index(jobs, Dated, i).path);
    return sorted;
}

/* "45@42_3" is known as 45 and as 42_3, and is a member of 42. */
static bool is_named(const char *folder, const char *id)
{
    const size_t length = strlen(id);
    const char *alias = strchr(folder, '@');
    if (strncmp(folder, id, length) == 0 && (folder[length] == '\0' || folder[length] == '@'))
        return true;
    return alias && strncmp(alias + 1, id, length) == 0 && strchr("_+", alias[1 + length]);
}

static int by_alias(const void *a, const void *b)
{
    const char *x = strrchr(*(char *const *)a, '/'), *y = strrchr(*(char *const *)b, '/');
    return strverscmp(strchr(x, '@') ? strchr(x, '@') : x, strchr(y, '@') ? strchr(y, '@') : y);
}

static GPtrArray *find_named(const char *store, bool all_users, const char *id, GError **error)
{
    g_autoptr(GPtrArray) users = user_folders(store, all_users);
    g_autoptr(GPtrArray) found = path_array_new();
    for (guint u = 0; u < users->len; u++) {
        const guint before = found->len;
        list_folder(users->pdata[u], is_named, id, found, NULL);
        if (before > 0 && found->len > before) {
            error_set(error, "several users have a job %s; name one of the folders, like %s or %s",
                      id, (char *)found->pdata[0], (char *)found->pdata[before]);
            return NULL;
        }
    }
    g_ptr_array_sort(found, by_alias);
    return g_steal_pointer(&found);
}

static GPtrArray *find_last(const char *store, GError **error)
{
    g_autoptr(GPtrArray) jobs = locate_all(store, false, error);
    for (guint i = 0; jobs && i < jobs->len; i++) {
        if (locate_holds_job(jobs->pdata[i])) {
            GPtrArray *found = path_array_new();
            g_ptr_array_add(found, g_strdup(jobs->pdata[i]));
            return found;
        }
    }
    if (jobs)
        error_set(error, "you have no job in %s yet; try 'sbatch --nperf' or 'nperf run'", store);
    return NULL;
}

GPtrArray *locate_job(const char *store, const char *id, GError **error)
{
    if (strcmp(id, "last") == 0)
        return find_last(store, error);
    for (int all_users = 0; all_users <= 1; all_users++) {
        g_autoptr(GPtrArray) found = find_named(store, all_users, id, error);
        if (!found || found->len > 0)
            return g_steal_pointer(&found);
    }
    error_set(error, "there is no such file, and no job %s that you may read in %s", id, store);
    return NULL;
}

static bool has_ending(const char *name, const char *ending)
{
    return g_str_has_suffix(name, ending);
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *locate_records(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = path_array_new();
    g_autoptr(GError) problem = NULL;
    list_folder(folder, has_ending, ".h5", paths, &problem);
    if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    g_ptr_array_sort(paths, by_name);
    return g_steal_pointer(&paths);
}

bool locate_holds_job(const char *folder)
{
    g_autoptr(GPtrArray) records = locate_records(folder, NULL);
    g_autofree char *kept = g_build_filename(folder, KEPT_FILE, NULL);
    return records && (records->len > 0 || g_file_test(kept, G_FILE_TEST_IS_REGULAR));
}
