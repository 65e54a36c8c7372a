/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/x86/instruction.h"

static ZydisDecoder new_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

bool instruction_read(const Code *code, uint64_t place, Instruction *instruction)
{
    const ZydisDecoder decoder = new_decoder();
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    if (!span_holds(code->span, place) ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &instruction->context,
                                                    code->bytes + (place - code->span.start),
                                                    code->span.end - place, &instruction->decoded)))
        return false;
    const ZydisInstructionCategory category = decoded->meta.category;
    instruction->place = place;
    instruction->next = place + decoded->length;
    instruction->jumps =
        (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) &&
        decoded->raw.imm[0].is_relative;
    instruction->goes_on = category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_RET;
    instruction->target = instruction->next + decoded->raw.imm[0].value.u;
    return true;
}

bool instruction_read_operands(Instruction *instruction)
{
    const ZydisDecoder decoder = new_decoder();
    return ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &instruction->context,
                                                   &instruction->decoded, instruction->operands,
                                                   ZYDIS_MAX_OPERAND_COUNT));
}

/* How compilers write a fence: "lock or [rsp], 0" and the like. */
static bool is_fence(const Instruction *instruction, const ZydisDecodedOperand *operand)
{
    return (instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK) &&
           operand->mem.base == ZYDIS_REGISTER_RSP && instruction->decoded.raw.imm[0].size > 0 &&
           instruction->decoded.raw.imm[0].value.u == 0;
}

bool instruction_accesses(const Instruction *instruction, const ZydisDecodedOperand *operand)
{
    const ZydisInstructionCategory category = instruction->decoded.meta.category;
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN && category != ZYDIS_CATEGORY_WIDENOP &&
           category != ZYDIS_CATEGORY_PREFETCH && category != ZYDIS_CATEGORY_PREFETCHWT1 &&
           !is_fence(instruction, operand);
}

bool instruction_repeats(const Instruction *instruction)
{
    const char *name = instruction_name(instruction);
    return (instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_REP) &&
           (g_str_has_prefix(name, "movs") || g_str_has_prefix(name, "stos"));
}

const char *instruction_name(const Instruction *instruction)
{
    const char *name = ZydisMnemonicGetString(instruction->decoded.mnemonic);
    return name[0] == 'v' ? name + 1 : name;
}

static int number_among(ZydisRegister name, ZydisRegister first, ZydisRegister last)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= first && whole <= last ? (int)(whole - first) : -1;
}

int general_register(ZydisRegister name)
{
    return number_among(name, ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_R15);
}

int vector_register(ZydisRegister name)
{
    return number_among(name, ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM31);
}
