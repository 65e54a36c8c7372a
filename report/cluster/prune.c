/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/prune.h"

#include "common/error.h"
#include "common/record_file.h"
#include "report/analysis/kept.h"
#include "report/analysis/locate.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOTE                                                                                       \
    "Its records were pruned: it has no course over time, and its findings stand as they were."
#define REPLY "(ddds)" /* end, records (0 if it is not due), bytes, problem */

/* A collector writes every few minutes. A record that is silent for this long has lost it. */
static const double ABANDONED_SECONDS = 86400;

typedef struct {
    Analyzer *analyzer;
    double before;
    bool act;
    GArray *folders; /* Folder */
    GArray *pruned;  /* Pruned */
} Pruning;

typedef struct {
    double bytes, last_written;
} Files;

static Files measure_files(const GPtrArray *records)
{
    Files files = {0};
    for (guint i = 0; records && i < records->len; i++) {
        struct stat status;
        if (lstat(records->pdata[i], &status) == 0) {
            files.bytes += (double)status.st_size;
            files.last_written = fmax(files.last_written, (double)status.st_mtime);
        }
    }
    return files;
}

/* Imported jobs are older than their files. Never, for one that may still run. */
static double end_of(const GPtrArray *runs, Files files)
{
    const Summary *last = runs->len > 0 ? runs->pdata[runs->len - 1] : NULL;
    if (last && state_is_open(last->state) &&
        (double)time(NULL) - files.last_written < ABANDONED_SECONDS)
        return INFINITY;
    return fmin(files.last_written, last ? last->start + last->span : NAN);
}

static bool is_unchanged(const char *folder, const GPtrArray *records, Files files)
{
    g_autoptr(GPtrArray) now = locate_records(folder, NULL);
    const Files files_now = measure_files(now);
    return now && now->len == records->len && files_now.bytes == files.bytes &&
           files_now.last_written == files.last_written;
}

static bool keep_summaries(const char *folder, GPtrArray *runs, const GPtrArray *records,
                           GError **error)
{
    g_autoptr(GHashTable) machines = kept_machines_new();
    g_autoptr(Kept) earlier = kept_load(folder, machines, error);
    if (!earlier)
        return false;
    for (guint r = earlier->runs->len; r < runs->len; r++)
        summary_note(runs->pdata[r], NOTE);
    for (guint i = 0; i < records->len; i++)
        g_hash_table_add(earlier->records, g_path_get_basename(records->pdata[i]));
    return kept_save(&(Kept){runs, earlier->records}, folder, error);
}

static bool replace_records(const char *folder, GPtrArray *runs, const GPtrArray *records,
                            Files files, GError **error)
{
    struct stat status;
    if (stat(folder, &status) < 0 || !is_unchanged(folder, records, files))
        return fail(error, "it changed while it was read");
    if (!keep_summaries(folder, runs, records, error))
        return false;
    for (guint i = 0; i < records->len; i++) {
        if (unlink(records->pdata[i]) < 0 && errno != ENOENT)
            return fail_errno(error, "cannot remove %s", (char *)records->pdata[i]);
    }
    /* "nperf list" and "last" go by the folder's date. */
    utimensat(AT_FDCWD, folder, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    return true;
}

/* Most jobs that are too young show it in their first record, which saves their analysis. */
static bool began_after(double time, const GPtrArray *records, Files files)
{
    g_autoptr(Record) record =
        files.last_written > time ? record_load(records->pdata[0], NULL) : NULL;
    return record && record_number(record, FACT_STEP_START) > time;
}

static GVariant *prune_folder(const char *folder, size_t task G_GNUC_UNUSED, void *data)
{
    const Pruning *pruning = data;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) records = locate_records(folder, NULL);
    const Files files = measure_files(records);
    if (!records || records->len == 0 || began_after(pruning->before, records, files))
        return g_variant_new(REPLY, 0.0, 0.0, 0.0, "");
    const Detail detail = pruning->act ? DETAIL_FULL : DETAIL_VERDICT;
    g_autoptr(GPtrArray) runs =
        analyzer_summarize_runs(pruning->analyzer, folder, detail, &problem);
    const double end = end_of(runs, files);
    if (end > pruning->before)
        return g_variant_new(REPLY, 0.0, 0.0, 0.0, "");
    if (pruning->act && !problem)
        replace_records(folder, runs, records, files, &problem);
    g_autofree char *message = g_utf8_make_valid(problem ? problem->message : "", -1);
    return g_variant_new(REPLY, end, (double)records->len, files.bytes, message);
}

static bool take_reply(size_t task, GVariant *reply, const char *failure, void *data,
                       GError **error G_GNUC_UNUSED)
{
    Pruning *pruning = data;
    Pruned job = {.end = NAN};
    if (reply)
        g_variant_get(reply, "(ddd&s)", &job.end, &job.records, &job.bytes, &failure);
    if (*failure || job.records > 0) {
        job.path = g_strdup(g_array_index(pruning->folders, Folder, task).path);
        job.problem = *failure ? g_strdup(failure) : NULL;
        g_array_append_val(pruning->pruned, job);
    }
    return true;
}

static GArray *own_folders(const char *store, GError **error)
{
    g_autoptr(GPtrArray) names = scan_homes(store, error);
    GArray *folders = names ? folder_array_new() : NULL;
    for (guint h = 0; names && h < names->len; h++) {
        g_autoptr(Home) home = home_open(store, names->pdata[h]);
        for (Folder folder; home && home_next(home, &folder);) {
            if (geteuid() != 0 && folder.owner != geteuid())
                continue;
            folder.path = g_strdup(folder.path);
            g_array_append_val(folders, folder);
        }
    }
    return folders;
}

static void pruned_clear(void *data)
{
    Pruned *job = data;
    g_free(job->path);
    g_free(job->problem);
}

static int by_path(const void *a, const void *b)
{
    return strverscmp(((const Pruned *)a)->path, ((const Pruned *)b)->path);
}

GArray *prune_store(const Workers *workers, Analyzer *analyzer, double before, bool act,
                    GError **error)
{
    g_autoptr(GArray) folders = own_folders(workers->store, error);
    g_autoptr(GArray) pruned = g_array_new(FALSE, FALSE, sizeof(Pruned));
    g_array_set_clear_func(pruned, pruned_clear);
    Pruning pruning = {analyzer, before, act, folders, pruned};
    const Chore chore = {act ? "Pruning" : "Reading", REPLY, prune_folder, take_reply, &pruning};
    analyzer_preload(analyzer);
    if (!folders || !workers_run(workers, &chore, folders, error))
        return NULL;
    g_array_sort(pruned, by_path);
    return g_steal_pointer(&pruned);
}
