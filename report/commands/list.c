/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf list: recent jobs, a line each. */
#include "common/error.h"
#include "common/store.h"
#include "report/analysis/analyzer.h"
#include "report/cluster/scan.h"
#include "report/commands/cluster_progress.h"
#include "report/commands/command.h"
#include "report/render/wording.h"

#include <sys/stat.h>

static int limit = 20;
static gboolean all_users;

static const GOptionEntry options[] = {
    {"number", 'n', 0, G_OPTION_ARG_INT, &limit, "At most N jobs (20); 0 for no limit", "N"},
    {"all", 'a', 0, G_OPTION_ARG_NONE, &all_users, "Other users' jobs too, where readable", NULL},
    G_OPTION_ENTRY_NULL,
};

static Table *job_table_new(void)
{
    const TableColumn columns[] = {
        {"id", "Job", 0, 24},
        {"name", "Name", 0, 12},
        {"user", "User", all_users ? 0 : COLUMN_DATA, 12},
        {"start", "Start", 0, 0},
        {"elapsed", "Time", COLUMN_NUMERIC, 0},
        {"nodes", "Nodes", COLUMN_DATA, 0},
        {"cores", "Cores", COLUMN_NUMERIC, 0},
        {"core_hours", "Core-hours", COLUMN_DATA, 0},
        {"cpu_utilization", "Used", COLUMN_NUMERIC, 0},
        {"verdict", "Verdict", 0, 0},
        {"confidence", "Confidence", COLUMN_DATA, 0},
        {"state", "State", COLUMN_DATA, 0},
        {"label", "Label", COLUMN_OPTIONAL, 24},
    };
    return table_new(columns, G_N_ELEMENTS(columns));
}

static void add_job(Table *table, const Summary *summary)
{
    const Part *whole = summary->whole;
    table_add_text(table, job_title(summary));
    table_add_text(table, summary->name);
    table_add_text(table, summary->user);
    table_add_time(table, summary->start);
    const bool is_open = state_is_open(summary->state);
    g_autofree char *time = g_strconcat(is_open ? "> " : "", duration(whole->elapsed).text, NULL);
    table_add_number(table, whole->elapsed, time);
    table_add_quantity(table, whole->nodes > 0 ? whole->nodes : NAN, "1");
    table_add_quantity(table, whole->cores > 0 ? whole->cores : NAN, "1");
    table_add_quantity(table, summary->core_hours, "1");
    table_add_figure(table, whole, METRIC_CPU_UTILIZATION);
    table_add_pattern(table, part_verdict(whole)->pattern);
    table_add_text(table, confidence_name(part_verdict(whole)->confidence));
    table_add_text(table, summary->state);
    table_add_text(table, summary->label);
}

/* A job belongs to the owner of its folder, whatever its records say. */
static void correct_user(Summary *summary, const char *folder, const char *store)
{
    struct stat job, top;
    if (lstat(folder, &job) == 0 && stat(store, &top) == 0 &&
        !owner_is_trusted(job.st_uid, top.st_uid))
        summary->user = user_name(job.st_uid);
}

static Table *recent_jobs(Analyzer *analyzer, const GPtrArray *folders, const char *store)
{
    Table *table = job_table_new();
    const size_t wanted = limit == 0 ? folders->len : MIN((guint)limit, folders->len);
    for (guint i = 0; i < folders->len && table_rows(table) < wanted; i++) {
        const char *folder = folders->pdata[i];
        g_autoptr(GError) damage = NULL;
        g_autoptr(Summary) summary =
            analyzer_summarize_folder(analyzer, folder, DETAIL_VERDICT, &damage);
        if (summary) {
            correct_user(summary, folder, store);
            add_job(table, summary);
            progress_show("Reading", table_rows(table), wanted);
        } else {
            progress_clear();
            command_warn("skipping %s: %s", folder, damage->message);
        }
    }
    progress_clear();
    return table;
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count > 0) {
        error_set(error, "list takes no operand; for one job, use \"nperf report JOB\"");
        return EXIT_USAGE;
    }
    if (limit < 0) {
        error_set(error, "-n takes a number of jobs, or 0 for all, not %d", limit);
        return EXIT_USAGE;
    }
    g_autoptr(Analyzer) analyzer = analyzer_new(invocation->config, invocation->machine, error);
    if (!analyzer)
        return EXIT_FAILURE;
    g_autoptr(GPtrArray) folders = analyzer_list_jobs(analyzer, all_users, error);
    if (!folders)
        return EXIT_FAILURE;
    g_autofree char *store = store_path(invocation->config);
    if (folders->len == 0)
        command_warn("no jobs in %s yet; \"sbatch --nperf\" and \"nperf run\" record them", store);
    g_autoptr(Table) table = recent_jobs(analyzer, folders, store);
    const Text count = counted((double)table_rows(table), "job");
    g_autoptr(GString) bytes = command_render_table(
        invocation, table, (Listing){"Recent jobs", count.text, "list", "jobs", "job"});
    return command_write(invocation, bytes, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List recent jobs with their verdicts",
    .examples = "  nperf list -n 5\n"
                "  nperf list --all -n 0 -o jobs.csv\n",
    .takes = TAKES_STORE | TAKES_MACHINE | TAKES_OUTPUT | TAKES_FORMAT | TAKES_CSV,
    .options = options,
    .run = run,
};
