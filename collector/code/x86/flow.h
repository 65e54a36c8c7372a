/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Follows the integers through one iteration of a loop, symbolically. */
#pragma once

#include "collector/code/x86/instruction.h"

/* Among variables, it stands for the contents of the vector registers. */
#define FLOW_DATA variable_bit(VARIABLE_COUNT)

/* Among variables, it stands for memory that no variable covers. */
#define FLOW_MEMORY variable_bit(VARIABLE_COUNT + 1)

typedef struct {
    Affine affine;
    uint64_t sources;     /* the variables at the head that it depends on */
    uint64_t loaded_from; /* those on which it depends through the address of a load */
} Value;

typedef struct {
    uint64_t place;
    Value address;
    Affine registers; /* the address, by the registers as they are at the place */
    int size;         /* bytes */
    bool wide;        /* a vector's, or a string instruction's */
    bool stores;
    bool bypasses_caches;
    bool skippable;
} Access;

typedef struct {
    Value values[VARIABLE_COUNT];
    GArray *accesses; /* Access; without those to the stack, constants and thread-local data */
    GArray *changes;  /* Change: every one */
    uint64_t narrow;  /* as in Loop */
    Affine compared;  /* what the flags now compare with zero */
    bool compared_is_32_bits;
    GArray *exits; /* Exit: the conditions under which the loop ends */
} Flow;

typedef struct {
    Affine compared;
    bool is_32_bits;
} Exit;

Flow *flow_new(void);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

void flow_add(Flow *flow, const Instruction *instruction, bool skippable);

/* Notes that the flags now decide whether the loop goes on. */
void flow_add_exit(Flow *flow);

/* After the last instruction: the variables that an iteration may change, with FLOW_DATA. */
uint64_t flow_varying(const Flow *flow);
