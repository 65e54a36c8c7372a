/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/locate.h"

#include "common/error.h"
#include "common/store.h"
#include "report/analysis/kept.h"

#include <errno.h>
#include <hwloc.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WITH_STEP "^([^/.]+)\\.([0-9]+|batch|extern|interactive)$"

/* As scancel takes an array's tasks, and as squeue prints them: "42_*", "42_[1-5,7%2]". */
#define SOME_TASKS "^([0-9]+)_(?:\\*|\\[((?:[0-9]{1,7}[-,])*[0-9]{1,7})(?:%[0-9]+)?\\])$"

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

static bool is_numbered(const char *id)
{
    return id[strspn(id, G_CSET_DIGITS "_+")] == '\0';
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

/* A store that is not there yet is an empty one. */
static bool can_open(const char *store, GError **error)
{
    g_autofree char *inside = g_build_filename(store, ".", NULL);
    return access(inside, X_OK) == 0 || errno == ENOENT ||
           fail_errno(error, "cannot open the store %s", store);
}

GPtrArray *locate_all(const char *store, bool all_users, GError **error)
{
    if (!can_open(store, error))
        return NULL;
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

static void keep_tasks(GPtrArray *folders, const char *list)
{
    hwloc_bitmap_t tasks = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(tasks, list);
    for (guint i = folders->len; i-- > 0;) {
        const char *task = strchr(strrchr(folders->pdata[i], '/'), '_');
        if (!task || !hwloc_bitmap_isset(tasks, (unsigned)g_ascii_strtoull(task + 1, NULL, 10)))
            g_ptr_array_remove_index(folders, i);
    }
    hwloc_bitmap_free(tasks);
}

/* The name's first group in the pattern, and in *second the next one or NULL. Where the pattern
 * does not match, all of the name is the first. The caller frees both. */
static char *split_name(const char *pattern, const char *name, char **second)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const bool matches = g_regex_match(regex, name, 0, &match);
    *second = g_match_info_get_match_count(match) > 2 ? g_match_info_fetch(match, 2) : NULL;
    return matches ? g_match_info_fetch(match, 1) : g_strdup(name);
}

static GPtrArray *find_job(const char *store, const char *name, GError **error)
{
    if (!can_open(store, error))
        return NULL;
    g_autofree char *tasks = NULL;
    g_autofree char *id = split_name(SOME_TASKS, name, &tasks);
    for (int all_users = 0; all_users <= 1; all_users++) {
        g_autoptr(GPtrArray) found = find_named(store, all_users, id, error);
        if (found && tasks)
            keep_tasks(found, tasks);
        if (!found || found->len > 0)
            return g_steal_pointer(&found);
    }
    if (g_ascii_isdigit(*id) && is_numbered(id))
        error_set(error,
                  "there is no job %s that you may read in %s; a job is there once it has started "
                  "with --nperf",
                  name, store);
    else
        error_set(error, "there is no such file, and no job '%s' that you may read in %s", name,
                  store);
    return NULL;
}

Location *locate_job(const char *store, const char *name, GError **error)
{
    g_autoptr(Location) location = g_new0(Location, 1);
    location->id = split_name(WITH_STEP, name, &location->step);
    location->folders = strcmp(location->id, "last") == 0 ? find_last(store, error)
                                                          : find_job(store, location->id, error);
    return location->folders ? g_steal_pointer(&location) : NULL;
}

void location_free(Location *location)
{
    if (!location)
        return;
    g_free(location->id);
    g_free(location->step);
    g_clear_pointer(&location->folders, g_ptr_array_unref);
    g_free(location);
}

/* "42" is the job, even where Slurm's users have a file or folder of that name. */
bool locate_is_id(const char *name)
{
    return strcmp(name, "last") == 0 || is_numbered(name)
               ? !locate_holds_job(name)
               : !g_file_test(name, G_FILE_TEST_EXISTS) && !strchr(name, '/');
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
