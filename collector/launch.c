/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/launch.h"

#include "common/control.h"
#include "common/error.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_TASKS = 32768
};

typedef struct {
    char word[CONTROL_MAX_PACKET + 1];
    char *arguments;
} Packet;

/* Ends the text after its first word and returns the rest. */
static char *split_word(char *text)
{
    char *blank = strchrnul(text, ' ');
    if (*blank)
        *blank++ = '\0';
    return blank;
}

static bool receive(Packet *packet)
{
    const ssize_t length =
        TEMP_FAILURE_RETRY(recv(CONTROL_FD, packet->word, CONTROL_MAX_PACKET, 0));
    if (length <= 0)
        return false;
    packet->word[length] = '\0';
    packet->arguments = split_word(packet->word);
    return true;
}

/* Takes a number off the front of the text. */
static bool take_number(char **text, guint64 min, guint64 max, guint64 *number, GError **error)
{
    const char *word = *text;
    *text = split_word(*text);
    return g_ascii_string_to_unsigned(word, 10, min, max, number, error);
}

static bool read_user(Identity *user, char *text, GError **error)
{
    /* To setresuid(), the greatest number means "no change". */
    const guint64 max_id = (uid_t)-1 - 1;
    guint64 uid, gid, number;
    if (!take_number(&text, 0, max_id, &uid, error) || !take_number(&text, 0, max_id, &gid, error))
        return false;
    user->uid = uid;
    user->gid = gid;
    while (*text) {
        if (!take_number(&text, 0, max_id, &number, error))
            return false;
        const gid_t group = number;
        g_array_append_val(user->groups, group);
    }
    return true;
}

static bool read_task(GArray *tasks, char *text, GError **error)
{
    guint64 index, pid;
    if (!take_number(&text, 0, MAX_TASKS - 1, &index, error) ||
        !take_number(&text, 1, G_MAXINT, &pid, error))
        return false;
    g_array_set_size(tasks, MAX(tasks->len, index + 1));
    g_array_index(tasks, pid_t, index) = (pid_t)pid;
    return true;
}

static bool read_options(Launch *launch, const char *text, GError **error)
{
    char message[512];
    if (options_parse(text, &launch->options, message, sizeof message) != 0)
        return fail(error, "%s", message);
    if (*text)
        record_set_fact(launch->record, FACT_STEP_OPTIONS, text);
    if (*launch->options.label)
        record_set_fact(launch->record, FACT_JOB_LABEL, launch->options.label);
    return true;
}

static void read_fact(Record *record, char *text)
{
    const char *value = split_word(text);
    record_set_fact(record, text, value);
}

static void read_variable(GHashTable *environment, char *text)
{
    const char *value = split_word(text);
    g_hash_table_insert(environment, g_strdup(text), g_strdup(value));
}

static bool apply(Launch *launch, const Packet *packet, GError **error)
{
    if (g_str_equal(packet->word, CONTROL_USER))
        return read_user(&launch->user, packet->arguments, error);
    if (g_str_equal(packet->word, CONTROL_TASK))
        return read_task(launch->tasks, packet->arguments, error);
    if (g_str_equal(packet->word, CONTROL_OPTIONS))
        return read_options(launch, packet->arguments, error);
    if (g_str_equal(packet->word, CONTROL_FACT))
        read_fact(launch->record, packet->arguments);
    else if (g_str_equal(packet->word, CONTROL_ENV))
        read_variable(launch->environment, packet->arguments);
    else
        return fail(error, "it is not expected before '%s'", CONTROL_START);
    return true;
}

static bool check_tasks(const GArray *tasks, GError **error)
{
    for (guint i = 0; i < MAX(tasks->len, 1); i++) {
        if (i == tasks->len || g_array_index(tasks, pid_t, i) == 0)
            return fail(error, "the launcher did not name task %u", i);
    }
    return true;
}

static Launch *launch_new(void)
{
    Launch *launch = g_new0(Launch, 1);
    launch->user = (Identity){getuid(), getgid(), g_array_new(FALSE, FALSE, sizeof(gid_t))};
    launch->tasks = g_array_new(FALSE, TRUE, sizeof(pid_t));
    launch->environment = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    launch->record = record_new();
    read_options(launch, "", NULL);
    return launch;
}

Launch *launch_receive(GError **error)
{
    g_autoptr(Launch) launch = launch_new();
    for (Packet packet; receive(&packet);) {
        if (g_str_equal(packet.word, CONTROL_START))
            return check_tasks(launch->tasks, error) ? g_steal_pointer(&launch) : NULL;
        if (!apply(launch, &packet, error)) {
            g_prefix_error(error, "bad packet '%.20s' from the launcher: ", packet.word);
            return NULL;
        }
    }
    error_set(error, "the launcher has gone before the step's start");
    return NULL;
}

void launch_free(Launch *launch)
{
    if (!launch)
        return;
    g_array_unref(launch->user.groups);
    g_array_unref(launch->tasks);
    g_hash_table_unref(launch->environment);
    record_free(launch->record);
    g_free(launch);
}

StepState launch_follow(Record *record)
{
    Packet packet;
    if (!receive(&packet))
        return STEP_ABANDONED;
    if (g_str_equal(packet.word, CONTROL_FACT))
        read_fact(record, packet.arguments);
    return g_str_equal(packet.word, CONTROL_STOP) ? STEP_ENDED : STEP_RUNS;
}

void launch_reply(const char *word, const char *argument)
{
    g_autofree char *packet = g_strjoin(" ", word, argument, NULL);
    send(CONTROL_FD, packet, strnlen(packet, CONTROL_MAX_PACKET), MSG_DONTWAIT | MSG_NOSIGNAL);
}
