/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/accounting.h"

#include "common/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SACCT_FORMAT                                                                               \
    "JobIDRaw,User,Account,Partition,State,Start,End,ElapsedRaw,CPUTimeRAW,TimelimitRaw"

/* The clocks of nodes differ a little from the controller's. Attempts of a requeued job follow each
 * other closely, but a last one can only be confused with a job that had its id months before, so
 * it is found in a file that was saved in another time zone too. */
static const double ATTEMPT_SLACK = 30, LAST_ATTEMPT_SLACK = 26 * 3600;

Accounting *accounting_new(void)
{
    Accounting *accounting = g_new0(Accounting, 1);
    accounting->charges = g_array_new(FALSE, FALSE, sizeof(Charge));
    return accounting;
}

void accounting_free(Accounting *accounting)
{
    if (accounting)
        g_array_unref(accounting->charges);
    g_free(accounting);
}

/* False unless there are one to ten digits. */
static bool read_digits(const char **text, guint64 *number)
{
    const char *first = *text;
    for (*number = 0; g_ascii_isdigit(**text) && *number <= G_MAXUINT32; ++*text)
        *number = *number * 10 + (**text - '0');
    return *text > first && *number < G_MAXUINT32;
}

guint64 charge_key(const char *id)
{
    guint64 job, member;
    if (!read_digits(&id, &job))
        return 0;
    if (*id == '\0')
        return job << 32;
    const bool has_member = *id == '_' || *id == '+';
    id++;
    return has_member && read_digits(&id, &member) && *id == '\0' ? job << 32 | (member + 1) : 0;
}

static int by_key(const void *a, const void *b)
{
    const guint64 x = ((const Charge *)a)->key, y = ((const Charge *)b)->key;
    return (x > y) - (x < y);
}

void accounting_sort(Accounting *accounting)
{
    const Charge *charges = (const Charge *)(void *)accounting->charges->data;
    guint sorted = 1;
    while (sorted < accounting->charges->len && charges[sorted - 1].key <= charges[sorted].key)
        sorted++;
    /* sacct mostly prints them in order. */
    if (sorted < accounting->charges->len)
        g_array_sort(accounting->charges, by_key);
}

static guint first_with_key(const GArray *charges, guint64 key)
{
    guint low = 0, high = charges->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (g_array_index(charges, Charge, middle).key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Seconds from the time to the charged run; 0 if either is not known. */
static double distance(const Charge *charge, double time)
{
    /* Slurm rounds both ends down. */
    return fmax(fmax(charge->start - time, time - (charge->start + charge->span + 1)), 0);
}

static bool is_users(const Charge *charge, const char *user)
{
    return !user || !charge->user || strcmp(g_quark_to_string(charge->user), user) == 0;
}

static Charge *find_nearest(GArray *charges, guint64 key, const Claim *claim)
{
    Charge *nearest = NULL;
    double least = claim->is_last ? LAST_ATTEMPT_SLACK : ATTEMPT_SLACK;
    for (guint i = first_with_key(charges, key);
         i < charges->len && g_array_index(charges, Charge, i).key == key; i++) {
        Charge *charge = &g_array_index(charges, Charge, i);
        if (!charge->claimed && distance(charge, claim->start) < least &&
            is_users(charge, claim->user)) {
            least = distance(charge, claim->start);
            nearest = charge;
        }
    }
    return nearest;
}

const Charge *accounting_claim(Accounting *accounting, const Claim *claim)
{
    Charge *charge = NULL;
    if (accounting->has_aliases && *claim->alias)
        charge = find_nearest(accounting->charges, charge_key(claim->alias), claim);
    if (!charge)
        charge = find_nearest(accounting->charges, charge_key(claim->id), claim);
    if (charge)
        charge->claimed = true;
    return charge;
}

static void add_time(GStrvBuilder *words, const char *option, double seconds)
{
    g_autoptr(GDateTime) time =
        isnan(seconds) ? NULL : g_date_time_new_from_unix_local((gint64)fmax(seconds, 0));
    if (time) {
        g_autofree char *text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
        g_strv_builder_add_many(words, option, text, NULL);
    }
}

static GStrv sacct_command(double since, double until, const char *user)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sacct", "--allocations", "--duplicates", "--parsable2",
                            "--format=" SACCT_FORMAT, user ? "--user" : "--allusers", user, NULL);
    add_time(words, "--starttime", since);
    add_time(words, "--endtime", until);
    return g_strv_builder_end(words);
}

static void set_alarm(void *timeout)
{
    alarm((unsigned)ceil(*(const double *)timeout));
}

/* The last line of its messages has the conclusion. */
static bool check_status(int status, char *messages, GError **error)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return fail(error, "sacct did not answer in time; --timeout allows more");
    const char *line_end = strrchr(g_strstrip(messages), '\n');
    return status == 0 || fail(error, "%s",
                               line_end    ? line_end + 1
                               : *messages ? messages
                                           : "sacct failed");
}

Accounting *accounting_query(double since, double until, const char *user, double timeout,
                             GError **error)
{
    g_auto(GStrv) command = sacct_command(since, until, user);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SLURM_TIME_FORMAT", "%s", TRUE);
    g_autofree char *text = NULL, *messages = NULL;
    int status;
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, set_alarm, &timeout, &text,
                      &messages, &status, error) ||
        !check_status(status, messages, error))
        return NULL;
    return accounting_parse(&(Input){.path = command[0], .text = text, .size = strlen(text)},
                            error);
}
