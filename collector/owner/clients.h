/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The collectors that have subscribed. */
#pragma once

#include "collector/owner/rivals.h"

typedef struct {
    Subscription step;
    Suspect suspect;
    int connection;
    gint64 joined; /* monotonic */
    bool has_left;
} Client;

GPtrArray *clients_new(void);

/* Adds those that wait at the listener and run under our own user id. */
void clients_accept(GPtrArray *clients, int listener);

void clients_remove_gone(GPtrArray *clients);

/* Never waits: a collector that does not read loses the report. */
void client_send(const Client *client, const Report *report);

/* The shortest interval at which one of them now samples. */
double clients_interval(const GPtrArray *clients);
