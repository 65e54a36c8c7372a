/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/clients.h"

#include "collector/schedule.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* A collector sends its subscription straight after it has connected. */
enum {
    SUBSCRIPTION_DEADLINE_MS = 1000
};

/* One job's wish for many samples must not cost its neighbours much. */
static const double MIN_INTERVAL = 0.1;

static void client_free(void *data)
{
    Client *client = data;
    close(client->connection);
    g_free(client);
}

GPtrArray *clients_new(void)
{
    return g_ptr_array_new_with_free_func(client_free);
}

/* The credentials are those that the peer had when it connected. Nothing more is ever read. */
static bool subscribe(Client *client)
{
    struct ucred peer;
    Subscription *step = &client->step;
    if (getsockopt(client->connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) ||
        peer.uid != geteuid() ||
        poll(&(struct pollfd){client->connection, POLLIN, 0}, 1, SUBSCRIPTION_DEADLINE_MS) != 1 ||
        recv(client->connection, step, sizeof *step, MSG_TRUNC) != sizeof *step ||
        step->version != PROTOCOL_VERSION || step->metric_count != METRIC_COUNT)
        return false;
    step->job[sizeof step->job - 1] = '\0';
    client->suspect = rivals_suspect(step->uid, peer.pid);
    client->joined = g_get_monotonic_time();
    return cpus_any(step->cpus);
}

void clients_accept(GPtrArray *clients, int listener)
{
    for (int fd; (fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
        Client *client = g_new0(Client, 1);
        client->connection = fd;
        if (subscribe(client))
            g_ptr_array_add(clients, client);
        else
            client_free(client);
    }
}

void clients_remove_gone(GPtrArray *clients)
{
    for (guint i = clients->len; i-- > 0;)
        if (((const Client *)clients->pdata[i])->has_left)
            g_ptr_array_remove_index(clients, i);
}

void client_send(const Client *client, const Report *report)
{
    send(client->connection, report, report_size(report), MSG_NOSIGNAL);
}

double clients_interval(const GPtrArray *clients)
{
    double interval = INFINITY;
    for (guint i = 0; i < clients->len; i++) {
        const Client *client = clients->pdata[i];
        const double age = (double)(g_get_monotonic_time() - client->joined) / G_USEC_PER_SEC;
        interval = fmin(interval, schedule_interval(age, client->step.interval));
    }
    return fmax(interval, MIN_INTERVAL);
}
