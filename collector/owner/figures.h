/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the counts of a slice to what one step may be told of them. */
#pragma once

#include "collector/owner/slice.h"

enum {
    MAX_DOMAINS = 16
};

/* A part of a socket that has memory channels of its own, or else the socket. */
typedef struct {
    Scope scope;
    int index;
    cpu_set_t cpus;
} Domain;

typedef struct {
    cpu_set_t cpus;
    int domain_count;
    Domain domains[MAX_DOMAINS];
    const Slice *slice; /* the latest */
} Socket;

/* Where a metric is counted. */
typedef enum {
    REACH_NONE,
    REACH_CORE,
    REACH_SOCKET
} Reach;

typedef struct {
    const EventSet *set;
    Reach reach[METRIC_COUNT];
    int socket_count;
    Socket *sockets;
} Node;

Node *node_new(const EventSet *set, const Layout *layout);
void node_free(Node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* Whether the step's job has one of the socket's domains to itself. */
bool socket_is_of_use(const Socket *socket, const Subscription *step);

/* steps has the Subscriptions of all that ran during the slice, this step's included. */
void figures_report(const Node *node, const GPtrArray *steps, const Subscription *step,
                    Report *report);
