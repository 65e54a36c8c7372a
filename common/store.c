/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/store.h"

#include "common/descriptor.h"
#include "common/error.h"
#include "common/record_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_NAME_PART = 80,
    SQUASHED_ROOT = 65534, /* on NFS, and in a user namespace */
};

char *store_path(const Config *config)
{
    return config->store ? g_strdup(config->store)
                         : g_build_filename(g_get_user_data_dir(), "nperf", NULL);
}

/* A fact as a part of a file name: no slash, no dot, no blank, nothing that a shell expands. */
static char *name_part(const Record *record, const char *fact)
{
    const char *value = record_fact(record, fact);
    return g_strcanon(g_strndup(value && *value ? value : "0", MAX_NAME_PART),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_+-", '-');
}

static char *job_folder_name(const Record *record)
{
    g_autofree char *id = name_part(record, FACT_JOB_ID);
    g_autofree char *alias = name_part(record, FACT_JOB_ALIAS);
    return g_strconcat(id, record_fact(record, FACT_JOB_ALIAS) ? "@" : NULL, alias, NULL);
}

char *store_record_name(const Record *record)
{
    g_autofree char *step = name_part(record, FACT_STEP_ID);
    g_autofree char *node = name_part(record, FACT_NODE_NAME);
    const double start = record_number(record, FACT_STEP_START);
    return g_strdup_printf("%s.%s.%.0f.h5", step, node, isnan(start) ? 0 : 1000 * start);
}

/* Private, or readable by the group that a set-group-id parent hands down. The mode has to be
 * right from the start: a chmod by someone outside that group would clear the bit. */
static int make_folder(int parent, const char *name)
{
    struct stat status;
    if (fstat(parent, &status) < 0)
        return -1;
    const mode_t mask = umask(0);
    const int result = mkdirat(parent, name, status.st_mode & S_ISGID ? 0750 : 0700);
    umask(mask);
    return result;
}

static int open_own_folder(int parent, const char *parent_path, const char *name, GError **error)
{
    if (make_folder(parent, name) < 0 && errno != EEXIST) {
        error_set_errno(error, "cannot make the folder %s/%s", parent_path, name);
        return -1;
    }
    g_auto(Descriptor) folder = openat(parent, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || fstat(folder, &status) < 0)
        error_set_errno(error, "cannot open the folder %s/%s", parent_path, name);
    else if (!S_ISDIR(status.st_mode))
        error_set(error, "%s/%s is a link or a file, not a folder", parent_path, name);
    else if (status.st_uid != geteuid())
        error_set(error, "%s/%s belongs to user %u, not to %u; an administrator can remove it",
                  parent_path, name, status.st_uid, geteuid());
    else
        return g_steal_fd(&folder);
    return -1;
}

char *store_user_path(const char *store)
{
    return g_strdup_printf("%s/%u", store, geteuid());
}

/* Anyone can have made an entry of a folder like /scratch, say after a purge. A store of theirs
 * could hand its group down to our records. */
static bool check_entry(const char *path, const char *parent, GError **error)
{
    struct stat entry, folder;
    if (lstat(path, &entry) < 0 || stat(parent, &folder) < 0)
        return fail_errno(error, "cannot open %s", path);
    const uid_t owner = entry.st_uid;
    if ((folder.st_mode & S_IWOTH) && owner != 0 && owner != SQUASHED_ROOT && owner != geteuid() &&
        owner != folder.st_uid)
        return fail(error,
                    "%s belongs to user %u, in a folder where anyone can make it; "
                    "a shared store must belong to root",
                    path, owner);
    return true;
}

/* From the top down, so that no entry can be swapped once it has passed. */
static bool check_way(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_str_equal(parent, path) ||
           (check_way(parent, error) && check_entry(path, parent, error));
}

static int open_store(const char *store, GError **error)
{
    g_autofree char *real = g_mkdir_with_parents(store, 0700) == 0 ? realpath(store, NULL) : NULL;
    if (real && (!check_way(store, error) || !check_way(real, error)))
        return -1;
    const int top = real ? open(real, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (top < 0)
        error_set_errno(error, "cannot open the store %s", store);
    return top;
}

static int open_user_folder(const char *store, GError **error)
{
    g_auto(Descriptor) top = open_store(store, error);
    if (top < 0)
        return -1;
    g_autofree char *path = store_user_path(store);
    return open_own_folder(top, store, strrchr(path, '/') + 1, error);
}

int store_open_job(const char *store, const Record *record, GError **error)
{
    g_auto(Descriptor) user = open_user_folder(store, error);
    if (user < 0)
        return -1;
    g_autofree char *path = store_user_path(store);
    g_autofree char *name = job_folder_name(record);
    return open_own_folder(user, path, name, error);
}

bool store_save(const char *store, const Record *record, GError **error)
{
    g_auto(Descriptor) folder = store_open_job(store, record, error);
    g_autofree char *name = store_record_name(record);
    return folder >= 0 && record_save(record, folder, name, error);
}

static guint64 highest_number(const char *path, const char *prefix)
{
    guint64 highest = 0, number;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_prefix(name, prefix) &&
            g_ascii_string_to_unsigned(name + strlen(prefix), 10, 0, G_MAXUINT32, &number, NULL))
            highest = MAX(highest, number);
    }
    return highest;
}

char *store_reserve_id(const char *store, const char *prefix, GError **error)
{
    g_auto(Descriptor) user = open_user_folder(store, error);
    if (user < 0)
        return NULL;
    g_autofree char *path = store_user_path(store);
    for (guint64 number = highest_number(path, prefix) + 1;; number++) {
        g_autofree char *id = g_strdup_printf("%s%" G_GUINT64_FORMAT, prefix, number);
        if (make_folder(user, id) == 0)
            return g_steal_pointer(&id);
        if (errno != EEXIST) {
            error_set_errno(error, "cannot make the folder %s/%s", path, id);
            return NULL;
        }
    }
}
