/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/update.h"

#include "report/analysis/locate.h"

#include <unistd.h>

/* Whether the files may change in place, the problem, and the runs. */
#define REPLY_TYPE "(bsa" ENTRY_TYPE ")"

enum {
    MAX_PROBLEM_BYTES = 1000,
    FOLDERS_A_TICK = 4096,
};

typedef struct {
    Index *index;
    Analyzer *analyzer;
    GArray *stale; /* Folder */
    Progress progress;
    size_t scanned;
} Update;

/* A step that has just begun has a folder and no record. */
static bool is_empty(const char *folder)
{
    return access(folder, R_OK | X_OK) == 0 && !locate_holds_job(folder);
}

static GVariant *read_folder(const char *folder, size_t task G_GNUC_UNUSED, void *data)
{
    const Update *update = data;
    g_autoptr(GError) damage = NULL;
    g_autoptr(GPtrArray) runs =
        analyzer_summarize_runs(update->analyzer, folder, DETAIL_VERDICT, &damage);
    GVariantBuilder entries = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" ENTRY_TYPE));
    bool is_open = damage != NULL;
    for (guint r = 0; r < runs->len; r++) {
        const Summary *run = runs->pdata[r];
        is_open |= state_is_open(run->state);
        g_variant_builder_add_value(&entries, entry_encode(run));
    }
    g_autofree char *problem =
        g_utf8_make_valid(damage && !is_empty(folder) ? damage->message : "", -1);
    return g_variant_new(REPLY_TYPE, is_open, problem, &entries);
}

static bool take_reply(size_t task, GVariant *reply, const char *failure, void *data,
                       GError **error)
{
    const Update *update = data;
    Folder folder = g_array_index(update->stale, Folder, task);
    g_autoptr(GVariant) runs = NULL;
    gboolean is_open = FALSE;
    if (reply)
        g_variant_get(reply, "(b&s@a" ENTRY_TYPE ")", &is_open, &failure, &runs);
    else
        folder.stamp = 0; /* The cause may pass, so the next run tries again. */
    if (!is_open && !folder.is_fresh)
        folder.files = 0;
    g_autofree char *problem = *failure ? g_strndup(failure, MAX_PROBLEM_BYTES) : NULL;
    index_put(update->index, &folder, runs, problem);
    return index_check(update->index, error);
}

static Chore chore_of(Update *update)
{
    return (Chore){"Indexing", REPLY_TYPE, read_folder, take_reply, update};
}

/* A running collector writes in place, so the files of such a folder are watched one by one. */
static void check_folder(Update *update, const Home *home, Folder folder, const Folder *known)
{
    const bool looks_same = known && known->stamp == folder.stamp;
    if (!looks_same || known->files)
        home_stamp_files(home, &folder);
    if (!looks_same || known->files != folder.files) {
        folder.path = g_strdup(folder.path);
        g_array_append_val(update->stale, folder);
    }
    if (++update->scanned % FOLDERS_A_TICK == 0)
        update->progress("Looking for new jobs", update->scanned, 0);
}

/* Returns the known folders that are not there. */
static GList *check_home(Update *update, const char *store, const char *name, const GArray *known)
{
    g_autoptr(GHashTable) unseen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < known->len; i++) {
        Folder *folder = &g_array_index(known, Folder, i);
        g_hash_table_insert(unseen, folder->path, folder);
    }
    g_autoptr(Home) home = home_open(store, name);
    for (Folder folder; home && home_next(home, &folder);) {
        void *before = NULL;
        g_hash_table_steal_extended(unseen, folder.path, NULL, &before);
        check_folder(update, home, folder, before);
    }
    return g_hash_table_get_keys(unseen);
}

static bool is_readable(const char *store, const char *name)
{
    g_autoptr(Home) home = home_open(store, name);
    return home != NULL;
}

bool update_access(Index *index, const char *store, GError **error)
{
    g_autoptr(GPtrArray) homes = index_homes(index);
    for (guint h = 0; h < homes->len; h++) {
        if (is_readable(store, homes->pdata[h]))
            continue;
        g_autoptr(GArray) known = index_folders(index, homes->pdata[h]);
        for (guint i = 0; i < known->len; i++)
            index_forget(index, g_array_index(known, Folder, i).path);
    }
    return index_check(index, error);
}

static bool find_stale(Update *update, const char *store, GError **error)
{
    g_autoptr(GPtrArray) homes = scan_homes(store, error);
    if (!homes || !update_access(update->index, store, error))
        return false;
    for (guint h = 0; h < homes->len; h++) {
        g_autoptr(GArray) known = index_folders(update->index, homes->pdata[h]);
        g_autoptr(GList) gone = check_home(update, store, homes->pdata[h], known);
        for (const GList *path = gone; path; path = path->next)
            index_forget(update->index, path->data);
    }
    return index_check(update->index, error);
}

bool update_index(Index *index, const Workers *workers, Analyzer *analyzer, const ArrayPlan *array,
                  GError **error)
{
    g_autoptr(GArray) stale = folder_array_new();
    Update update = {index, analyzer, stale, workers->progress, 0};
    const Chore chore = chore_of(&update);
    g_autofree char *parts = g_strconcat(index_path(index), ".parts", NULL);
    if (!find_stale(&update, workers->store, error))
        return false;
    analyzer_preload(analyzer);
    if (array && stale->len > 0 ? !array_run(array, parts, &chore, stale, workers->progress, error)
                                : !workers_run(workers, &chore, stale, error))
        return false;
    index_set_updated(index);
    return index_check(index, error);
}

bool update_serve(const char *argument, const Workers *workers, Analyzer *analyzer, GError **error)
{
    Update update = {.analyzer = analyzer};
    const Chore chore = chore_of(&update);
    g_autofree char *fingerprint = analyzer_fingerprint(analyzer);
    analyzer_preload(analyzer);
    return array_serve(argument, fingerprint, workers, &chore, error);
}
