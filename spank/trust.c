/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/trust.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_above(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    return strncmp(folder, path, length) == 0 && path[length] == '/';
}

/* With an access list, the group's bits stand for everyone whom it names. */
static bool has_only_root_in_group(const char *path, const struct stat *file)
{
    return file->st_gid == 0 && getxattr(path, "system.posix_acl_access", NULL, 0) < 0;
}

static bool is_protected(const char *path, const struct stat *file, uid_t plugin_owner)
{
    const mode_t others_write = has_only_root_in_group(path, file) ? S_IWOTH : S_IWOTH | S_IWGRP;
    /* In a sticky folder, only an entry's owner can replace it. */
    const bool sticky = S_ISDIR(file->st_mode) && (file->st_mode & S_ISVTX);
    return (file->st_uid == 0 || file->st_uid == plugin_owner) &&
           (sticky || !(file->st_mode & others_write));
}

int trust_resolve(const char *path, const char *plugin, char resolved[PATH_MAX], Message *message)
{
    struct stat file;
    if (stat(plugin, &file) < 0)
        return message_fail(message, "cannot find %s: %m", plugin);
    const uid_t plugin_owner = file.st_uid;
    if (!realpath(path, resolved))
        return message_fail(message, "cannot find %s: %m", path);

    char part[PATH_MAX];
    memcpy(part, resolved, strlen(resolved) + 1);
    for (; !is_above(part, plugin); *strrchr(part, '/') = '\0') {
        if (lstat(part, &file) < 0 || S_ISLNK(file.st_mode) ||
            !is_protected(part, &file, plugin_owner))
            return message_fail(message, "%s can be changed by others than root", part);
    }
    return 0;
}

int trust_resolve_for_root(const char *path, const char *plugin, char resolved[PATH_MAX],
                           Message *message)
{
    if (geteuid() == 0)
        return trust_resolve(path, plugin, resolved, message);
    snprintf(resolved, PATH_MAX, "%s", path);
    return 0;
}
