/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf cluster: all jobs that one may read. */
#include "common/error.h"
#include "common/store.h"
#include "report/cluster/formats.h"
#include "report/cluster/site.h"
#include "report/cluster/times.h"
#include "report/cluster/update.h"
#include "report/commands/cluster_options.h"
#include "report/commands/cluster_progress.h"
#include "report/render/wording.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Invocation *invocation;
    const ClusterOptions *options;
    Analyzer *analyzer;
    char *fingerprint;
    Workers workers;
    Question question;
    char *why_no_accounting;
} Session;

static void session_clear(Session *session)
{
    analyzer_free(session->analyzer);
    accounting_free(session->question.accounting);
    g_free(session->fingerprint);
    g_free(session->why_no_accounting);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* Root, the store's owner and the store's group of readers report on the cluster. */
static void find_audience(Question *question)
{
    struct stat store = {.st_uid = geteuid()};
    stat(question->store, &store);
    const bool is_reader =
        store.st_mode & S_ISGID && (store.st_gid == getegid() || group_member(store.st_gid));
    question->store_owner = store.st_uid;
    if (geteuid() != 0 && geteuid() != store.st_uid && !is_reader)
        question->only_user = user_name(geteuid());
}

static GStrv array_command(const Session *session)
{
    const char *config = session->invocation->config->path;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *config_path = config ? g_canonicalize_filename(config, NULL) : NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program ? program : "nperf", "cluster", "--store",
                            session->workers.store, "--timeout",
                            plain_number(session->workers.timeout, 6).text, NULL);
    if (config)
        g_strv_builder_add_many(words, "--config", config_path, NULL);
    g_strv_builder_add(words, "--part");
    return g_strv_builder_end(words);
}

static bool update(const Session *session, Index *index, GError **error)
{
    g_auto(GStrv) command = array_command(session);
    const ArrayPlan plan = {session->options->array, (const char *const *)command,
                            session->fingerprint};
    return update_index(index, &session->workers, session->analyzer, plan.size ? &plan : NULL,
                        error);
}

static bool read_accounting_file(Session *session, GError **error)
{
    const char *path = session->options->sacct;
    progress_show("Reading the accounting", 0, 0);
    g_autoptr(Input) input = input_load(strcmp(path, "-") == 0 ? "/dev/stdin" : path, error);
    session->question.accounting = input ? accounting_parse(input, error) : NULL;
    session->question.accounting_source = path;
    return session->question.accounting != NULL;
}

/* Without --since, from the day of the first job that Slurm ran. */
static void ask_sacct(Session *session, Index *index)
{
    Question *question = &session->question;
    const double first = index_first_slurm_job(index);
    double since = question->filter.since;
    if (isnan(since) && first <= fmin(question->filter.until, (double)time(NULL)))
        since = time_midnight(first);
    question->accounting_source = "no job of the period was measured in Slurm";
    if (isnan(since))
        return;
    g_autoptr(GError) failure = NULL;
    progress_show("Asking sacct", 0, 0);
    question->accounting = accounting_query(since, question->filter.until, question->only_user,
                                            session->options->timeout, &failure);
    session->why_no_accounting = failure ? g_strdup(failure->message) : NULL;
    question->accounting_source = failure ? session->why_no_accounting : "sacct";
}

static bool find_accounting(Session *session, Index *index, GError **error)
{
    g_clear_pointer(&session->question.accounting, accounting_free);
    g_clear_pointer(&session->why_no_accounting, g_free);
    if (!session->options->sacct)
        ask_sacct(session, index);
    else if (strcmp(session->options->sacct, "none") == 0)
        session->question.accounting_source = "it was turned off";
    else
        return read_accounting_file(session, error);
    return true;
}

static void add_notes(Overview *overview, const Question *question, double cached_at)
{
    const Accounting *accounting = question->accounting;
    if (!isnan(cached_at))
        g_ptr_array_add(overview->notes, g_strdup_printf("The store was last searched at %s.",
                                                         local_time(cached_at).text));
    if (accounting && accounting->skipped_lines > 0)
        g_ptr_array_add(overview->notes,
                        g_strdup_printf("%s of %s could not be used, the first being line %u.",
                                        counted((double)accounting->skipped_lines, "line").text,
                                        question->accounting_source, accounting->first_skipped));
}

static Overview *consult(Session *session, Index *index, GError **error)
{
    const double cached_at = session->options->cached ? index_updated(index) : NAN;
    if (!(isnan(cached_at) ? update(session, index, error)
                           : update_access(index, session->workers.store, error)) ||
        !find_accounting(session, index, error))
        return NULL;
    Overview *overview = overview_new(index, &session->question, error);
    if (overview)
        add_notes(overview, &session->question, cached_at);
    return overview;
}

/* An array's tasks need the index's folder, but otherwise a report can do without it. */
static Index *open_index(const Session *session, GError **error)
{
    Index *index = index_open(session->workers.store, session->fingerprint, progress_show, error);
    if (index || session->options->array)
        return index;
    progress_clear();
    command_warn("%s; reading all jobs without an index", (*error)->message);
    g_clear_error(error);
    return index_open_temporary();
}

/* An index that turns out to be damaged is removed when it is closed, so a second try rebuilds it.
 */
static Overview *survey(Session *session, GError **error)
{
    for (bool is_retry = false;; is_retry = true) {
        g_autoptr(Index) index = open_index(session, error);
        Overview *overview = index ? consult(session, index, error) : NULL;
        if (overview || !index || is_retry || !index_is_damaged(index))
            return overview;
        g_clear_error(error);
    }
}

static GString *render(const Overview *overview, const Invocation *invocation, int by)
{
    if (invocation->format == FORMAT_TEXT)
        return cluster_text(overview, by, command_wants_colour(invocation));
    if (invocation->format == FORMAT_CSV) {
        g_autoptr(Table) table =
            chosen_table(overview, by == BY_NOTHING ? BY_USER : by, MAX_DATA_ROWS, false);
        return table_csv(table);
    }
    return command_render_document(invocation, invocation->format == FORMAT_HTML
                                                   ? cluster_page(overview, by)
                                                   : cluster_document(overview, by));
}

static void warn_of_gaps(const Overview *overview)
{
    for (guint p = 0; p < overview->problems->len; p++) {
        const Problem *problem = &g_array_index(overview->problems, Problem, p);
        command_warn("skipped in %s: %s", problem->path, problem->cause);
    }
    if (overview->problem_count > overview->problems->len)
        command_warn("and more in %s",
                     counted(overview->problem_count - overview->problems->len, "job").text);
    if (overview->total->sums.jobs == 0)
        command_warn("no job in %s matches, among those that you may read",
                     overview->question->store);
}

static bool report(Session *session, GError **error)
{
    Invocation target = *session->invocation;
    g_autofree char *page = NULL;
    g_autoptr(Overview) overview = survey(session, error);
    if (!overview)
        return false;
    if (session->options->to_directory) {
        if (!site_write_jobs(overview, target.output, &session->workers, session->analyzer, error))
            return false;
        target.output = page = g_build_filename(target.output, SITE_PAGE, NULL);
        target.format = FORMAT_HTML;
    }
    progress_clear();
    warn_of_gaps(overview);
    g_autoptr(GString) bytes = render(overview, &target, session->options->by);
    return command_write(&target, bytes, error);
}

static int run(const Invocation *invocation, GError **error)
{
    const ClusterOptions *options = cluster_options(invocation, error);
    if (!options)
        return EXIT_USAGE;
    g_autofree char *store = store_path(invocation->config);
    g_auto(Session) session = {
        .invocation = invocation,
        .options = options,
        .analyzer = analyzer_new(invocation->config, NULL, error),
        .workers = {store, options->timeout, progress_show},
        .question = {.store = store, .filter = options->filter, .listed_jobs = options->top},
    };
    if (!session.analyzer)
        return EXIT_FAILURE;
    session.fingerprint = analyzer_fingerprint(session.analyzer);
    find_audience(&session.question);
    const bool done = options->part
                          ? update_serve(options->part, &session.workers, session.analyzer, error)
                          : report(&session, error);
    progress_clear();
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command cluster_command = {
    .name = "cluster",
    .operands = "",
    .summary = "Say where the core-hours of all jobs went, and whom to help first",
    .examples = "  nperf cluster --since now-7days -o weekly/\n"
                "  nperf cluster --by account --format csv\n"
                "  nperf cluster --user alice | mail -s 'Your jobs' alice\n",
    .takes = TAKES_STORE | TAKES_OUTPUT | TAKES_FORMAT | TAKES_CSV,
    .options = cluster_option_entries,
    .run = run,
};
