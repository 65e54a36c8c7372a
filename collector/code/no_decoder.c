/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes the place of x86/ where there is nothing to decode with: no code is in a loop. */
#include "collector/code/loop.h"

const bool has_decoder = false;

Span loop_locate(const Code *code, uint64_t place, Span *alike)
{
    *alike = (Span){place, code->span.end};
    return (Span){0};
}

Loop *loop_decode(const Code *code G_GNUC_UNUSED, Span body G_GNUC_UNUSED)
{
    return NULL;
}
