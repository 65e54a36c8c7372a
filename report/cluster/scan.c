/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/scan.h"

#include "common/descriptor.h"
#include "common/error.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>

enum {
    FRESH_SECONDS = 2 /* some file systems keep whole seconds only */
};

struct home {
    DIR *entries;
    GString *path;
    size_t prefix; /* the length of "1000/" */
    time_t opened;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static void folder_clear(void *folder)
{
    g_free(((Folder *)folder)->path);
}

GArray *folder_array_new(void)
{
    GArray *folders = g_array_new(FALSE, FALSE, sizeof(Folder));
    g_array_set_clear_func(folders, folder_clear);
    return folders;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *scan_homes(const char *store, GError **error)
{
    g_autoptr(DIR) entries = opendir(store);
    if (!entries && errno != ENOENT && (errno == ENOTDIR || access(store, X_OK) < 0)) {
        error_set_errno(error, "cannot open the store %s", store);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    /* A site may hide who uses the store, with mode 1733. */
    if (!entries)
        g_ptr_array_add(names, g_strdup_printf("%u", geteuid()));
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (entry->d_name[strspn(entry->d_name, G_CSET_DIGITS)] == '\0')
            g_ptr_array_add(names, g_strdup(entry->d_name));
    }
    g_ptr_array_sort(names, by_name);
    return names;
}

static DIR *open_folder(int parent, const char *name)
{
    g_auto(Descriptor) fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (entries)
        fd = -1;
    return entries;
}

Home *home_open(const char *store, const char *name)
{
    g_auto(Descriptor) top = open(store, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(Home) home = g_new0(Home, 1);
    home->path = g_string_append_c(g_string_new(name), '/');
    home->prefix = home->path->len;
    home->opened = time(NULL);
    home->entries = open_folder(top, name);
    struct stat status;
    if (!home->entries && geteuid() == 0 && fstatat(top, name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        setfsuid(status.st_uid);
        home->entries = open_folder(top, name);
    }
    return home->entries && faccessat(dirfd(home->entries), ".", X_OK, AT_EACCESS) == 0
               ? g_steal_pointer(&home)
               : NULL;
}

void home_close(Home *home)
{
    if (!home)
        return;
    setfsuid(geteuid());
    if (home->entries)
        closedir(home->entries);
    g_string_free(home->path, TRUE);
    g_free(home);
}

static guint64 stamp_of(const struct stat *status)
{
    const guint64 golden_ratio = 0x9e3779b97f4a7c15;
    const guint64 parts[] = {status->st_ino, status->st_size, status->st_ctim.tv_sec,
                             status->st_ctim.tv_nsec};
    guint64 stamp = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        stamp = (stamp ^ (stamp >> 32) ^ parts[i]) * golden_ratio;
    return stamp;
}

bool home_next(Home *home, Folder *folder)
{
    for (const struct dirent *entry; (entry = readdir(home->entries));) {
        struct stat status;
        if (entry->d_name[0] == '.' ||
            fstatat(dirfd(home->entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
            !S_ISDIR(status.st_mode))
            continue;
        g_string_append(g_string_truncate(home->path, home->prefix), entry->d_name);
        *folder = (Folder){
            .path = home->path->str,
            .owner = status.st_uid,
            .stamp = (gint64)(stamp_of(&status) | 1),
            .is_fresh = status.st_ctime >= home->opened - FRESH_SECONDS,
        };
        return true;
    }
    return false;
}

void home_stamp_files(const Home *home, Folder *folder)
{
    guint64 sum = 0;
    g_autoptr(DIR) entries = open_folder(dirfd(home->entries), folder->path + home->prefix);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        struct stat status;
        if (entry->d_name[0] != '.' &&
            fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            sum += stamp_of(&status);
    }
    folder->files = (gint64)(sum | 1);
}

const char *user_name(uid_t uid)
{
    static GHashTable *names;
    if (!names)
        names = g_hash_table_new(NULL, NULL);
    char *name = g_hash_table_lookup(names, GUINT_TO_POINTER(uid));
    if (!name) {
        const struct passwd *account = getpwuid(uid);
        name = account ? g_strdup(account->pw_name) : g_strdup_printf("%u", uid);
        g_hash_table_insert(names, GUINT_TO_POINTER(uid), name);
    }
    return name;
}
