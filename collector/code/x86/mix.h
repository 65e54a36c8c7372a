/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Counts what a loop's instructions do. */
#pragma once

#include "collector/code/x86/instruction.h"

enum {
    VECTOR_REGISTERS = 32
};

/* chains[a][b] - 1 floating-point instructions lie between b at the head and a now; 0: no path. */
typedef struct {
    Mix mix;
    uint16_t chains[VECTOR_REGISTERS][VECTOR_REGISTERS];
} MixCounter;

void mix_begin(MixCounter *counter);
void mix_add(MixCounter *counter, const Instruction *instruction, bool skippable);
Mix mix_end(const MixCounter *counter);
