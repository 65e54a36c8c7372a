/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What decoding says about a loop, and where in its course a snapshot finds it. Every Affine is in
 * terms of the variables as they are at the loop's head. */
#pragma once

#include "collector/code/affine.h"
#include "collector/code/event.h"
#include "collector/code/span.h"

enum {
    LOOP_MAX_BYTES = 16384,
    LOOP_MAX_TRACKS = 48,
    LOOP_MAX_PROBES = 64,
    CACHE_LINE = 64,
    SMALLEST_VECTOR = 16,
};

typedef enum {
    WIDTH_SCALAR,
    WIDTH_128,
    WIDTH_256,
    WIDTH_512,
    WIDTH_COUNT
} Width;

/* The instructions of one iteration. Those that a branch may skip count half. */
typedef struct {
    double instructions;
    double arithmetic[WIDTH_COUNT]; /* floating-point instructions */
    double flops[WIDTH_COUNT];
    double single_flops;
    double skippable_flops;
    double multiplies;    /* floating-point instructions, with or without an addition */
    double divide_cycles; /* a rough figure for recent processors */
    double loads, stores;
    int chain; /* the most floating-point instructions that each wait for the one before */
    bool pauses, calls;
} Mix;

/* A value that grows by the same step in each iteration: the address of a stream of neighbouring
 * accesses, or the loop's counter, which touches nothing. */
typedef struct {
    Affine value, step;
    uint64_t cached_lines; /* bits for the lines around it that go through the caches */
    uint64_t stored_lines;
    bool reswept; /* each iteration of the loop around this one starts it at the same place */
} Track;

/* An access that has no stride. Its registers make up its address while the instruction pointer
 * is after from and up to until, counted around the loop. */
typedef struct {
    Affine address;
    uint64_t from, until;
} Probe;

/* After the instruction at this place, the variable is its value at the head plus the difference.
 */
typedef struct {
    uint64_t place;
    int variable;
    Affine difference;
} Change;

typedef struct {
    Span body;
    Span parent;             /* of the loop around it; empty if there is none */
    bool is_nest;            /* it has loops inside, and only its mix is known */
    bool has_longer_sibling; /* in the parent, as a remainder has its unrolled loop */
    Mix mix;

    bool countable;   /* its work per iteration is known */
    bool spins;       /* it only waits for memory to change */
    bool gathers;     /* addresses come from loaded data */
    int chased_loads; /* their addresses come from the loads of the iteration before */
    int strided;      /* accesses that belong to a track */
    int wide;         /* those of them that move more than one number */
    bool has_counter; /* track 0 is a counter that reaches zero in the last iteration */
    bool counter_is_32_bits;
    GArray *tracks;  /* Track */
    GArray *probes;  /* Probe */
    GArray *changes; /* Change, in order, of the variables that tracks need */
    uint64_t needed; /* those variables */
    uint64_t narrow; /* stack words that hold 32-bit numbers */
} Loop;

/* Machine code, and the place of its first byte. */
typedef struct {
    const uint8_t *bytes;
    Span span;
} Code;

/* False in a build for another architecture, or without Zydis. */
extern const bool has_decoder;

/* Finds the innermost loop around the instruction at the place; its span is empty if there is
 * none. The answer is the same for all places in *alike, which begins with the given one. */
Span loop_locate(const Code *code, uint64_t place, Span *alike);

/* NULL if the body turns out to be no loop. The code may be anything at all. */
Loop *loop_decode(const Code *code, Span body);

Loop *loop_new(Span body);
void loop_free(Loop *loop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loop, loop_free)

typedef struct {
    bool known;       /* the tracks and what remains */
    double remaining; /* iterations after this one; NAN without a counter */
    uint64_t values[LOOP_MAX_TRACKS];
    int64_t steps[LOOP_MAX_TRACKS];
    uint64_t probe_variables; /* tell probes apart; 0 if no probe could be read */
    uint64_t probe;
} Position;

void loop_position(const Loop *loop, uint64_t place, const Snapshot *snapshot, Position *position);

static inline Track *loop_track(const Loop *loop, size_t track)
{
    return &g_array_index(loop->tracks, Track, track);
}

static inline double sum_of_widths(const double values[WIDTH_COUNT])
{
    return values[WIDTH_SCALAR] + values[WIDTH_128] + values[WIDTH_256] + values[WIDTH_512];
}
