/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/descriptor.h"
#include "common/error.h"
#include "common/record_file.h"
#include "common/record_image.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    SPARE_ROWS = 256
};

struct live_file {
    int folder;
    char *name;
    int fd; /* -1 until the first update */
    Room room;
    size_t rows_written;
    unsigned layout_version;
};

/* Writes all of the data, and then closes a copy of the descriptor: only that makes NFS send it,
 * in order, and report a full disk or quota. Local file systems do nothing on it. */
static bool write_at(int fd, const void *data, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = pwrite(fd, (const char *)data + done, size - done, offset + done);
        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return close(dup(fd)) == 0;
}

/* Returns a descriptor of the file, or -1. */
static int replace_file(const Record *record, Room *room, int folder, const char *name,
                        GError **error)
{
    g_autoptr(GBytes) image = record_image_new(record, room, error);
    if (!image)
        return -1;
    g_autofree char *temporary = g_strdup_printf(".%s.%08x", name, g_random_int());
    g_auto(Descriptor) fd =
        openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct stat status;
    if (fd >= 0 && fstat(folder, &status) == 0 && fchmod(fd, (status.st_mode & 0044) | 0600) == 0 &&
        write_at(fd, g_bytes_get_data(image, NULL), g_bytes_get_size(image), 0) &&
        renameat(folder, temporary, folder, name) == 0)
        return g_steal_fd(&fd);
    error_set_errno(error, "cannot write %s", name);
    if (fd >= 0)
        unlinkat(folder, temporary, 0);
    return -1;
}

bool record_save(const Record *record, int folder, const char *name, GError **error)
{
    g_auto(Descriptor) fd = replace_file(record, NULL, folder, name, error);
    return fd >= 0;
}

LiveFile *live_file_new(int folder, const char *name)
{
    LiveFile *file = g_new(LiveFile, 1);
    *file = (LiveFile){.folder = folder, .name = g_strdup(name), .fd = -1};
    return file;
}

void live_file_free(LiveFile *file)
{
    if (!file)
        return;
    descriptor_close(file->fd);
    g_free(file->name);
    g_free(file);
}

static bool rewrite(LiveFile *file, const Record *record, GError **error)
{
    const size_t rows = record->times->len;
    Room room = {.rows = rows + rows / 2 + SPARE_ROWS};
    const int fd = replace_file(record, &room, file->folder, file->name, error);
    if (fd < 0)
        return false;
    descriptor_close(file->fd);
    file->fd = fd;
    file->room = room;
    file->layout_version = record->layout_version;
    return true;
}

/* A row counts once its time is there, so the times go last. */
static bool append(const LiveFile *file, const Record *record, GError **error)
{
    const size_t first = file->rows_written;
    const size_t count = record->times->len - first;
    const size_t row_bytes = record->columns->len * sizeof(float);
    if (count == 0)
        return true;
    g_autofree float *rows = record_pack_rows(record, first, count);
    if (!write_at(file->fd, rows, count * row_bytes,
                  file->room.samples_offset + first * row_bytes) ||
        !write_at(file->fd, &g_array_index(record->times, double, first), count * sizeof(double),
                  file->room.time_offset + first * sizeof(double)))
        return fail_errno(error, "cannot write %s", file->name);
    return true;
}

bool live_file_update(LiveFile *file, const Record *record, GError **error)
{
    const bool fits = file->fd >= 0 && file->layout_version == record->layout_version &&
                      record->times->len <= file->room.rows;
    if (!(fits ? append(file, record, error) : rewrite(file, record, error)))
        return false;
    file->rows_written = record->times->len;
    return true;
}
