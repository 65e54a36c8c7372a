/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sums of multiples of a Snapshot's variables. All arithmetic wraps around, as the CPU's does. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    AFFINE_MAX_TERMS = 4
};

/* The zero value is the unknown sum. Whatever is made from an unknown sum, or would have too many
 * terms, is unknown. */
typedef struct {
    bool known;
    int count;
    uint64_t constant;
    struct {
        int variable;
        uint64_t factor;
    } terms[AFFINE_MAX_TERMS];
} Affine;

Affine affine_constant(uint64_t constant);
Affine affine_variable(int variable);

/* sum + factor * addend */
Affine affine_add(Affine sum, int64_t factor, Affine addend);

bool affine_is_constant(Affine affine);

/* A bit for each variable that occurs in it. */
uint64_t affine_variables(Affine affine);

uint64_t affine_evaluate(const Affine *affine, const uint64_t *variables);

static inline uint64_t variable_bit(int variable)
{
    return UINT64_C(1) << variable;
}
