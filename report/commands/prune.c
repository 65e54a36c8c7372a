/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf prune: replaces old jobs' records by their summaries. */
#include "report/cluster/prune.h"
#include "common/error.h"
#include "common/store.h"
#include "report/cluster/times.h"
#include "report/commands/cluster_progress.h"
#include "report/commands/command.h"
#include "report/render/wording.h"

static char *age;
static gboolean act;
static double timeout = DEFAULT_TIMEOUT_SECONDS;

static const GOptionEntry options[] = {
    {"older-than", 0, 0, G_OPTION_ARG_FILENAME, &age, "Jobs that ended this long ago, like 90d",
     "AGE"},
    {"delete", 0, 0, G_OPTION_ARG_NONE, &act, "Do it; otherwise it only shows what it would", NULL},
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout, "For reading one job (60)", "SECONDS"},
    G_OPTION_ENTRY_NULL,
};

/* Returns how many jobs were left for a problem. */
static guint describe(const GArray *jobs, const char *store, Terminal *out)
{
    const TableColumn columns[] = {
        {"folder", "Folder", 0, 0},
        {"end", "Ended", 0, 0},
        {"records", "Records", COLUMN_NUMERIC, 0},
        {"bytes", "Size", COLUMN_NUMERIC, 0},
    };
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    double bytes = 0;
    for (guint j = 0; j < jobs->len; j++) {
        const Pruned *job = &g_array_index(jobs, Pruned, j);
        if (job->problem) {
            command_warn("leaving %s/%s: %s", store, job->path, job->problem);
            continue;
        }
        table_add_text(table, job->path);
        table_add_time(table, job->end);
        table_add_quantity(table, job->records, "1");
        table_add_quantity(table, job->bytes, "B");
        bytes += job->bytes;
    }
    const Text count = counted((double)table_rows(table), "job"), size = quantity(bytes, "B");
    if (table_rows(table) == 0) {
        terminal_wrap(out, TONE_PLAIN, "", "There is nothing to prune in %s.", store);
    } else {
        table_write_text(table, out, "");
        terminal_wrap(out, TONE_STRONG, "",
                      act ? "Removed the records of %s (%s), and kept the summaries."
                          : "This would remove the records of %s (%s), and keep the summaries. "
                            "Nothing was changed; add --delete to do it.",
                      count.text, size.text);
    }
    return jobs->len - table_rows(table);
}

static bool check_usage(const Invocation *invocation, double *seconds, GError **error)
{
    if (invocation->operand_count > 0 || !age)
        return fail(error, "prune takes an age and no operand, as in --older-than 90d");
    return (timeout > 0 || fail(error, "--timeout takes a positive number of seconds")) &&
           age_parse(age, seconds, error);
}

static int run(const Invocation *invocation, GError **error)
{
    double seconds;
    if (!check_usage(invocation, &seconds, error))
        return EXIT_USAGE;
    g_autoptr(Analyzer) analyzer = analyzer_new(invocation->config, NULL, error);
    if (!analyzer)
        return EXIT_FAILURE;
    g_autofree char *store = store_path(invocation->config);
    const Workers workers = {store, timeout, progress_show};
    const double before = (double)g_get_real_time() / G_USEC_PER_SEC - seconds;
    g_autoptr(GArray) jobs = prune_store(&workers, analyzer, before, act, error);
    progress_clear();
    if (!jobs)
        return EXIT_FAILURE;
    g_autoptr(GString) text = g_string_new(NULL);
    const guint left = describe(jobs, store, &(Terminal){text, command_wants_colour(invocation)});
    return command_write(invocation, text, error) && left == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command prune_command = {
    .name = "prune",
    .operands = "",
    .summary = "Drop old jobs' time series and keep their summaries",
    .examples = "  nperf prune --older-than 90d\n"
                "  nperf prune --older-than 1year --delete\n",
    .takes = TAKES_STORE,
    .options = options,
    .run = run,
};
