/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/analyzer.h"

#include "common/error.h"
#include "common/record_file.h"
#include "common/store.h"
#include "common/units.h"
#include "machines/machine_file.h"
#include "report/analysis/kept.h"
#include "report/analysis/locate.h"
#include "report/analysis/members.h"
#include "report/analysis/node_types.h"
#include "report/analysis/runs.h"
#include "report/import/import.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_PROBLEM_NOTES = 5,
    /* A large job keeps less detail of each worker; its heat map shows nodes, not cores. */
    WORK_SLICE_BUDGET = 64 * TIMELINE_MAX_BINS,
    LEAST_WORK_SLICES = 24,
};

struct analyzer {
    const Config *config;
    char *store;
    NodeTypes *types;
    Thresholds *thresholds;
    GHashTable *kept_machines;
};

/* The digests of one job id while they are gathered. */
typedef struct {
    Analyzer *analyzer;
    GPtrArray *digests;
    GPtrArray *problems; /* char * */
    Kept *kept;          /* or NULL */
} Gathering;

static Gathering gathering_new(Analyzer *analyzer)
{
    return (Gathering){analyzer, digest_array_new(), g_ptr_array_new_with_free_func(g_free), NULL};
}

static void gathering_clear(Gathering *gathering)
{
    g_ptr_array_unref(gathering->digests);
    g_ptr_array_unref(gathering->problems);
    kept_free(gathering->kept);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

Analyzer *analyzer_new(const Config *config, const char *machine, GError **error)
{
    g_autoptr(Analyzer) analyzer = g_new0(Analyzer, 1);
    analyzer->config = config;
    analyzer->store = store_path(config);
    analyzer->kept_machines = kept_machines_new();
    analyzer->types = node_types_new(config, machine, error);
    if (!analyzer->types || !(analyzer->thresholds = thresholds_load(config->thresholds, error)))
        return NULL;
    return g_steal_pointer(&analyzer);
}

void analyzer_free(Analyzer *analyzer)
{
    if (!analyzer)
        return;
    g_free(analyzer->store);
    node_types_free(analyzer->types);
    thresholds_free(analyzer->thresholds);
    g_hash_table_unref(analyzer->kept_machines);
    g_free(analyzer);
}

void analyzer_preload(Analyzer *analyzer)
{
    catalog_all(node_types_catalog(analyzer->types), NULL);
}

static void add_file(GChecksum *checksum, const char *path)
{
    g_autofree char *text = NULL;
    if (path && g_file_get_contents(path, &text, NULL, NULL))
        g_checksum_update(checksum, (const guchar *)text, -1);
}

char *analyzer_fingerprint(Analyzer *analyzer)
{
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    const gint64 build[] = {program.st_size, program.st_mtime};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)build, sizeof build);

    g_autofree char *shipped = installed_path("share/nperf/thresholds.conf");
    add_file(checksum, shipped);
    add_file(checksum, analyzer->config->thresholds);
    const GPtrArray *problems;
    const GPtrArray *machines = catalog_all(node_types_catalog(analyzer->types), &problems);
    for (guint m = 0; m < machines->len; m++) {
        g_autoptr(GString) xml = machine_to_xml(machines->pdata[m]);
        g_checksum_update(checksum, (const guchar *)xml->str, -1);
    }
    for (guint p = 0; p < problems->len; p++)
        g_checksum_update(checksum, problems->pdata[p], -1);
    return g_strdup(g_checksum_get_string(checksum));
}

static void keep_problem(Gathering *gathering, const GError *problem)
{
    if (problem)
        g_ptr_array_add(gathering->problems, g_utf8_make_valid(problem->message, -1));
}

static void gather_record(Gathering *gathering, const Record *record, guint of_how_many)
{
    g_autoptr(GError) problem = NULL;
    const Machine *machine = node_types_find(gathering->analyzer->types, record, &problem);
    const int slices = CLAMP(WORK_SLICE_BUDGET / of_how_many, LEAST_WORK_SLICES, TIMELINE_MAX_BINS);
    keep_problem(gathering, problem);
    Digest *digest = digest_new(record, machine, slices);
    digest_set_gpu(digest, node_types_find_gpu(gathering->analyzer->types, record));
    g_ptr_array_add(gathering->digests, digest);
}

static bool is_pruned(const Gathering *gathering, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return gathering->kept && g_hash_table_contains(gathering->kept->records, name);
}

static bool gather_files(Gathering *gathering, const char *const *paths, guint count,
                         GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (is_pruned(gathering, paths[i]))
            continue;
        g_autoptr(GError) problem = NULL;
        g_autoptr(Record) record = record_load(paths[i], &problem);
        keep_problem(gathering, problem);
        if (record)
            gather_record(gathering, record, count);
    }
    return gathering->digests->len > 0 || (gathering->kept && gathering->kept->runs->len > 0) ||
           fail(error, "%s", (char *)gathering->problems->pdata[0]);
}

static bool gather_folder(Gathering *gathering, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = locate_records(folder, error);
    if (!paths)
        return false;
    g_autoptr(GError) problem = NULL;
    gathering->kept = kept_load(folder, gathering->analyzer->kept_machines, &problem);
    keep_problem(gathering, problem);
    if (paths->len == 0 && gathering->kept && gathering->kept->runs->len == 0)
        return fail(error, "%s has no record yet", folder);
    return gather_files(gathering, (const char *const *)paths->pdata, paths->len, error);
}

static bool gather_job(GPtrArray *records, void *data, GError **error)
{
    Gathering *gathering = data;
    if (gathering->digests->len > 0)
        return fail(
            error, "this is more than one job: name one, or use 'nperf import' or 'nperf compare'");
    for (guint i = 0; i < records->len; i++)
        gather_record(gathering, records->pdata[i], records->len);
    return true;
}

static void note_problems(Summary *summary, const GPtrArray *problems)
{
    for (guint i = 0; i < MIN(problems->len, MAX_PROBLEM_NOTES); i++)
        summary_note(summary, "Left out: %s.", (char *)problems->pdata[i]);
    if (problems->len > MAX_PROBLEM_NOTES)
        summary_note(summary, "%u more files were left out.", problems->len - MAX_PROBLEM_NOTES);
}

static GPtrArray *take_kept_runs(const Gathering *gathering, const char *only_step)
{
    GPtrArray *summaries = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    for (guint r = 0; gathering->kept && r < gathering->kept->runs->len; r++) {
        Summary **run = (Summary **)&gathering->kept->runs->pdata[r];
        if (!only_step || kept_narrow(*run, only_step))
            g_ptr_array_add(summaries, g_steal_pointer(run));
    }
    return summaries;
}

static GPtrArray *summarize_runs(const Gathering *gathering, const char *only_step, Detail detail)
{
    GPtrArray *summaries = take_kept_runs(gathering, only_step);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GPtrArray) runs = runs_split(gathering->digests, starts);
    for (guint r = 0; r < runs->len; r++) {
        Summary *summary = job_summarize(runs->pdata[r], g_array_index(starts, double, r),
                                         only_step, detail, gathering->analyzer->thresholds);
        if (summary) {
            note_problems(summary, gathering->problems);
            g_ptr_array_add(summaries, summary);
        }
    }
    return summaries;
}

/* Attempts of a requeued job are charged to it. Another job that had the same id is not. */
static void note_earlier_runs(Summary *last, const GPtrArray *earlier)
{
    int restart = last->restart;
    for (guint r = earlier->len; r-- > 0;) {
        const Summary *run = earlier->pdata[r];
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)fmax(run->start, 0));
        g_autofree char *date = g_date_time_format(time, "%F %T UTC");
        const bool is_attempt = run->restart < restart;
        restart = is_attempt ? run->restart : 0;
        last->core_hours += is_attempt ? run->core_hours : 0;
        summary_note(last,
                     is_attempt ? "The job was requeued. An attempt from %s ran for %s (%s); its "
                                  "core-hours count, its figures do not."
                                : "Another job had this id at %s and ran for %s (%s). Name its "
                                  "record files to see it.",
                     date, duration(run->whole->elapsed).text,
                     part_verdict(run->whole)->pattern->name);
    }
}

static Summary *summarize_last(const Gathering *gathering, const char *only_step, Detail detail,
                               GError **error)
{
    g_autoptr(GPtrArray) runs = summarize_runs(gathering, only_step, detail);
    if (runs->len == 0) {
        if (only_step)
            error_set(error, "the job has no record of a step %s", only_step);
        else
            error_set(error, "there is no job in this data");
        return NULL;
    }
    Summary *last = g_ptr_array_steal_index(runs, runs->len - 1);
    note_earlier_runs(last, runs);
    return last;
}

static Summary *summarize_folder(Analyzer *analyzer, const char *folder, const char *only_step,
                                 Detail detail, GError **error)
{
    g_auto(Gathering) gathering = gathering_new(analyzer);
    if (!gather_folder(&gathering, folder, error))
        return NULL;
    return summarize_last(&gathering, only_step, detail, error);
}

static Summary *summarize_members(Analyzer *analyzer, const Location *location, GError **error)
{
    g_autoptr(Summary) summary = summary_new();
    const Analysis analysis = {summary, analyzer->thresholds};
    g_auto(Gathering) failures = gathering_new(analyzer);
    for (guint i = 0; i < location->folders->len; i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Summary) job = summarize_folder(analyzer, location->folders->pdata[i],
                                                  location->step, DETAIL_VERDICT, &problem);
        keep_problem(&failures, problem);
        if (job)
            members_add(&analysis, job);
    }
    if (summary->members->len == 0) {
        error_set(error, "%s", (char *)failures.problems->pdata[0]);
        return NULL;
    }
    g_autofree char *id = g_strjoin(".", location->id, location->step, NULL);
    members_finish(&analysis, id);
    note_problems(summary, failures.problems);
    return g_steal_pointer(&summary);
}

static Summary *summarize_id(Analyzer *analyzer, const char *name, GError **error)
{
    g_autoptr(Location) location = locate_job(analyzer->store, name, error);
    if (!location)
        return NULL;
    if (location->folders->len > 1)
        return summarize_members(analyzer, location, error);
    return summarize_folder(analyzer, location->folders->pdata[0], location->step, DETAIL_FULL,
                            error);
}

Summary *analyzer_summarize_folder(Analyzer *analyzer, const char *folder, Detail detail,
                                   GError **error)
{
    return summarize_folder(analyzer, folder, NULL, detail, error);
}

Summary *analyzer_summarize(Analyzer *analyzer, const char *const *names, GError **error)
{
    const guint count = g_strv_length((char **)names);
    if (count == 1 && locate_is_id(names[0]))
        return summarize_id(analyzer, names[0], error);
    if (count == 1 && locate_holds_job(names[0]))
        return summarize_folder(analyzer, names[0], NULL, DETAIL_FULL, error);
    if (count == 0 || locate_is_id(names[0])) {
        error_set(error, "name one job, or the files of one; 'nperf compare' takes several jobs");
        return NULL;
    }
    g_auto(Gathering) gathering = gathering_new(analyzer);
    const bool gathered = g_str_has_suffix(names[0], ".h5")
                              ? gather_files(&gathering, names, count, error)
                              : import_paths(names, gather_job, &gathering, error);
    return gathered ? summarize_last(&gathering, NULL, DETAIL_FULL, error) : NULL;
}

GPtrArray *analyzer_summarize_runs(Analyzer *analyzer, const char *folder, Detail detail,
                                   GError **damage)
{
    g_auto(Gathering) gathering = gathering_new(analyzer);
    if (gather_folder(&gathering, folder, damage) && gathering.problems->len > 0)
        error_set(damage, "%s", (char *)gathering.problems->pdata[0]);
    return summarize_runs(&gathering, NULL, detail);
}

Summary *analyzer_summarize_records(Analyzer *analyzer, GPtrArray *records, GError **error)
{
    g_auto(Gathering) gathering = gathering_new(analyzer);
    gather_job(records, &gathering, NULL);
    return summarize_last(&gathering, NULL, DETAIL_FULL, error);
}

GPtrArray *analyzer_list_jobs(const Analyzer *analyzer, bool all_users, GError **error)
{
    return locate_all(analyzer->store, all_users, error);
}
