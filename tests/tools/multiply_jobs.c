/* SPDX-License-Identifier: GPL-3.0-or-later */
/* multiply-jobs STORE INDEX FACTOR folders|rows: makes an index as large as it would be with that
 * many times the jobs, without analysing them. With "folders", the store grows too, by hard links.
 */
#include "common/store.h"
#include "report/analysis/locate.h"
#include "report/cluster/scan.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPIES                                                                                     \
    "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < %d) "
#define COPY_ROWS(table, columns)                                                                  \
    COPIES "INSERT INTO " table " SELECT path || '-%d-' || n, " columns " FROM " table ", copies"  \
           " ORDER BY 1;"

static void execute(sqlite3 *index, char *sql)
{
    if (sqlite3_exec(index, sql, NULL, NULL, NULL) != SQLITE_OK)
        g_error("%s", sqlite3_errmsg(index));
    sqlite3_free(sql);
}

static void link_copies(const char *folder, int factor)
{
    g_autoptr(GPtrArray) records = locate_records(folder, NULL);
    for (int n = 1; n < factor; n++) {
        g_autofree char *copy = g_strdup_printf("%s-%d-%d", folder, factor, n);
        mkdir(copy, 0700);
        for (guint r = 0; r < records->len; r++) {
            g_autofree char *path = g_strconcat(copy, strrchr(records->pdata[r], '/'), NULL);
            if (link(records->pdata[r], path) < 0)
                g_error("cannot make %s", path);
        }
    }
}

static void grow_store(sqlite3 *index, const char *store, int factor)
{
    g_autoptr(GPtrArray) folders = locate_all(store, false, NULL);
    for (guint f = 0; f < folders->len; f++)
        link_copies(folders->pdata[f], factor);
    g_autofree char *own = store_user_path(store);
    g_autoptr(Home) home = home_open(store, strrchr(own, '/') + 1);
    for (Folder folder; home_next(home, &folder);)
        execute(index, sqlite3_mprintf("UPDATE folders SET stamp = %lld, files = 0 WHERE path = %Q",
                                       folder.stamp, folder.path));
}

int main(int argc, char **argv)
{
    sqlite3 *index;
    gint64 number;
    if (argc != 5 || !g_ascii_string_to_signed(argv[3], 10, 2, 1000, &number, NULL) ||
        sqlite3_open_v2(argv[2], &index, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK) {
        fputs("usage: multiply-jobs STORE INDEX FACTOR folders|rows\n", stderr);
        return EXIT_FAILURE;
    }
    const int factor = (int)number;
    execute(index, sqlite3_mprintf("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN"));
    execute(index, sqlite3_mprintf(COPY_ROWS("folders", "owner, stamp, files, problem") COPY_ROWS(
                                       "runs", "number, is_last, owner, entry, slurm_start")
                                       COPY_ROWS("remedies", "number, evidence, advice, paste"),
                                   factor, factor, factor, factor, factor, factor));
    if (strcmp(argv[4], "folders") == 0)
        grow_store(index, argv[1], factor);
    execute(index, sqlite3_mprintf("COMMIT"));
    return sqlite3_close(index) == SQLITE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
