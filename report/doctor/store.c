/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whether every user can keep records in the store, and nobody can take another's. */
#include "common/store.h"
#include "collector/os/file_io.h"
#include "collector/os/procfs.h"
#include "report/doctor/checkup.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    OVERFLOW_UID = 65534, /* what NFS makes of root */
    MIN_FREE_BYTES = 1 << 20,
};

static bool check_space(Checkup *checkup, const char *store)
{
    struct statvfs system;
    if (statvfs(store, &system) != 0)
        return true;
    const bool is_read_only = system.f_flag & ST_RDONLY;
    const bool is_full =
        (system.f_blocks > 0 && (double)system.f_bavail * system.f_frsize < MIN_FREE_BYTES) ||
        (system.f_files > 0 && system.f_favail == 0);
    if (!is_read_only && !is_full)
        return true;
    checkup_say(checkup, OUTCOME_FAULT, "%s is on a file system that is %s.", store,
                is_read_only ? "read-only" : "full");
    checkup_advise(checkup, is_read_only ? "Mount it for writing, or choose another store."
                                         : "Make room; \"nperf prune\" drops old time series.");
    return false;
}

static bool check_way(Checkup *checkup, const char *store)
{
    if (g_str_equal(store, "/"))
        return true;
    g_autofree char *parent = g_path_get_dirname(store);
    struct stat status;
    if (stat(parent, &status) != 0 || (status.st_mode & S_IXOTH))
        return check_way(checkup, parent);
    checkup_say(checkup, OUTCOME_WARNING, "Not all users can pass through %s to the store.",
                parent);
    checkup_prescribe(checkup, "chmod a+x", parent);
    return false;
}

static bool check_mode(Checkup *checkup, const char *store, const struct stat *status)
{
    const mode_t mode = status->st_mode;
    const bool is_open = (mode & S_IWOTH) && (mode & S_IXOTH);
    if (is_open && (mode & S_ISVTX))
        return true;
    /* A site may mean to serve only one group. */
    const bool is_for_group = (mode & S_IWGRP) && (mode & S_ISVTX);
    checkup_say(checkup, is_for_group ? OUTCOME_WARNING : OUTCOME_FAULT, "%s has mode %o, so %s.",
                store, mode & ALLPERMS,
                is_open ? "users can move one another's records away"
                        : "not all users can keep records in it");
    checkup_prescribe(checkup, mode & S_ISGID ? "chmod 3777" : "chmod 1777", store);
    return false;
}

static bool check_owner(Checkup *checkup, const char *store, const struct stat *status)
{
    if (status->st_uid == 0 || status->st_uid == OVERFLOW_UID)
        return true;
    checkup_say(checkup, OUTCOME_WARNING,
                "%s belongs to user %u, who can move everyone's records away.", store,
                status->st_uid);
    checkup_prescribe(checkup, "chown root", store);
    return false;
}

/* The collector refuses what someone else has put in a user's place. */
static bool check_user_folders(Checkup *checkup, const char *store)
{
    bool are_sound = true;
    g_autoptr(GDir) entries = g_dir_open(store, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        guint64 user;
        struct stat status;
        g_autofree char *path = g_build_filename(store, name, NULL);
        if (!g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT32, &user, NULL) ||
            lstat(path, &status) != 0 || (S_ISDIR(status.st_mode) && status.st_uid == user))
            continue;
        checkup_say(checkup, OUTCOME_FAULT,
                    "User %s gets no records, since %s is not a folder of that user's.", name,
                    path);
        checkup_advise(checkup, "Move it out of the store. It belongs to user %u.", status.st_uid);
        are_sound = false;
    }
    return are_sound;
}

static void check_sharing(Checkup *checkup, const char *store)
{
    g_autoptr(GArray) mounts = mounts_load("/proc/self/mountinfo");
    if (file_io_target(store, mounts) == TARGET_NETWORK_FILE)
        return;
    checkup_say(checkup, OUTCOME_WARNING,
                "%s is on a file system of this node's own, which other nodes may not see.", store);
    checkup_advise(checkup, "Unless this is the only node, or it exports the folder, set store= "
                            "to a folder that all nodes share.");
}

static void report_readers(Checkup *checkup, const char *store, const struct stat *status)
{
    if (!(status->st_mode & S_ISGID)) {
        checkup_say(checkup, OUTCOME_OK, "In %s, users read only their own jobs.", store);
        return;
    }
    const struct group *group = getgrgid(status->st_gid);
    g_autofree char *number = g_strdup_printf("%u", status->st_gid);
    checkup_say(checkup, OUTCOME_OK, "In %s, users read their own jobs and the group %s reads all.",
                store, group ? group->gr_name : number);
}

static void check_shared_store(Checkup *checkup, const char *path)
{
    struct stat status;
    g_autofree char *store = realpath(path, NULL);
    if (!store || stat(store, &status) != 0 || !S_ISDIR(status.st_mode)) {
        checkup_say(checkup, OUTCOME_FAULT, "The store %s: %s.", path,
                    g_strerror(store ? ENOTDIR : errno));
        checkup_prescribe(checkup, "install -d -m 1777", path);
        return;
    }
    bool is_sound = check_mode(checkup, store, &status);
    is_sound &= check_owner(checkup, store, &status);
    is_sound &= check_way(checkup, store);
    is_sound &= check_space(checkup, store);
    is_sound &= check_user_folders(checkup, store);
    if (is_sound)
        report_readers(checkup, store, &status);
    check_sharing(checkup, store);
}

/* What is missing of the path is made with the first record. */
static void check_own_store(Checkup *checkup, const char *store)
{
    g_autofree char *folder = store_user_path(store);
    while (!g_file_test(folder, G_FILE_TEST_EXISTS)) {
        g_autofree char *missing = folder;
        folder = g_path_get_dirname(missing);
    }
    if (!check_space(checkup, folder))
        return;
    if (g_file_test(folder, G_FILE_TEST_IS_DIR) && access(folder, W_OK | X_OK) == 0) {
        if (check_user_folders(checkup, store))
            checkup_say(checkup, OUTCOME_OK, "You can keep records in %s.", store);
        return;
    }
    checkup_say(checkup, OUTCOME_FAULT, "You cannot keep records, since you cannot write in %s.",
                folder);
    checkup_advise(checkup, "Name another store with --store or in nperf.conf.");
}

void check_store(Checkup *checkup)
{
    g_autofree char *store = store_path(checkup->config);
    if (checkup->config->store && checkup->slurm && checkup->slurm->plugstack) {
        check_shared_store(checkup, store);
        return;
    }
    check_own_store(checkup, store);
    if (checkup->settings) {
        checkup_say(checkup, OUTCOME_WARNING,
                    "No store is configured, so records go to the users' homes, where \"nperf "
                    "cluster\" cannot gather them.");
        checkup_advise(checkup, "Make a shared folder with mode 1777, and set store= in %s.",
                       checkup->config->path ? checkup->config->path
                                             : checkup->settings->default_config);
    }
}
