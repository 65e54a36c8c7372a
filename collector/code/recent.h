/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Statistics that forget, since a loop may go on to other data. Both kinds start as zeros. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    RECENT = 64
};

/* A share of votes. */
typedef struct {
    double yes, all;
} Poll;

/* The latest values, and how many there have ever been. */
typedef struct {
    double values[RECENT];
    size_t count;
} Recent;

/* Beyond the given number of votes, the old ones fade. */
void poll_add(Poll *poll, bool yes, double most);

/* NAN until there are enough votes. */
double poll_share(Poll poll);

void recent_add(Recent *recent, double value);
double recent_most(const Recent *recent); /* at least 0 */
double recent_mean(const Recent *recent);
