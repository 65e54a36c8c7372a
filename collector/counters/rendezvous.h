/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The private folder in which collectors and the node's nperf-counters meet. Whoever opens or
 * closes the socket there holds the folder's lock, so that there is never a second owner. */
#pragma once

#include "collector/counters/protocol.h"

/* Opens the folder, making it if need be. A user who cannot have it gets one in /tmp. Returns -1
 * unless it is ours and closed to others' writing. The caller frees *path. */
int rendezvous_open(const char *folder, char **path);

/* Returns a connection, or -1. If nobody was listening, *listener is a new socket with this
 * connection waiting in it, and the caller must start an owner for it; otherwise it is -1. */
int rendezvous_connect(int folder, int *listener);

/* Removes the socket, unless a connection waits in it. Returns whether it did. */
bool rendezvous_close(int folder, int listener);

/* An owner that finds no counters says so, and for a while no step starts another. What it said
 * before the given time, in seconds since 1970, is ignored. */
void rendezvous_set_verdict(int folder, Gap gap);
Gap rendezvous_verdict(int folder, time_t since);
