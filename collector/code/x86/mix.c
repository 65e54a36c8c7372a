/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/x86/mix.h"

#include <string.h>

typedef struct {
    const char *prefix;
    int flops; /* per element */
    bool multiplies;
    int divide_cycles; /* for up to 128 bits of double precision */
} Operation;

/* Each is followed by ss, sd, ps or pd, except in the x87 unit. */
static const Operation vector_operations[] = {
    {"add", 1, false, 0},  {"sub", 1, false, 0}, {"hadd", 1, false, 0},  {"hsub", 1, false, 0},
    {"mul", 1, true, 0},   {"fm", 2, true, 0},   {"fnm", 2, true, 0},    {"div", 1, false, 4},
    {"sqrt", 1, false, 7}, {"rcp", 1, false, 0}, {"rsqrt", 1, false, 0}, {0},
};
static const Operation x87_operations[] = {
    {"fadd", 1, false, 0}, {"fsub", 1, false, 0},   {"fmul", 1, true, 0},
    {"fdiv", 1, false, 6}, {"fsqrt", 1, false, 10}, {0},
};

enum {
    INTEGER_DIVIDE_CYCLES = 8
};

static const Operation *find_operation(const Operation *table, const char *name)
{
    while (table->prefix && !g_str_has_prefix(name, table->prefix))
        table++;
    return table->prefix ? table : NULL;
}

/* True if it is floating-point arithmetic. */
static bool add_arithmetic(Mix *mix, const Instruction *instruction, double weight)
{
    const char *name = instruction_name(instruction);
    const char *suffix = name + MAX(strlen(name), 2) - 2;
    const bool x87 = instruction->decoded.meta.category == ZYDIS_CATEGORY_X87_ALU;
    if (!x87 && !(strchr("sp", suffix[0]) && strchr("sd", suffix[1])))
        return false;
    const Operation *operation = find_operation(x87 ? x87_operations : vector_operations, name);
    if (!operation)
        return false;

    const bool packed = !x87 && suffix[0] == 'p', single = !x87 && suffix[1] == 's';
    const int bits = MAX(instruction->decoded.avx.vector_length, 128);
    const Width width = !packed ? WIDTH_SCALAR : WIDTH_128 + bits / 256;
    const int elements = packed ? bits / (single ? 32 : 64) : 1;
    const double flops = weight * operation->flops * elements;
    mix->arithmetic[width] += weight;
    mix->flops[width] += flops;
    mix->single_flops += single ? flops : 0;
    mix->skippable_flops += weight < 1 ? flops : 0;
    mix->multiplies += weight * operation->multiplies;
    mix->divide_cycles += weight * operation->divide_cycles * (packed ? bits / 128 : 1);
    return true;
}

static int vector_operand(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? vector_register(operand->reg.value) : -1;
}

static void extend_chains(MixCounter *counter, const Instruction *instruction, bool arithmetic)
{
    const int count = instruction->decoded.operand_count;
    const int target = count > 0 ? vector_operand(instruction->operands) : -1;
    if (target < 0 || !operand_is_written(instruction->operands))
        return;
    uint16_t chains[VECTOR_REGISTERS] = {0};
    const bool clears = strstr(instruction_name(instruction), "xor");
    for (int i = 0; i < count && !clears; i++) {
        const int source = vector_operand(&instruction->operands[i]);
        if (source < 0 || !operand_is_read(&instruction->operands[i]))
            continue;
        for (int head = 0; head < VECTOR_REGISTERS; head++) {
            if (counter->chains[source][head] > 0)
                chains[head] = MAX(chains[head], counter->chains[source][head] + arithmetic);
        }
    }
    memcpy(counter->chains[target], chains, sizeof chains);
}

void mix_begin(MixCounter *counter)
{
    memset(counter, 0, sizeof *counter);
    for (int i = 0; i < VECTOR_REGISTERS; i++)
        counter->chains[i][i] = 1;
}

void mix_add(MixCounter *counter, const Instruction *instruction, bool skippable)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    const double weight = skippable ? 0.5 : 1;
    Mix *mix = &counter->mix;
    mix->instructions += weight;
    mix->pauses |= decoded->mnemonic == ZYDIS_MNEMONIC_PAUSE ||
                   decoded->meta.category == ZYDIS_CATEGORY_WAITPKG;
    mix->calls |= decoded->meta.category == ZYDIS_CATEGORY_CALL ||
                  decoded->meta.category == ZYDIS_CATEGORY_SYSCALL;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_DIV || decoded->mnemonic == ZYDIS_MNEMONIC_IDIV)
        mix->divide_cycles += weight * INTEGER_DIVIDE_CYCLES;
    for (int i = 0; i < decoded->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (instruction_accesses(instruction, operand)) {
            mix->loads += weight * operand_is_read(operand);
            mix->stores += weight * operand_is_written(operand);
        }
    }
    extend_chains(counter, instruction, add_arithmetic(mix, instruction, weight));
}

Mix mix_end(const MixCounter *counter)
{
    Mix mix = counter->mix;
    for (int i = 0; i < VECTOR_REGISTERS; i++)
        mix.chain = MAX(mix.chain, counter->chains[i][i] - 1);
    return mix;
}
