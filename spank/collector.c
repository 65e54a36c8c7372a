/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/collector.h"

#include "spank/cgroup.h"
#include "spank/trust.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    START_TIMEOUT_MS = 2000,
    STOP_TIMEOUT_MS = 3000,
    SEND_TIMEOUT_MS = 1000,
};

static void give_up(Collector *collector, const char *reason)
{
    if (!collector->failed)
        message_fail(&collector->failure, "%s", reason);
    collector->failed = true;
}

static int resolve_files(const Settings *settings, char command[PATH_MAX], char config[PATH_MAX],
                         Message *message)
{
    if (access(settings->collect_command, X_OK) < 0)
        return message_fail(message, "cannot run %s: %m", settings->collect_command);
    if (trust_resolve_for_root(settings->collect_command, settings->plugin, command, message) < 0)
        return -1;
    if (!settings->config[0] && access(settings->default_config, F_OK) < 0)
        return 0;
    /* It names programs that root runs. */
    return trust_resolve_for_root(settings->config[0] ? settings->config : settings->default_config,
                                  settings->plugin, config, message);
}

static int spawn(Collector *collector, const Settings *settings)
{
    char command[PATH_MAX];
    char config[PATH_MAX] = "";
    char procs[PATH_MAX];
    int ends[2];
    if (resolve_files(settings, command, config, &collector->failure) < 0)
        return -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return message_fail(&collector->failure, "cannot make a socket: %m");
    const Launch launch = {
        /* Even if it is empty: left to itself, the collector would find an unchecked file. */
        .arguments = (const char *[]){command, "--config", config, NULL},
        .environment = (const char *[]){"PATH=/usr/bin:/bin", NULL},
        .descriptor = ends[1],
        .inherit_as = CONTROL_FD,
        .cgroup_procs = cgroup_make_refuge(procs) ? procs : NULL,
        /* proctrack/linuxproc takes every descendant of slurmstepd for a part of the step. */
        .detached = true,
    };
    collector->socket = ends[0];
    const int result = child_start(&launch, &collector->child, &collector->failure);
    close(ends[1]);
    return result;
}

static void send_user(Collector *collector, const Identity *user)
{
    char groups[CONTROL_MAX_PACKET - 64] = "";
    size_t length = 0;
    /* Groups beyond the packet's size are dropped whole, which can only lessen its rights. */
    for (int i = 0; i < user->group_count && length + sizeof " 4294967295" < sizeof groups; i++)
        length += snprintf(groups + length, sizeof groups - length, " %u", user->groups[i]);
    collector_send(collector, CONTROL_USER " %u %u%s", user->uid, user->gid, groups);
}

void collector_launch(Collector *collector, const Settings *settings, const Identity *user)
{
    *collector = (Collector){.socket = -1, .child.pidfd = -1};
    collector->failed = spawn(collector, settings) < 0;
    if (user)
        send_user(collector, user);
}

/* The argument of a packet that begins with the word, or NULL. */
static const char *argument_of(const char *packet, const char *word)
{
    const size_t length = strlen(word);
    if (strncmp(packet, word, length) != 0)
        return NULL;
    return packet[length] == ' ' ? packet + length + 1 : packet[length] ? NULL : "";
}

static void take_packet(Collector *collector, const char *packet)
{
    const char *argument;
    if (argument_of(packet, CONTROL_READY)) {
        collector->has_record = true;
    } else if ((argument = argument_of(packet, CONTROL_DONE))) {
        collector->has_record = true;
        snprintf(collector->store, sizeof collector->store, "%s", argument);
    } else if ((argument = argument_of(packet, CONTROL_FAILED))) {
        collector->has_record = false;
        give_up(collector, argument);
    }
}

/* Reads packets until the word comes or the collector fails. False if the deadline passes first. */
static bool await(Collector *collector, const char *word, int timeout_ms)
{
    char packet[PATH_MAX];
    const Deadline deadline = deadline_after(timeout_ms);
    while (!collector->failed) {
        if (!deadline_wait(deadline, collector->socket, POLLIN))
            return false;
        const ssize_t length = recv(collector->socket, packet, sizeof packet - 1, MSG_DONTWAIT);
        /* A reset only says that our packets went unread. Its own may still follow. */
        if (length < 0 && (errno == ECONNRESET || errno == EAGAIN))
            continue;
        if (length <= 0) {
            give_up(collector, "the collector ended early");
            break;
        }
        packet[length] = '\0';
        take_packet(collector, packet);
        if (argument_of(packet, word))
            break;
    }
    return true;
}

void collector_send(Collector *collector, const char *format, ...)
{
    char packet[CONTROL_MAX_PACKET];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(packet, sizeof packet, format, arguments);
    va_end(arguments);
    blank_controls(packet);

    const Deadline deadline = deadline_after(SEND_TIMEOUT_MS);
    while (!collector->failed &&
           send(collector->socket, packet, strlen(packet), MSG_DONTWAIT | MSG_NOSIGNAL) < 0) {
        if (errno != EAGAIN) {
            /* It has gone, and may have said why. */
            await(collector, CONTROL_FAILED, SEND_TIMEOUT_MS);
            give_up(collector, "the collector cannot be reached");
        } else if (!deadline_wait(deadline, collector->socket, POLLOUT)) {
            give_up(collector, "the collector does not answer");
        }
    }
}

void collector_start(Collector *collector)
{
    collector_send(collector, CONTROL_START);
    await(collector, CONTROL_READY, START_TIMEOUT_MS);
}

void collector_stop(Collector *collector)
{
    collector_send(collector, CONTROL_STOP);
    if (!await(collector, CONTROL_DONE, STOP_TIMEOUT_MS))
        give_up(collector, "the collector did not finish in time");
}

void collector_close(Collector *collector)
{
    child_end(&collector->child);
    if (collector->socket >= 0)
        close(collector->socket);
    collector->socket = -1;
}
