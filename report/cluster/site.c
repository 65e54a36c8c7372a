/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/site.h"

#include "common/error.h"
#include "report/render/job.h"
#include "report/render/page.h"

#include <glib/gstdio.h>
#include <string.h>

#define JOBS_FOLDER "jobs"
#define PAGE_PATTERN "^job-[0-9]+-[[:alnum:]_+@-]+\\.[0-9]+\\.html$"

typedef struct {
    GPtrArray *runs;
    const char *directory;
    Analyzer *analyzer;
    char *head;
} Site;

static GVariant *render_job(const char *folder, size_t task, void *data)
{
    const Site *site = data;
    const Run *run = site->runs->pdata[task];
    g_autoptr(GPtrArray) summaries =
        analyzer_summarize_runs(site->analyzer, folder, DETAIL_FULL, NULL);
    if ((guint)run->row.number >= summaries->len)
        return g_variant_new_string("");
    Summary *summary = summaries->pdata[run->row.number];
    summary->user = run->names[BY_USER];
    g_autoptr(Document) page = render_page(summary);
    g_autoptr(GString) html = document_html(page);
    return g_variant_new_string(html->str);
}

/* Every page begins with the policy that keeps other scripts from running in it. */
static char *usual_head(void)
{
    Node *body;
    g_autoptr(Document) page = page_new("", NULL, &body);
    g_autoptr(GString) html = document_html(page);
    return g_strndup(html->str, strstr(html->str, "<title>") - html->str);
}

static bool take_page(size_t task, GVariant *reply, const char *failure G_GNUC_UNUSED, void *data,
                      GError **error)
{
    const Site *site = data;
    Run *run = site->runs->pdata[task];
    const char *html = reply ? g_variant_get_string(reply, NULL) : "";
    if (!g_str_has_prefix(html, site->head))
        return true;
    g_autofree char *name = g_strcanon(g_strndup(run->row.path, 200),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_+@-", '-');
    run->page = g_strdup_printf(JOBS_FOLDER "/job-%s.%d.html", name, run->row.number);
    g_autofree char *path = g_build_filename(site->directory, run->page, NULL);
    return g_file_set_contents_full(path, html, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static void remove_pages(const char *folder)
{
    g_autoptr(GRegex) ours = g_regex_new(PAGE_PATTERN, 0, 0, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_utf8_validate(name, -1, NULL) && g_regex_match(ours, name, 0, NULL))
            g_unlink(path);
    }
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(Run *const *)a)->row.path, (*(Run *const *)b)->row.path);
}

bool site_write_jobs(Overview *overview, const char *directory, const Workers *workers,
                     Analyzer *analyzer, GError **error)
{
    g_autofree char *jobs = g_build_filename(directory, JOBS_FOLDER, NULL);
    if (g_mkdir_with_parents(directory, 0700) < 0 || g_mkdir_with_parents(jobs, 0777) < 0)
        return fail_errno(error, "cannot make the folder %s", jobs);
    remove_pages(jobs);
    g_ptr_array_sort(overview->shown, by_path);
    g_autoptr(GArray) folders = folder_array_new();
    for (guint r = 0; r < overview->shown->len; r++) {
        const Run *run = overview->shown->pdata[r];
        const Folder folder = {.path = g_strdup(run->row.path), .owner = run->row.owner};
        g_array_append_val(folders, folder);
    }
    g_autofree char *head = usual_head();
    Site site = {overview->shown, directory, analyzer, head};
    const Chore chore = {"Writing the jobs' pages", "s", render_job, take_page, &site};
    analyzer_preload(analyzer);
    return workers_run(workers, &chore, folders, error);
}
