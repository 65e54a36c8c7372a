/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From operands and labels to trials. */
#include "common/error.h"
#include "common/record_file.h"
#include "report/analysis/analyzer.h"
#include "report/analysis/locate.h"
#include "report/import/import.h"
#include "report/studies/trials.h"

#include <libxml/parser.h>
#include <string.h>

enum {
    ANALYSTS = 4 /* analysing a profile takes about four times as long as reading it */
};

/* Analyses one imported job while the next files are read. An analyzer serves one thread. */
typedef struct {
    Analyzer *analyzer;
    GThread *thread; /* NULL while it has no job */
    GPtrArray *records;
    GError *problem;
} Analyst;

typedef struct {
    Trials *trials;
    Analyzer *analyzer;
    const char *folder;
    Analyst analysts[ANALYSTS];
    guint turn;
} Gatherer;

static void gatherer_clear(Gatherer *gatherer)
{
    analyzer_free(gatherer->analyzer);
    for (int w = 0; w < ANALYSTS; w++)
        analyzer_free(gatherer->analysts[w].analyzer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gatherer, gatherer_clear)

typedef enum {
    OPERAND_JOB,
    OPERAND_RECORD,
    OPERAND_FILE,
    OPERAND_FOLDER,
} OperandKind;

/* Operands that are read together: the records of a job, or the foreign files of a folder, since
 * several of those may describe one run. */
typedef struct {
    OperandKind kind;
    char *folder;
    GPtrArray *names; /* borrowed; it ends with NULL */
} Batch;

static void batch_free(void *data)
{
    Batch *batch = data;
    g_free(batch->folder);
    g_ptr_array_unref(batch->names);
    g_free(batch);
}

/* A number is an id even where a file has that name, and what is not there can only be one. */
static OperandKind kind_of(const char *operand)
{
    const bool is_folder = g_file_test(operand, G_FILE_TEST_IS_DIR);
    g_autoptr(GPtrArray) records = is_folder ? locate_records(operand, NULL) : NULL;
    if (strcmp(operand, "last") == 0 || !operand[strspn(operand, G_CSET_DIGITS "_+")] ||
        !g_file_test(operand, G_FILE_TEST_EXISTS) || (records && records->len > 0))
        return OPERAND_JOB;
    if (g_str_has_suffix(operand, ".h5"))
        return OPERAND_RECORD;
    return is_folder ? OPERAND_FOLDER : OPERAND_FILE;
}

static GPtrArray *make_batches(const char *const *operands)
{
    GPtrArray *batches = g_ptr_array_new_with_free_func(batch_free);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; operands && *operands; operands++) {
        const OperandKind kind = kind_of(*operands);
        g_autofree char *path = g_canonicalize_filename(*operands, NULL);
        g_autofree char *folder = kind == OPERAND_RECORD || kind == OPERAND_FILE
                                      ? g_path_get_dirname(path)
                                      : g_strdup(path);
        g_autofree char *key = g_strdup_printf("%d %s", kind, folder);
        Batch *batch = kind == OPERAND_JOB ? NULL : g_hash_table_lookup(known, key);
        if (!batch) {
            batch = g_new(Batch, 1);
            *batch = (Batch){kind, g_utf8_make_valid(folder, -1),
                             g_ptr_array_new_null_terminated(1, NULL, TRUE)};
            g_ptr_array_add(batches, batch);
            g_hash_table_insert(known, g_steal_pointer(&key), batch);
        }
        g_ptr_array_add(batch->names, (char *)*operands);
    }
    return batches;
}

static void leave_out(const char *message, void *data)
{
    const Gatherer *gatherer = data;
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_ptr_array_add(gatherer->trials->left_out, (char *)trials_keep(gatherer->trials, valid));
}

static void *analyse(void *data)
{
    Analyst *analyst = data;
    return analyzer_summarize_records(analyst->analyzer, analyst->records, &analyst->problem);
}

/* Analysts take turns, so their jobs are added in the order in which they were read. */
static Analyst *next_analyst(Gatherer *gatherer)
{
    Analyst *analyst = &gatherer->analysts[gatherer->turn++ % ANALYSTS];
    if (!analyst->thread)
        return analyst;
    g_autoptr(Summary) summary = g_thread_join(g_steal_pointer(&analyst->thread));
    if (summary)
        trials_add(gatherer->trials, summary, gatherer->folder);
    else
        leave_out(analyst->problem->message, gatherer);
    g_clear_error(&analyst->problem);
    g_ptr_array_unref(analyst->records);
    return analyst;
}

static bool take_imported(GPtrArray *records, void *gatherer, GError **error)
{
    Analyst *analyst = next_analyst(gatherer);
    analyst->records = g_ptr_array_ref(records);
    analyst->thread = g_thread_try_new("analysis", analyse, analyst, error);
    if (!analyst->thread)
        g_ptr_array_unref(records);
    return analyst->thread != NULL;
}

static bool gather_job(const Gatherer *gatherer, const char *const *names, GError **error)
{
    g_autoptr(Summary) summary = analyzer_summarize(gatherer->analyzer, names, error);
    if (!summary)
        return false;
    /* The members of an array are runs of their own; those of a heterogeneous job are not. */
    bool is_array = false;
    for (guint m = 0; m < summary->members->len; m++) {
        const char *const id[] = {((const Part *)summary->members->pdata[m])->name, NULL};
        if (strchr(id[0], '+'))
            break;
        g_autoptr(Summary) member = analyzer_summarize(gatherer->analyzer, id, error);
        if (!member)
            return false;
        trials_add(gatherer->trials, member, NULL);
        is_array = true;
    }
    if (!is_array)
        trials_add(gatherer->trials, summary, NULL);
    return true;
}

static bool gather_batch(Gatherer *gatherer, const Batch *batch, GError **error)
{
    const char *const *names = (const char *const *)batch->names->pdata;
    if (batch->kind == OPERAND_JOB || batch->kind == OPERAND_RECORD)
        return gather_job(gatherer, names, error);
    gatherer->folder = batch->folder;
    const ImportObserver observer = {.job = take_imported, .skipped = leave_out, .data = gatherer};
    const bool imported = import_observed(names, &observer, error);
    for (int w = 0; w < ANALYSTS; w++)
        next_analyst(gatherer);
    return imported;
}

/* Any one record tells the job's label, so other jobs are not analysed. */
static bool has_label(const char *folder, const char *label)
{
    g_autoptr(GPtrArray) paths = locate_records(folder, NULL);
    g_autoptr(Record) record = paths && paths->len > 0 ? record_load(paths->pdata[0], NULL) : NULL;
    return record && g_strcmp0(record_fact(record, FACT_JOB_LABEL), label) == 0;
}

static bool gather_label(const Gatherer *gatherer, const char *label, GError **error)
{
    g_autoptr(GPtrArray) folders = analyzer_list_jobs(gatherer->analyzer, false, error);
    if (!folders)
        return false;
    bool found = false;
    for (guint f = folders->len; f-- > 0;) {
        const char *const names[] = {folders->pdata[f], NULL};
        if (!has_label(names[0], label))
            continue;
        found = true;
        if (!gather_job(gatherer, names, error))
            return false;
    }
    return found ||
           fail(error, "none of your jobs has the label '%s'; --nperf=label=TEXT gives one", label);
}

static bool start_analyzers(Gatherer *gatherer, const Config *config, const char *machine,
                            GError **error)
{
    xmlInitParser(); /* before several threads read machine files */
    for (int w = 0; w < ANALYSTS; w++) {
        if (!(gatherer->analysts[w].analyzer = analyzer_new(config, machine, error)))
            return false;
    }
    return (gatherer->analyzer = analyzer_new(config, machine, error)) != NULL;
}

bool trials_gather(Trials *trials, const Config *config, const char *machine,
                   const char *const *operands, const char *const *labels, GError **error)
{
    g_auto(Gatherer) gatherer = {.trials = trials};
    if (!start_analyzers(&gatherer, config, machine, error))
        return false;
    g_autoptr(GPtrArray) batches = make_batches(operands);
    for (guint b = 0; b < batches->len; b++) {
        if (!gather_batch(&gatherer, batches->pdata[b], error))
            return false;
    }
    for (; labels && *labels; labels++) {
        if (!gather_label(&gatherer, *labels, error))
            return false;
    }
    return true;
}
