/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/commands/cluster_options.h"

#include "common/error.h"
#include "report/cluster/tables.h"
#include "report/cluster/times.h"
#include "report/commands/cluster_progress.h"
#include "report/patterns/classify.h"

#include <string.h>

enum {
    MAX_TOP = 100000,
    MAX_ARRAY = 1000, /* Slurm's default limit */
};

static ClusterOptions options = {.top = 100, .timeout = DEFAULT_TIMEOUT_SECONDS};

static struct {
    char *since, *until, *by;
    char **names[DIMENSION_COUNT];
} typed;

#define TEXT(name, letter, place, help, argument)                                                  \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME, place, help, argument                              \
    }
#define NAMES(name, letter, dimension, help)                                                       \
    {                                                                                              \
        name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed.names[dimension], help, "NAME,..."    \
    }

const GOptionEntry cluster_option_entries[] = {
    TEXT("since", 'S', &typed.since, "Jobs that ran after this: 2027-01-31, now-7days", "TIME"),
    TEXT("until", 'E', &typed.until, "Jobs that ran before this", "TIME"),
    NAMES("user", 'u', BY_USER, "Jobs of these users; for one, a digest to mail"),
    NAMES("account", 'A', BY_ACCOUNT, "Jobs of these accounts"),
    NAMES("partition", 'r', BY_PARTITION, "Jobs in these partitions"),
    NAMES("application", 0, BY_APPLICATION, "Jobs that ran these programs"),
    NAMES("machine", 0, BY_MACHINE, "Jobs on these node types"),
    NAMES("pattern", 0, BY_PATTERN, "Jobs with these verdicts"),
    NAMES("state", 0, BY_STATE, "Jobs that ended so, like timeout"),
    TEXT("by", 0, &typed.by,
         "user, account, partition, application, machine, pattern, state or job", "WHAT"),
    {"top", 0, 0, G_OPTION_ARG_INT, &options.top, "List the N jobs with most to gain (100)", "N"},
    TEXT("sacct", 0, &options.sacct, "Accounting saved by sacct -P, or none", "FILE"),
    {"cached", 0, 0, G_OPTION_ARG_NONE, &options.cached, "Do not look for new jobs", NULL},
    {"array", 0, 0, G_OPTION_ARG_INT, &options.array, "Index in a Slurm array of N tasks", "N"},
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.timeout,
     "For reading one job, and for sacct (60)", "SECONDS"},
    {"part", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options.part, NULL, NULL},
    G_OPTION_ENTRY_NULL,
};

static bool parse_times(Filter *filter, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    filter->since = filter->until = NAN;
    return (!typed.since || time_parse(typed.since, now, &filter->since, error)) &&
           (!typed.until || time_parse(typed.until, now, &filter->until, error)) &&
           (!(filter->until < filter->since) || fail(error, "--until is before --since"));
}

/* Records hold valid UTF-8 only, and sacct takes a user's number too. */
static char *usual_spelling(Dimension dimension, const char *name)
{
    guint64 uid;
    if (dimension == BY_USER && g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT32, &uid, NULL))
        return g_strdup(user_name((uid_t)uid));
    return dimension == BY_PATTERN ? g_ascii_strdown(name, -1) : g_utf8_make_valid(name, -1);
}

static bool parse_names(Filter *filter, Dimension dimension, GError **error)
{
    g_autofree char *list = g_strjoinv(",", typed.names[dimension]);
    char **names = filter->names[dimension] = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *as_typed = g_strstrip(*name);
        *name = usual_spelling(dimension, as_typed);
        if (dimension == BY_PATTERN && !pattern_find(*name))
            return fail(error, "there is no pattern '%s'; --by pattern lists those that occur",
                        *name);
    }
    return *names || fail(error, "--%s needs a name", dimension_name(dimension));
}

static bool parse_by(GError **error)
{
    for (options.by = 0; options.by < BY_NOTHING; options.by++) {
        if (typed.by && g_ascii_strcasecmp(typed.by, by_name(options.by)) == 0)
            return true;
    }
    return !typed.by || fail(error,
                             "--by takes user, account, partition, application, machine, pattern, "
                             "state or job, not '%s'",
                             typed.by);
}

/* A new name without an ending is a directory, unless another format than HTML is asked for. */
static bool names_directory(const Invocation *invocation)
{
    const char *path = invocation->output;
    if (!path || g_file_test(path, G_FILE_TEST_EXISTS))
        return path && g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *name = g_path_get_basename(path);
    return g_str_has_suffix(path, "/") ||
           (!strchr(name, '.') && (!invocation->format_given || invocation->format == FORMAT_HTML));
}

static bool check_ranges(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count > 0)
        return fail(error, "cluster takes no operand; for one job, use \"nperf report JOB\"");
    if (options.top < 0 || options.top > MAX_TOP)
        return fail(error, "--top takes a number from 0 to %d", MAX_TOP);
    if (options.array < 0 || options.array > MAX_ARRAY)
        return fail(error, "--array takes a number from 1 to %d", MAX_ARRAY);
    if (!(options.timeout > 0 && options.timeout <= G_MAXINT))
        return fail(error, "--timeout takes a positive number of seconds");
    if (options.to_directory && invocation->format_given && invocation->format != FORMAT_HTML)
        return fail(error, "%s is a folder, which can only take HTML", invocation->output);
    return true;
}

const ClusterOptions *cluster_options(const Invocation *invocation, GError **error)
{
    options.to_directory = names_directory(invocation);
    for (Dimension d = 0; d < DIMENSION_COUNT; d++) {
        if (typed.names[d] && !parse_names(&options.filter, d, error))
            return NULL;
    }
    return check_ranges(invocation, error) && parse_times(&options.filter, error) && parse_by(error)
               ? &options
               : NULL;
}
