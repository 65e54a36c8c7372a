/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/run/collector.h"

#include "common/control.h"
#include "common/error.h"
#include "spank/trust.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    DEADLINE_SECONDS = 5
};

struct collector {
    int socket;
};

/* Out of the reach of the terminal's signals. */
static void leave_session(void *data G_GNUC_UNUSED)
{
    setsid();
}

static bool spawn(const Config *config, const char *store, int socket, GError **error)
{
    char program[PATH_MAX];
    Message problem;
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    if (trust_resolve_for_root(config->collect_command, self, program, &problem) < 0)
        return fail(error, "%s", problem.text);
    const char *const argv[] = {program,      "--store", store, config->path ? "--config" : NULL,
                                config->path, NULL};
    const char *const environment[] = {NULL};
    const int target = CONTROL_FD;
    return g_spawn_async_with_pipes_and_fds(
        NULL, argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
        leave_session, NULL, -1, -1, -1, &socket, &target, 1, NULL, NULL, NULL, NULL, error);
}

Collector *collector_start(const Config *config, const char *store, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(error, "cannot make a socket for the collector");
        return NULL;
    }
    g_autoptr(Collector) collector = g_new(Collector, 1);
    collector->socket = ends[0];
    const struct timeval deadline = {.tv_sec = DEADLINE_SECONDS};
    setsockopt(collector->socket, SOL_SOCKET, SO_RCVTIMEO, &deadline, sizeof deadline);
    const bool started = spawn(config, store, ends[1], error);
    close(ends[1]);
    return started ? g_steal_pointer(&collector) : NULL;
}

void collector_free(Collector *collector)
{
    if (collector)
        close(collector->socket);
    g_free(collector);
}

void collector_send(Collector *collector, const char *format, ...)
{
    char packet[CONTROL_MAX_PACKET];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(packet, sizeof packet, format, arguments);
    va_end(arguments);
    send(collector->socket, packet, strlen(packet), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void collector_send_fact(Collector *collector, const char *name, const char *value)
{
    if (value)
        collector_send(collector, CONTROL_FACT " %s %s", name, value);
}

void collector_send_count(Collector *collector, const char *name, double count)
{
    collector_send(collector, CONTROL_FACT " %s %.0f", name, count);
}

bool collector_ask(Collector *collector, const char *word, const char *expected, GError **error)
{
    collector_send(collector, "%s", word);
    char reply[CONTROL_MAX_PACKET + 1];
    ssize_t length;
    /* A collector that left packets unread gives ECONNRESET once, ahead of its last words. */
    do
        length = recv(collector->socket, reply, CONTROL_MAX_PACKET, 0);
    while (length < 0 && (errno == EINTR || errno == ECONNRESET));
    if (length < 0)
        return fail(error, "the collector did not answer within %d s", DEADLINE_SECONDS);
    reply[length] = '\0';
    if (g_str_has_prefix(reply, expected))
        return true;
    if (g_str_has_prefix(reply, CONTROL_FAILED " "))
        return fail(error, "%s", reply + strlen(CONTROL_FAILED " "));
    return fail(error, "the collector has ended early");
}
