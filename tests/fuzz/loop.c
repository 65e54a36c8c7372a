/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/loop.h"
#include "tests/fuzz/targets.h"

enum {
    CODE_START = 0x401000,
    PLACES_TRIED = 16,
};

/* Machine code, whose bytes also fill the registers. */
void fuzz_loop(const GString *input)
{
    g_autofree uint8_t *exact_copy = g_memdup2(input->str, input->len);
    const Code code = {exact_copy, {CODE_START, CODE_START + input->len}};
    Snapshot snapshot = {.has_registers = true, .stack_words = STACK_WORDS};
    for (size_t i = 0; input->len > 0 && i < sizeof snapshot.variables; i++)
        ((char *)snapshot.variables)[i] = input->str[i % input->len];
    for (size_t at = 0; at < input->len; at += input->len / PLACES_TRIED + 1) {
        Span alike;
        g_autoptr(Loop) loop = loop_decode(&code, loop_locate(&code, CODE_START + at, &alike));
        if (!loop)
            continue;
        g_assert_cmpuint(loop->tracks->len, <=, LOOP_MAX_TRACKS);
        g_assert_cmpfloat(sum_of_widths(loop->mix.flops), >=, 0);
        loop_position(loop, CODE_START + at, &snapshot, &(Position){0});
    }
}
