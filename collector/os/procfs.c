/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/procfs.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS,
    STAT_CHILD_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_CHILD_MAJOR_FAULTS,
    STAT_SYSTEM = 15,
    STAT_CHILD_USER,
    STAT_CHILD_SYSTEM,
    STAT_THREADS = 20,
    STAT_START = 22,
    STAT_RESIDENT = 24,
    STAT_CPU = 39,
};

enum {
    PF_FORKNOEXEC = 0x40
};

G_GNUC_PRINTF(2, 0)
static bool open_file(KernelFile *file, const char *path_format, va_list arguments)
{
    if (!file->open) {
        g_autofree char *path = g_strdup_vprintf(path_format, arguments);
        file->fd = open(path, O_RDONLY | O_CLOEXEC);
        file->open = file->fd >= 0;
        file->kept = file->fd < getdtablesize() / 2;
    }
    return file->open;
}

static ssize_t read_part(const KernelFile *file, FileText *content, off_t offset)
{
    const ssize_t length = pread(file->fd, content->text, sizeof content->text - 1, offset);
    content->text[MAX(length, 0)] = '\0';
    return length;
}

bool kernel_file_read(KernelFile *file, FileText *content, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    const bool read = open_file(file, path_format, arguments) && read_part(file, content, 0) > 0;
    va_end(arguments);
    if (!read || !file->kept)
        kernel_file_close(file);
    return read;
}

void kernel_file_close(KernelFile *file)
{
    if (file->open)
        close(file->fd);
    file->open = false;
}

static void parse_ids(const char *text, GArray *ids)
{
    for (char *end;; text = end) {
        const pid_t id = (pid_t)strtol(text, &end, 10);
        if (end == text)
            return;
        if (id > 0) /* 0 stands for a process of another PID namespace */
            g_array_append_val(ids, id);
    }
}

void kernel_file_read_ids(KernelFile *file, GArray *ids, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    const bool opened = open_file(file, path_format, arguments);
    va_end(arguments);
    if (!opened)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    FileText part;
    while (read_part(file, &part, (off_t)text->len) > 0 && *part.text)
        g_string_append(text, part.text);
    parse_ids(text->str, ids);
    if (!file->kept)
        kernel_file_close(file);
}

double keyed_number(const char *text, const char *key)
{
    const size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)); at += length) {
        const size_t gap = strspn(at + length, ": \t");
        if ((at == text || at[-1] == '\n') && gap > 0 && g_ascii_isdigit(at[length + gap]))
            return (double)strtoull(at + length + gap, NULL, 10);
    }
    return NAN;
}

static bool parse_numbers(const char *text, guint64 *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtoull(text, &end, 10);
        if (end == text)
            return false;
        text = end;
    }
    return true;
}

bool proc_stat_parse(const char *text, ProcStat *stat)
{
    /* The process chooses its name, which may hold brackets, blanks and newlines. */
    const char *left = strchr(text, '(');
    const char *right = left ? strrchr(left, ')') : NULL;
    guint64 fields[STAT_CPU + 1];
    if (!right || right[1] != ' ' || right[2] == '\0' ||
        !parse_numbers(right + 3, fields + STAT_PARENT, STAT_CPU + 1 - STAT_PARENT))
        return false;
    const double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    *stat = (ProcStat){
        .state = right[2],
        .parent = (pid_t)fields[STAT_PARENT],
        .forked_only = fields[STAT_FLAGS] & PF_FORKNOEXEC,
        .faults = (double)(fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS]),
        .child_faults = (double)(fields[STAT_CHILD_MINOR_FAULTS] + fields[STAT_CHILD_MAJOR_FAULTS]),
        .system_seconds = tick * (double)fields[STAT_SYSTEM],
        .child_seconds = tick * (double)(fields[STAT_CHILD_USER] + fields[STAT_CHILD_SYSTEM]),
        .child_system_seconds = tick * (double)fields[STAT_CHILD_SYSTEM],
        .threads = (int)fields[STAT_THREADS],
        .start_ticks = (double)fields[STAT_START],
        .resident_pages = (double)fields[STAT_RESIDENT],
        .cpu = (int)fields[STAT_CPU],
    };
    memcpy(stat->name, left + 1, MIN((size_t)(right - left - 1), sizeof stat->name - 1));
    return true;
}

bool sched_stat_parse(const char *text, SchedStat *stat)
{
    guint64 fields[3];
    if (!parse_numbers(text, fields, G_N_ELEMENTS(fields)))
        return false;
    *stat = (SchedStat){1e-9 * (double)fields[0], 1e-9 * (double)fields[1], (double)fields[2]};
    return true;
}

static void clear_mount(void *data)
{
    Mount *mount = data;
    g_free(mount->root);
    g_free(mount->point);
    g_free(mount->type);
    g_strfreev(mount->options);
}

/* ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS, with octal escapes. */
static void add_mount(GArray *mounts, const char *line)
{
    const char *dash = strstr(line, " - ");
    if (!dash)
        return;
    g_auto(GStrv) front = g_strsplit(line, " ", 6);
    g_auto(GStrv) back = g_strsplit(dash + 3, " ", 3);
    if (g_strv_length(front) < 6 || g_strv_length(back) < 3)
        return;
    const Mount mount = {g_strcompress(front[3]), g_strcompress(front[4]), g_strdup(back[0]),
                         g_strsplit(back[2], ",", -1)};
    g_array_append_val(mounts, mount);
}

GArray *mounts_load(const char *path)
{
    GArray *mounts = g_array_new(FALSE, FALSE, sizeof(Mount));
    g_array_set_clear_func(mounts, clear_mount);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        add_mount(mounts, line);
    return mounts;
}

bool path_is_within(const char *path, const char *folder)
{
    const size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}
