/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/node/formats.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Moves past the next number on the line; NAN if something else comes first. */
static double take_number(const char **text)
{
    *text += strspn(*text, " \t");
    return g_ascii_isdigit(**text) ? (double)g_ascii_strtoull(*text, (char **)text, 10) : NAN;
}

static double nth_number(const char *text, int n)
{
    for (; n > 0; n--)
        take_number(&text);
    return take_number(&text);
}

void parse_counter(const char *text, double totals[MAX_TOTALS])
{
    totals[0] = take_number(&text);
}

void parse_infiniband_counter(const char *text, double totals[MAX_TOTALS])
{
    const double count = take_number(&text);
    totals[0] = count == G_MAXUINT32 ? NAN : count;
}

/* "read_bytes 12 samples [bytes] MIN MAX SUM" and "open 7 samples [usecs] ...". An operation has a
 * line only once it has been counted. */
void parse_lustre_stats(const char *text, double totals[MAX_TOTALS])
{
    static const char *const metadata[] = {
        "open",    "close",    "getattr",  "setattr",   "truncate",    "create", "mknod",
        "link",    "unlink",   "symlink",  "mkdir",     "rmdir",       "rename", "statfs",
        "readdir", "getxattr", "setxattr", "listxattr", "removexattr", "flock",  NULL};
    totals[0] = totals[1] = totals[2] = strstr(text, "snapshot_time") ? 0 : NAN;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *blank = strchr(*line, ' '), *unit_end = strchr(*line, ']');
        if (!blank || !unit_end)
            continue;
        *blank = '\0';
        if (g_str_equal(*line, "read_bytes"))
            totals[0] = nth_number(unit_end + 1, 2);
        else if (g_str_equal(*line, "write_bytes"))
            totals[1] = nth_number(unit_end + 1, 2);
        else if (g_strv_contains(metadata, *line))
            totals[2] += nth_number(blank + 1, 0);
    }
}

/* From "ID PARENT DEVICE ROOT POINT ...": the device of each mount point, the topmost one's. */
static GHashTable *index_devices(const char *mountinfo)
{
    GHashTable *devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(mountinfo, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = strstr(*line, " - nfs") ? g_strsplit(*line, " ", 6) : NULL;
        if (words && g_strv_length(words) == 6)
            g_hash_table_insert(devices, g_strdup(words[4]), g_strdup(words[2]));
    }
    return devices;
}

/* Mounts of one device each repeat its counters, which may move on from one to the next. */
void parse_nfs_bytes(const char *text, const char *mountinfo, double totals[MAX_TOTALS])
{
    static const char heading[] = " mounted on ", key[] = "\tbytes:";
    enum {
        SERVER_READ = 4,
        SERVER_WRITTEN = 5
    };
    g_autoptr(GHashTable) devices = index_devices(mountinfo);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char *device = NULL;
    totals[0] = totals[1] = 0;
    for (char **line = lines; *line; line++) {
        char *point = strstr(*line, heading);
        if (point) {
            point += strlen(heading);
            device = g_hash_table_lookup(devices, strsep(&point, " "));
        } else if (g_str_has_prefix(*line, key) && (!device || g_hash_table_add(seen, device))) {
            /* What was unmounted between the two files may or may not be a repeat. */
            totals[0] += device ? nth_number(*line + strlen(key), SERVER_READ) : NAN;
            totals[1] += device ? nth_number(*line + strlen(key), SERVER_WRITTEN) : NAN;
        }
    }
}

/* After the number of procedures comes each one's count, in the protocol's order. */
void parse_nfs_metadata(const char *text, double totals[MAX_TOTALS])
{
    static const struct {
        const char *key;
        int read, write, commit;
    } versions[] = {{"\nproc3 ", 6, 7, 21}, {"\nproc4 ", 1, 2, 3}};
    totals[0] = 0;
    for (size_t v = 0; v < G_N_ELEMENTS(versions); v++) {
        const char *line = strstr(text, versions[v].key);
        if (!line)
            continue;
        line += strlen(versions[v].key);
        take_number(&line);
        double calls;
        for (int i = 0; !isnan(calls = take_number(&line)); i++) {
            if (i > 0 && i != versions[v].read && i != versions[v].write && i != versions[v].commit)
                totals[0] += calls;
        }
    }
}
