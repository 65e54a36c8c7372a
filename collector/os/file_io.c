/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/file_io.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_DESCRIPTORS = 256,
    /* Less than both in an interval is not worth a look at the descriptors. */
    NOTABLE_BYTES = 256 * 1024,
    NOTABLE_CALLS = 256,
};

static bool is_network_type(const char *type)
{
    static const char *const prefixes[] = {"nfs",   "lustre", "gpfs",  "beegfs",  "ceph",
                                           "cifs",  "smb",    "panfs", "wekafs",  "pvfs2",
                                           "fuse.", "dvs",    "9p",    "virtiofs"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(type, prefixes[i]))
            return true;
    }
    return false;
}

Target file_io_target(const char *link, const GArray *mounts)
{
    if (g_str_equal(link, "/dev/null") || g_str_has_prefix(link, "anon_inode:"))
        return TARGET_NOTHING;
    if (link[0] != '/' || path_is_within(link, "/dev") || path_is_within(link, "/proc") ||
        path_is_within(link, "/sys") || g_str_has_prefix(link, "/memfd:"))
        return TARGET_STREAM;
    const Mount *nearest = NULL;
    for (guint i = 0; i < mounts->len; i++) {
        const Mount *mount = &g_array_index(mounts, Mount, i);
        if (path_is_within(link, mount->point) &&
            (!nearest || strlen(mount->point) >= strlen(nearest->point)))
            nearest = mount;
    }
    return nearest && is_network_type(nearest->type) ? TARGET_NETWORK_FILE : TARGET_LOCAL_FILE;
}

typedef struct {
    bool open[DIRECTION_COUNT][TARGET_COUNT];
} Descriptors;

static void note_descriptor(Descriptors *descriptors, int folder, const char *name,
                            const GArray *mounts)
{
    char link[PATH_MAX];
    struct stat status;
    const ssize_t length = readlinkat(folder, name, link, sizeof link - 1);
    if (length < 0 || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    link[length] = '\0';
    const long fd = strtol(name, NULL, 10);
    Target target = file_io_target(link, mounts);
    /* Every process of a batch job has the job's output open, whatever it writes to. */
    if (fd == STDERR_FILENO)
        target = TARGET_NOTHING;
    else if (fd < STDERR_FILENO && target == TARGET_NETWORK_FILE)
        target = TARGET_LOCAL_FILE;
    descriptors->open[DIRECTION_READ][target] |= (status.st_mode & S_IRUSR) && fd != STDOUT_FILENO;
    descriptors->open[DIRECTION_WRITE][target] |= (status.st_mode & S_IWUSR) && fd != STDIN_FILENO;
}

static bool is_about_files(const bool open[TARGET_COUNT])
{
    return open[TARGET_NETWORK_FILE] || (open[TARGET_LOCAL_FILE] && !open[TARGET_STREAM]);
}

static void look_at_descriptors(Process *process, const GArray *mounts)
{
    Descriptors descriptors = {0};
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", process->pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    const struct dirent *entry;
    for (int count = 0; count < MAX_DESCRIPTORS && (entry = readdir(folder)); count++)
        note_descriptor(&descriptors, dirfd(folder), entry->d_name, mounts);
    closedir(folder);
    for (Direction d = 0; d < DIRECTION_COUNT; d++)
        process->uses_files[d] = is_about_files(descriptors.open[d]);
}

static bool counts_differ(const Process *process, Direction d)
{
    const double excess =
        process->change[TALLY_PASSED_READ + d] - process->change[TALLY_STORAGE_READ + d];
    return excess > (process->change[TALLY_CALLS_READ + d] > NOTABLE_CALLS ? 0 : NOTABLE_BYTES);
}

void file_io_add(FileIo *sum, Process *process, const GArray *mounts)
{
    /* A parent's descriptors say nothing about the bytes that it has inherited. */
    const bool in_doubt = !process->reaped_child && (counts_differ(process, DIRECTION_READ) ||
                                                     counts_differ(process, DIRECTION_WRITE));
    if (in_doubt && process->stat.state != 'Z')
        look_at_descriptors(process, mounts);
    for (Direction d = 0; d < DIRECTION_COUNT; d++) {
        const double storage = process->change[TALLY_STORAGE_READ + d];
        const double passed = process->change[TALLY_PASSED_READ + d];
        const double bytes = in_doubt && process->uses_files[d] ? MAX(storage, passed) : storage;
        sum->bytes[d] += bytes;
        if (passed > 0)
            sum->calls += process->change[TALLY_CALLS_READ + d] * fmin(bytes / passed, 1);
    }
}
