/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/x86/flow.h"

#include <string.h>

enum {
    RCX = 1,
    RSP = 4,
    RSI = 6,
    RDI = 7,
    WORD = sizeof(uint64_t),
};

Flow *flow_new(void)
{
    Flow *flow = g_new0(Flow, 1);
    for (int i = 0; i < VARIABLE_COUNT; i++)
        flow->values[i] = (Value){affine_variable(i), variable_bit(i), 0};
    flow->accesses = g_array_new(FALSE, FALSE, sizeof(Access));
    flow->changes = g_array_new(FALSE, FALSE, sizeof(Change));
    flow->exits = g_array_new(FALSE, FALSE, sizeof(Exit));
    return flow;
}

void flow_free(Flow *flow)
{
    g_array_unref(flow->accesses);
    g_array_unref(flow->changes);
    g_array_unref(flow->exits);
    g_free(flow);
}

static Value constant(uint64_t number)
{
    return (Value){.affine = affine_constant(number)};
}

static Value add(Value sum, int64_t factor, Value addend)
{
    return (Value){affine_add(sum.affine, factor, addend.affine), sum.sources | addend.sources,
                   sum.loaded_from | addend.loaded_from};
}

/* Some function of both. */
static Value blend(Value a, Value b)
{
    return (Value){.sources = a.sources | b.sources, .loaded_from = a.loaded_from | b.loaded_from};
}

static bool is_unchanged(const Flow *flow, int variable)
{
    const Affine change = affine_add(flow->values[variable].affine, -1, affine_variable(variable));
    return affine_is_constant(change) && change.constant == 0;
}

static Value read_register(const Flow *flow, ZydisRegister name)
{
    if (general_register(name) >= 0)
        return flow->values[general_register(name)];
    if (vector_register(name) >= 0)
        return (Value){.sources = FLOW_DATA, .loaded_from = FLOW_DATA};
    return name == ZYDIS_REGISTER_NONE ? constant(0) : (Value){0};
}

static Value read_address(const Flow *flow, const ZydisDecodedOperandMem *memory)
{
    const Value base = add(constant(memory->disp.value), 1, read_register(flow, memory->base));
    return add(base, memory->scale, read_register(flow, memory->index));
}

static bool is_on_stack(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RSP &&
           operand->mem.index == ZYDIS_REGISTER_NONE;
}

/* The variable that an operand is, in whole or in its lower part; or -1. */
static int variable_of(const Flow *flow, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return general_register(operand->reg.value);
    if (!is_on_stack(operand) || !is_unchanged(flow, RSP))
        return -1;
    const uint64_t offset = operand->mem.disp.value;
    return offset % WORD == 0 && offset / WORD < STACK_WORDS ? REGISTER_COUNT + (int)(offset / WORD)
                                                             : -1;
}

/* Integers of 32 bits are taken not to overflow, as compilers do for loop counters. */
static bool is_integer_sized(const ZydisDecodedOperand *operand)
{
    return operand->size == 32 || operand->size == 64;
}

static Value read_operand(Flow *flow, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return constant(operand->imm.value.u);
    const int variable = variable_of(flow, operand);
    if (variable >= REGISTER_COUNT && operand->size == 32)
        flow->narrow |= variable_bit(variable);
    if (variable >= 0) {
        const Value value = flow->values[variable];
        return is_integer_sized(operand) ? value : blend(value, value);
    }
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return read_register(flow, operand->reg.value);
    const Value address = read_address(flow, &operand->mem);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return address;
    return (Value){.sources = address.sources | FLOW_MEMORY, .loaded_from = address.sources};
}

/* Some function of all that the instruction reads. */
static Value read_inputs(Flow *flow, const Instruction *instruction)
{
    Value inputs = {0};
    for (int i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand_is_read(operand) || operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
            inputs = blend(inputs, read_operand(flow, operand));
    }
    return inputs;
}

static bool has_equal_registers(const ZydisDecodedOperand *operands)
{
    return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operands[0].reg.value == operands[1].reg.value;
}

static Value compute(Flow *flow, const Instruction *instruction)
{
    const ZydisDecodedOperand *operands = instruction->operands;
    const int count = instruction->decoded.operand_count;
    const Value a = count > 0 ? read_operand(flow, &operands[0]) : (Value){0};
    const Value b = count > 1 ? read_operand(flow, &operands[1]) : (Value){0};
    switch (instruction->decoded.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_LEA:
        return b;
    case ZYDIS_MNEMONIC_ADD:
        return add(a, 1, b);
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
        return add(a, -1, b);
    case ZYDIS_MNEMONIC_INC:
        return add(a, 1, constant(1));
    case ZYDIS_MNEMONIC_DEC:
        return add(a, -1, constant(1));
    case ZYDIS_MNEMONIC_NEG:
        return add(constant(0), -1, a);
    case ZYDIS_MNEMONIC_SHL:
        if (affine_is_constant(b.affine) && b.affine.constant < 32)
            return add(constant(0), INT64_C(1) << b.affine.constant, a);
        break;
    case ZYDIS_MNEMONIC_IMUL:
        if (instruction->decoded.operand_count_visible == 3)
            return add(constant(0), operands[2].imm.value.s, b);
        break;
    case ZYDIS_MNEMONIC_XOR:
        if (has_equal_registers(operands))
            return constant(0);
        break;
    case ZYDIS_MNEMONIC_TEST:
        if (has_equal_registers(operands))
            return a;
        break;
    case ZYDIS_MNEMONIC_OR:
        /* Clang's way to add a small offset to a multiple of the unrolling factor. */
        if (affine_is_constant(b.affine) && b.affine.constant < 256)
            return add(a, 1, b);
        break;
    default:
        break;
    }
    return read_inputs(flow, instruction);
}

static void assign(Flow *flow, uint64_t place, int variable, Value value)
{
    flow->values[variable] = value;
    const Change change = {place, variable,
                           affine_add(value.affine, -1, affine_variable(variable))};
    g_array_append_val(flow->changes, change);
}

/* A store that is not exactly one variable spoils those that it overlaps. */
static void spoil_stack(Flow *flow, uint64_t place, const ZydisDecodedOperand *operand, Value value)
{
    const int64_t start = operand->mem.disp.value, end = start + operand->size / 8;
    for (int64_t word = MAX(start, 0) / WORD; word * WORD < end && word < STACK_WORDS; word++)
        assign(flow, place, REGISTER_COUNT + (int)word, blend(value, value));
}

static void write_operand(Flow *flow, uint64_t place, const ZydisDecodedOperand *operand,
                          Value value, bool skippable)
{
    const int variable = variable_of(flow, operand);
    if (variable >= 0 && is_integer_sized(operand) && !skippable)
        assign(flow, place, variable, value);
    else if (variable >= 0 && operand->size <= 64)
        assign(flow, place, variable, blend(value, flow->values[variable]));
    else if (is_on_stack(operand))
        spoil_stack(flow, place, operand, value);
}

static Affine register_as_variable(ZydisRegister name)
{
    if (general_register(name) >= 0)
        return affine_variable(general_register(name));
    return name == ZYDIS_REGISTER_NONE ? affine_constant(0) : (Affine){0};
}

static void add_access(Flow *flow, const Instruction *instruction,
                       const ZydisDecodedOperand *operand, bool skippable)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (is_on_stack(operand) || memory->base == ZYDIS_REGISTER_RIP ||
        memory->segment == ZYDIS_REGISTER_FS)
        return;
    const bool stores = operand_is_written(operand);
    const Access access = {
        .place = instruction->place,
        .address = read_address(flow, memory),
        .registers = affine_add(register_as_variable(memory->base), memory->scale,
                                register_as_variable(memory->index)),
        .size = MAX(operand->size / 8, 1),
        .wide = operand->size / 8 >= SMALLEST_VECTOR || instruction_repeats(instruction),
        .stores = stores,
        /* String instructions write whole lines, which need not be read first. */
        .bypasses_caches = stores && (g_str_has_prefix(instruction_name(instruction), "movnt") ||
                                      instruction_repeats(instruction)),
        .skippable = skippable,
    };
    g_array_append_val(flow->accesses, access);
}

/* One repetition. A snapshot always finds it between two of them. */
static void add_repetition(Flow *flow, const Instruction *instruction)
{
    const Value size = constant(instruction->decoded.operand_width / 8);
    flow->values[RSI] = add(flow->values[RSI], 1, size);
    flow->values[RDI] = add(flow->values[RDI], 1, size);
    flow->values[RCX] = add(flow->values[RCX], -1, constant(1));
    flow->compared = flow->values[RCX].affine;
    flow_add_exit(flow);
}

void flow_add(Flow *flow, const Instruction *instruction, bool skippable)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    for (int i = 0; i < decoded->operand_count; i++) {
        if (instruction_accesses(instruction, &instruction->operands[i]))
            add_access(flow, instruction, &instruction->operands[i], skippable);
    }
    if (instruction_repeats(instruction) && flow->changes->len == 0 && !skippable) {
        add_repetition(flow, instruction);
        return;
    }
    const Value result = compute(flow, instruction);
    for (int i = 0; i < decoded->operand_count; i++) {
        if (operand_is_written(&instruction->operands[i]))
            write_operand(flow, instruction->place, &instruction->operands[i], result, skippable);
    }
    if (decoded->cpu_flags && (decoded->cpu_flags->modified | decoded->cpu_flags->undefined)) {
        flow->compared = skippable ? (Affine){0} : result.affine;
        flow->compared_is_32_bits = decoded->operand_width == 32;
    }
}

void flow_add_exit(Flow *flow)
{
    g_array_append_vals(flow->exits, &(Exit){flow->compared, flow->compared_is_32_bits}, 1);
}

uint64_t flow_varying(const Flow *flow)
{
    uint64_t varying = FLOW_DATA;
    for (int i = 0; i < VARIABLE_COUNT; i++)
        varying |= is_unchanged(flow, i) ? 0 : variable_bit(i);
    return varying;
}
