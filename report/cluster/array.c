/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/array.h"

#include "common/error.h"

#include <glib/gstdio.h>
#include <string.h>

/* RUN.N.tasks has the fingerprint and each folder's path and owner. RUN.N.part has, for each task,
 * its number, the failure and the reply. RUN is random: a killed run's array may still be at work.
 */
#define TASKS_TYPE "(sa(ayu))"
#define PART_TYPE "a(tsmv)"

typedef struct {
    const char *stem; /* FOLDER/RUN */
    const GArray *folders;
    size_t size;
} Split;

static size_t first_of_part(const Split *split, size_t part)
{
    return split->folders->len * part / split->size;
}

static bool save(const char *path, GVariant *floating, GError **error)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(floating);
    return g_file_set_contents_full(path, g_variant_get_data(value),
                                    (gssize)g_variant_get_size(value),
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static GVariant *load(const char *path, const char *type, GError **error)
{
    char *bytes;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return NULL;
    return g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(type), bytes, size, FALSE, g_free, bytes));
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

static bool save_tasks(const Split *split, size_t part, const char *fingerprint, GError **error)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayu)"));
    for (size_t i = first_of_part(split, part); i < first_of_part(split, part + 1); i++) {
        const Folder *folder = &g_array_index(split->folders, Folder, i);
        g_variant_builder_add(&list, "(^ayu)", folder->path, folder->owner);
    }
    g_autofree char *path = g_strdup_printf("%s.%zu.tasks", split->stem, part);
    return save(path, g_variant_new(TASKS_TYPE, fingerprint, &list), error);
}

static char *script_of(const ArrayPlan *plan, const char *stem)
{
    GString *script = g_string_new("exec");
    for (const char *const *word = plan->command; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(script, " %s", quoted);
    }
    g_autofree char *quoted = g_shell_quote(stem);
    g_string_append_printf(script, " %s.$SLURM_ARRAY_TASK_ID", quoted);
    return g_string_free(script, FALSE);
}

/* It fails only if no job was submitted. */
static bool submit_and_wait(const ArrayPlan *plan, const Split *split, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(split->stem);
    g_autofree char *range = g_strdup_printf("--array=0-%zu", split->size - 1);
    g_autofree char *log = g_strconcat(strrchr(split->stem, '/') + 1, ".%a.log", NULL);
    g_autofree char *script = script_of(plan, split->stem);
    const char *words[] = {"sbatch",     "--wait",
                           "--parsable", "--job-name=nperf-cluster",
                           range,        "--export=ALL",
                           "--chdir",    folder,
                           "--output",   log,
                           "--wrap",     script,
                           NULL};
    g_autofree char *id = NULL, *messages = NULL;
    if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &id, &messages,
                      NULL, error))
        return false;
    return *id || fail(error, "Slurm did not take the job array: %s",
                       g_strdelimit(g_strstrip(messages), "\n", ' '));
}

static bool explain_missing(const Split *split, size_t part, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s.%zu.log", split->stem, part);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *log = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL) || !*log)
        return fail(error, "task %zu of the job array left no result; can its node write to %s?",
                    part, folder);
    return fail(error, "task %zu of the job array failed: %s", part,
                g_strdelimit(g_strstrip(log), "\n", ' '));
}

static bool merge_part(const Split *split, size_t part, const Chore *chore, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s.%zu.part", split->stem, part);
    g_autoptr(GVariant) replies = load(path, PART_TYPE, NULL);
    const size_t first = first_of_part(split, part), count = first_of_part(split, part + 1) - first;
    if (!replies || g_variant_n_children(replies) != count)
        return explain_missing(split, part, error);
    for (size_t i = 0; i < count; i++) {
        guint64 task;
        g_autofree char *failure = NULL;
        g_autoptr(GVariant) reply = NULL;
        g_variant_get_child(replies, i, "(tsmv)", &task, &failure, &reply);
        if (task >= count ||
            (reply && !g_variant_is_of_type(reply, G_VARIANT_TYPE(chore->reply_type))))
            return fail(error, "%s is damaged", path);
        if (!chore->take(first + task, reply, failure, chore->data, error))
            return false;
    }
    return true;
}

static bool spread(const ArrayPlan *plan, const Split *split, const Chore *chore, Progress progress,
                   GError **error)
{
    for (size_t part = 0; part < split->size; part++) {
        if (!save_tasks(split, part, plan->fingerprint, error))
            return false;
    }
    progress("Waiting for the job array", 0, 0);
    if (!submit_and_wait(plan, split, error))
        return false;
    bool whole = true;
    for (size_t part = 0; part < split->size; part++) {
        progress("Merging the array's parts", part, split->size);
        whole &= merge_part(split, part, chore, whole ? error : NULL);
    }
    return whole;
}

bool array_run(const ArrayPlan *plan, const char *folder, const Chore *chore, const GArray *folders,
               Progress progress, GError **error)
{
    g_autofree char *stem = g_strdup_printf("%s/%08x", folder, g_random_int());
    const Split split = {stem, folders, MIN((size_t)plan->size, folders->len)};
    remove_folder(folder);
    if (g_mkdir_with_parents(folder, 0700) < 0)
        return fail_errno(error, "cannot make the folder %s", folder);
    const bool whole = spread(plan, &split, chore, progress, error);
    remove_folder(folder);
    return whole;
}

/* One chore inside another, which collects its replies. */
typedef struct {
    const Chore *chore;
    GVariantBuilder replies;
} Serving;

static GVariant *work(const char *name, size_t task, void *data)
{
    const Serving *serving = data;
    return serving->chore->work(name, task, serving->chore->data);
}

static bool collect(size_t task, GVariant *reply, const char *failure, void *data,
                    GError **error G_GNUC_UNUSED)
{
    Serving *serving = data;
    g_variant_builder_add(&serving->replies, "(tsmv)", (guint64)task, failure ? failure : "",
                          reply);
    return true;
}

static GArray *load_tasks(const char *argument, const char *fingerprint, GError **error)
{
    g_autofree char *path = g_strconcat(argument, ".tasks", NULL);
    g_autoptr(GVariant) tasks = load(path, TASKS_TYPE, error);
    if (!tasks)
        return NULL;
    const char *wanted;
    g_autoptr(GVariantIter) list = NULL;
    g_variant_get(tasks, "(&sa(ayu))", &wanted, &list);
    if (strcmp(wanted, fingerprint) != 0) {
        error_set(error, "nperf, its thresholds or its machine files differ on %s",
                  g_get_host_name());
        return NULL;
    }
    GArray *folders = folder_array_new();
    for (Folder folder = {0}; g_variant_iter_next(list, "(^ayu)", &folder.path, &folder.owner);)
        g_array_append_val(folders, folder);
    return folders;
}

bool array_serve(const char *argument, const char *fingerprint, const Workers *workers,
                 const Chore *chore, GError **error)
{
    g_autoptr(GArray) folders = load_tasks(argument, fingerprint, error);
    if (!folders)
        return false;
    Serving serving = {chore, G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(PART_TYPE))};
    const Chore outer = {chore->activity, chore->reply_type, work, collect, &serving};
    if (!workers_run(workers, &outer, folders, error)) {
        g_variant_builder_clear(&serving.replies);
        return false;
    }
    g_autofree char *path = g_strconcat(argument, ".part", NULL);
    return save(path, g_variant_builder_end(&serving.replies), error);
}
