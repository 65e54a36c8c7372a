/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/trust.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_above(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    return strncmp(folder, path, length) == 0 && path[length] == '/';
}

static bool is_protected(const struct stat *file, uid_t plugin_owner)
{
    const mode_t others_write = file->st_gid == 0 ? S_IWOTH : S_IWOTH | S_IWGRP;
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
        if (lstat(part, &file) < 0 || S_ISLNK(file.st_mode) || !is_protected(&file, plugin_owner))
            return message_fail(message, "%s can be changed by others than root", part);
    }
    return 0;
}
