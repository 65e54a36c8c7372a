/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds loops in x86-64 code. A loop is the span from the target of a backward jump to that jump,
 * which is how compilers lay out the loops that they expect to be hot. */
#include "collector/code/x86/mix.h"
#include "collector/code/x86/tracks.h"

enum {
    LONGEST_DETOUR = 24, /* instructions */
    LONGEST_PAUSING_SPIN = 64,
};

/* A figure is too uncertain if it is off by more than this when a branch always goes one way. */
#define MOST_SKIPPABLE_FLOPS 0.15

const bool has_decoder = true;

/* The first loop that closes at or after from and begins at or before head. *alike_end is where
 * the first other loop begins, or else where the search has ended. */
static Span find_enclosing(const Code *code, uint64_t head, uint64_t from, uint64_t *alike_end)
{
    Instruction instruction;
    uint64_t place = from, reachable = from, first_inner = UINT64_MAX;
    Span found = {0};
    while (!found.end && place - head < LOOP_MAX_BYTES &&
           instruction_read(code, place, &instruction)) {
        const bool jumps = instruction.jumps && span_holds(code->span, instruction.target);
        if (instruction_repeats(&instruction))
            first_inner = MIN(first_inner, place);
        if (jumps && instruction.target <= head)
            found = (Span){instruction.target, instruction.next};
        else if (jumps && instruction.target <= place)
            first_inner = MIN(first_inner, instruction.target);
        else if (jumps)
            reachable = MAX(reachable, instruction.target);
        place = instruction.next;
        if (!instruction.goes_on && reachable < place)
            break;
    }
    *alike_end = MIN(first_inner, place);
    return found.end - found.start <= LOOP_MAX_BYTES ? found : (Span){0};
}

Span loop_locate(const Code *code, uint64_t place, Span *alike)
{
    Instruction instruction;
    if (instruction_read(code, place, &instruction) && instruction_repeats(&instruction))
        return *alike = (Span){place, instruction.next};
    const Span body = find_enclosing(code, place, place, &alike->end);
    *alike = (Span){place, MAX(alike->end, place + 1)};
    return body;
}

/* True if code outside the body comes back into it without a call: then the compiler has
 * moved part of the loop away. With a call, it is the path for errors, as behind sqrt(). */
static bool is_detour(const Code *code, Span body, uint64_t place)
{
    Instruction instruction;
    for (int i = 0; i < LONGEST_DETOUR && instruction_read(code, place, &instruction); i++) {
        if (instruction.jumps && span_holds(body, instruction.target))
            return true;
        if (!instruction.goes_on || instruction.decoded.meta.category == ZYDIS_CATEGORY_CALL)
            break;
        place = instruction.next;
    }
    return false;
}

/* Takes note of a jump, and returns the place up to which it may skip instructions. */
static uint64_t follow_jump(const Code *code, const Instruction *jump, Loop *loop, Flow *flow)
{
    const Span body = loop->body;
    if (jump->next == body.end || !span_holds(body, jump->target)) {
        if (jump->goes_on)
            flow_add_exit(flow);
        if (jump->next != body.end && is_detour(code, body, jump->target))
            loop->countable = false;
        return 0;
    }
    if (jump->target > jump->place)
        return jump->target;
    loop->is_nest |= jump->target != body.start;
    return jump->target == body.start ? body.end : 0;
}

/* False if no path leads from the head to the closing jump. */
static bool walk_body(const Code *code, Loop *loop, Flow *flow)
{
    MixCounter counter;
    Instruction instruction;
    uint64_t place = loop->body.start, skippable_until = 0;
    mix_begin(&counter);
    for (; place < loop->body.end; place = instruction.next) {
        if (!instruction_read(code, place, &instruction) ||
            !instruction_read_operands(&instruction))
            return false;
        mix_add(&counter, &instruction, place < skippable_until);
        flow_add(flow, &instruction, place < skippable_until);
        if (instruction.jumps) {
            const uint64_t skipped = follow_jump(code, &instruction, loop, flow);
            skippable_until = MAX(skippable_until, skipped);
        }
        const bool whole = place == loop->body.start && instruction.next == loop->body.end;
        loop->is_nest |= instruction_repeats(&instruction) && !whole;
        if (!instruction.goes_on && instruction.next < loop->body.end && skippable_until <= place)
            return false;
    }
    loop->mix = mix_end(&counter);
    return place == loop->body.end;
}

/* Compilers often close an outer loop in several places. */
static Span find_parent(const Code *code, Span body)
{
    uint64_t unused;
    Span parent = {0}, wider = find_enclosing(code, body.start, body.end, &unused);
    while (wider.end && (!parent.end || wider.start == parent.start)) {
        parent = wider;
        wider = find_enclosing(code, parent.start, parent.end, &unused);
    }
    return parent;
}

/* The flow through the loop around this one, or NULL. */
static Flow *walk_parent(const Code *code, Loop *loop)
{
    const Span body = loop->body, parent = find_parent(code, body);
    if (!parent.end)
        return NULL;
    g_autoptr(Flow) flow = flow_new();
    Instruction instruction;
    for (uint64_t place = parent.start; place < parent.end; place = instruction.next) {
        if (!instruction_read(code, place, &instruction) ||
            !instruction_read_operands(&instruction))
            return NULL;
        flow_add(flow, &instruction, false);
        const Span jumped = {instruction.target, instruction.next};
        const bool is_sibling = instruction.jumps && jumped.start > parent.start &&
                                jumped.start <= place && !span_holds(jumped, body.start);
        loop->has_longer_sibling |= is_sibling && jumped.end - jumped.start > body.end - body.start;
    }
    loop->parent = parent;
    return g_steal_pointer(&flow);
}

Loop *loop_decode(const Code *code, Span body)
{
    g_autoptr(Loop) loop = loop_new(body);
    g_autoptr(Flow) flow = flow_new();
    loop->countable = true;
    if (!walk_body(code, loop, flow))
        return NULL;
    const Mix *mix = &loop->mix;
    const double flops = sum_of_widths(mix->flops);
    loop->spins = mix->pauses && flops == 0 && mix->instructions <= LONGEST_PAUSING_SPIN;
    if (loop->is_nest || mix->calls || mix->skippable_flops > MOST_SKIPPABLE_FLOPS * flops)
        loop->countable = false;
    if (!loop->is_nest) {
        g_autoptr(Flow) parent = walk_parent(code, loop);
        tracks_derive(loop, flow, parent);
    }
    return g_steal_pointer(&loop);
}
