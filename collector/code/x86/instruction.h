/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One x86-64 instruction, through Zydis. */
#pragma once

#include "collector/code/loop.h"

#include <Zydis/Zydis.h>

typedef struct {
    uint64_t place, next;
    bool jumps;   /* to a known target, perhaps only under a condition */
    bool goes_on; /* the next instruction may follow it */
    uint64_t target;
    ZydisDecodedInstruction decoded;
    ZydisDecoderContext context;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Instruction;

/* Without the operands, which take most of the time. False outside the code or on other bytes. */
bool instruction_read(const Code *code, uint64_t place, Instruction *instruction);
bool instruction_read_operands(Instruction *instruction);

/* True if it is an operand in memory whose contents the instruction needs or changes. */
bool instruction_accesses(const Instruction *instruction, const ZydisDecodedOperand *operand);

/* "rep movs" or "rep stos": a loop in one instruction. */
bool instruction_repeats(const Instruction *instruction);

/* The mnemonic without the v of AVX. */
const char *instruction_name(const Instruction *instruction);

static inline bool operand_is_read(const ZydisDecodedOperand *operand)
{
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
}

static inline bool operand_is_written(const ZydisDecodedOperand *operand)
{
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

/* A register's number among the general or the vector registers, whatever its width; or -1. */
int general_register(ZydisRegister name);
int vector_register(ZydisRegister name);
