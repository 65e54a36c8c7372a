/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All that the samples of the step's threads have shown of one loop: how fast it runs, and where
 * its data lives. */
#pragma once

#include "collector/code/loop.h"

/* What a thread has around it. Sizes are bytes. */
typedef struct {
    double interrupt;     /* as in TimerFacts */
    double private_cache; /* the largest that a core has to itself */
    double whole_cache;   /* all that a core can reach */
    double cache_share;   /* what is left of that for each busy thread */
    double cache_kept;    /* the share of either that no other guest of the host can take */
} Host;

/* A sample in the loop. */
typedef struct {
    int64_t time; /* nanoseconds */
    pid_t pid, tid;
    bool in_kernel;
    Position position;
    double run; /* the iterations that are known to have led here without going back */
} Visit;

typedef enum {
    HOME_UNKNOWN,
    HOME_NONE, /* the loop has no streams */
    HOME_CACHE,
    HOME_BORDER, /* the last cache may hold all of the data, or none */
    HOME_MEMORY,
} Home;

static inline bool home_is_sure(Home home)
{
    return home != HOME_UNKNOWN && home != HOME_BORDER;
}

typedef struct {
    int64_t since; /* the time from which on it holds; 0 if nothing is known of the past */
    Home home;
    bool scatters;     /* accesses without a stride land all over the memory */
    bool chases_far;   /* dependent loads leave the core's own caches */
    int far_strides;   /* streams whose strides no prefetcher follows, beyond those caches */
    double iterations; /* per second in the loop; 0 if unknown */
    double bandwidth;  /* likewise, in bytes to and from memory */
    double in_kernel;  /* the share of page faults in those seconds */
} Estimate;

typedef struct pace Pace;

/* Takes the loop over. A pace is counted by references. */
Pace *pace_new(Loop *loop);
Pace *pace_ref(Pace *pace);
void pace_unref(Pace *pace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pace, pace_unref)

const Loop *pace_loop(const Pace *pace);

/* previous: the thread's sample before this one if that was in the loop too, or NULL. It sets the
 * visit's run. */
void pace_visit(Pace *pace, const Visit *previous, Visit *visit, const Host *host);

/* Offers a sample of a thread that was last seen in this loop, and is now in another. True if it
 * counts as time of this loop, because the other only steps from row to row or finishes one. */
bool pace_absorb(Pace *pace, const Pace *other);

/* Tells whether a thread that was seen in the loop was still there, or absorbed, that much later.
 */
void pace_follow(Pace *pace, int64_t nanoseconds, bool stayed);

/* Digests the visits so far. Returns the bytes that one sweep of the loop is known to touch. */
double pace_update(Pace *pace, const Host *host);

/* The other loops that have run lately. */
typedef struct {
    double working_set; /* the sum of pace_update() over all of them */
    double nest_share;  /* this loop's part in the time of those with the same parent */
} Company;

Estimate pace_estimate(const Pace *pace, const Host *host, Company company);
