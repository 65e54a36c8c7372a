/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/loop.h"

#include <math.h>

Loop *loop_new(Span body)
{
    Loop *loop = g_new0(Loop, 1);
    loop->body = body;
    loop->tracks = g_array_new(FALSE, FALSE, sizeof(Track));
    loop->probes = g_array_new(FALSE, FALSE, sizeof(Probe));
    loop->changes = g_array_new(FALSE, FALSE, sizeof(Change));
    return loop;
}

void loop_free(Loop *loop)
{
    if (!loop)
        return;
    g_array_unref(loop->tracks);
    g_array_unref(loop->probes);
    g_array_unref(loop->changes);
    g_free(loop);
}

/* Undoes what the iteration has done so far to the variables that the tracks need. */
static bool rewind_variables(const Loop *loop, uint64_t place, const Snapshot *snapshot,
                             uint64_t head[VARIABLE_COUNT])
{
    if (loop->needed >> (REGISTER_COUNT + snapshot->stack_words))
        return false;
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        const uint64_t value = snapshot->variables[i];
        head[i] = loop->narrow & variable_bit(i) ? (uint64_t)(int32_t)value : value;
    }
    uint64_t rewound = 0;
    for (size_t i = loop->changes->len; i-- > 0;) {
        const Change *change = &g_array_index(loop->changes, Change, i);
        if (change->place >= place || rewound & variable_bit(change->variable))
            continue;
        if (!change->difference.known)
            return false;
        head[change->variable] -= affine_evaluate(&change->difference, head);
        rewound |= variable_bit(change->variable);
    }
    return true;
}

static void read_probe(const Loop *loop, uint64_t place, const Snapshot *snapshot,
                       Position *position)
{
    position->probe_variables = 0;
    for (size_t i = 0; i < loop->probes->len && !position->probe_variables; i++) {
        const Probe *probe = &g_array_index(loop->probes, Probe, i);
        const bool after = place > probe->from, before = place <= probe->until;
        if (probe->from < probe->until ? after && before : after || before) {
            position->probe_variables = affine_variables(probe->address);
            position->probe = affine_evaluate(&probe->address, snapshot->variables);
        }
    }
}

static double count_remaining(const Loop *loop, Position *position)
{
    if (!loop->has_counter)
        return NAN;
    if (loop->counter_is_32_bits) {
        position->values[0] = (uint64_t)(int32_t)position->values[0];
        position->steps[0] = (int32_t)position->steps[0];
    }
    const double remaining = -(double)(int64_t)position->values[0] / (double)position->steps[0];
    return isfinite(remaining) && remaining >= -1 ? remaining : NAN;
}

void loop_position(const Loop *loop, uint64_t place, const Snapshot *snapshot, Position *position)
{
    uint64_t head[VARIABLE_COUNT];
    read_probe(loop, place, snapshot, position);
    position->known = loop->tracks->len > 0 && rewind_variables(loop, place, snapshot, head);
    if (!position->known)
        return;
    for (size_t i = 0; i < loop->tracks->len; i++) {
        position->values[i] = affine_evaluate(&loop_track(loop, i)->value, head);
        position->steps[i] = (int64_t)affine_evaluate(&loop_track(loop, i)->step, head);
    }
    position->remaining = count_remaining(loop, position);
}
