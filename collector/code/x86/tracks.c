/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/x86/tracks.h"

#include <stdlib.h>

enum {
    /* Accesses this near to the first of a track belong to it. Its masks have a bit per line. */
    TRACK_REACH = 30 * CACHE_LINE,
    INSTRUCTIONS_PER_POLL = 10,
};

typedef struct {
    Loop *loop;
    const Flow *flow, *parent;
    uint64_t varying, parent_varying;
    size_t parent_access; /* how far the search in the parent's accesses has come */
} Derivation;

/* How much the value grows from one iteration to the next; unknown unless that is the same. */
static Affine step_of(const Derivation *derivation, Affine value)
{
    Affine step = value.known ? affine_constant(0) : value;
    for (int i = 0; i < value.count; i++) {
        const int variable = value.terms[i].variable;
        const Affine change =
            affine_add(derivation->flow->values[variable].affine, -1, affine_variable(variable));
        if (affine_variables(change) & derivation->varying)
            return (Affine){0};
        step = affine_add(step, (int64_t)value.terms[i].factor, change);
    }
    return step;
}

static bool moves(Affine step)
{
    return step.known && (step.count > 0 || step.constant != 0);
}

static Track *add_track(Loop *loop, Affine value, Affine step)
{
    if (loop->tracks->len == LOOP_MAX_TRACKS)
        return NULL;
    g_array_append_vals(loop->tracks, &(Track){.value = value, .step = step}, 1);
    loop->needed |= affine_variables(value) | affine_variables(step);
    return loop_track(loop, loop->tracks->len - 1);
}

static void add_counter(const Derivation *derivation)
{
    Loop *loop = derivation->loop;
    const GArray *exits = derivation->flow->exits;
    for (size_t i = exits->len; i-- > 0 && !loop->has_counter;) {
        const Exit *exit = &g_array_index(exits, Exit, i);
        const Affine step = step_of(derivation, exit->compared);
        if (moves(step)) {
            add_track(loop, exit->compared, step);
            loop->has_counter = true;
            loop->counter_is_32_bits = exit->is_32_bits;
        }
    }
}

static Track *find_track(const Loop *loop, Affine address, int *offset)
{
    for (size_t i = loop->has_counter; i < loop->tracks->len; i++) {
        const Affine distance = affine_add(address, -1, loop_track(loop, i)->value);
        if (affine_is_constant(distance) && distance.constant + TRACK_REACH < 2 * TRACK_REACH) {
            *offset = (int)distance.constant;
            return loop_track(loop, i);
        }
    }
    return NULL;
}

static bool is_reswept(Derivation *derivation, const Access *access)
{
    const GArray *accesses = derivation->parent ? derivation->parent->accesses : NULL;
    for (; accesses && derivation->parent_access < accesses->len; derivation->parent_access++) {
        const Access *same = &g_array_index(accesses, Access, derivation->parent_access);
        if (same->place >= access->place)
            return !(same->address.sources & (derivation->parent_varying | FLOW_MEMORY));
    }
    return false;
}

/* An access that a branch may skip adds nothing if the others touch the same lines. */
static bool add_strided(Derivation *derivation, const Access *access, Affine step)
{
    int offset = 0;
    Track *track = find_track(derivation->loop, access->address.affine, &offset);
    const bool is_new = !track;
    if (is_new && !(track = add_track(derivation->loop, access->address.affine, step)))
        return false;
    if (is_new)
        track->reswept = is_reswept(derivation, access);
    const int start = TRACK_REACH + offset, last = start + MIN(access->size, CACHE_LINE) - 1;
    const uint64_t lines = variable_bit(start / CACHE_LINE) | variable_bit(last / CACHE_LINE);
    const bool adds_traffic = is_new || (access->stores && !track->stored_lines);
    track->cached_lines |= access->bypasses_caches ? 0 : lines;
    track->stored_lines |= access->stores ? lines : 0;
    derivation->loop->strided++;
    derivation->loop->wide += access->wide;
    return !(access->skippable && adds_traffic);
}

static void add_probe(const Derivation *derivation, const Access *access)
{
    GArray *probes = derivation->loop->probes;
    if (!access->registers.known || probes->len == LOOP_MAX_PROBES)
        return;
    const uint64_t registers = affine_variables(access->registers);
    uint64_t first = UINT64_MAX, last = 0, before = UINT64_MAX, after = UINT64_MAX;
    for (size_t i = 0; i < derivation->flow->changes->len; i++) {
        const Change *change = &g_array_index(derivation->flow->changes, Change, i);
        if (!(registers & variable_bit(change->variable)))
            continue;
        first = MIN(first, change->place);
        last = change->place;
        if (change->place < access->place)
            before = change->place;
        else
            after = MIN(after, change->place);
    }
    const Probe probe = {access->registers, before == UINT64_MAX ? last : before,
                         after == UINT64_MAX ? first : after};
    g_array_append_val(probes, probe);
}

static uint64_t chased_variables(const Flow *flow)
{
    uint64_t chased = 0;
    for (int i = 0; i < VARIABLE_COUNT; i++)
        chased |= flow->values[i].loaded_from & variable_bit(i);
    return chased;
}

static void add_accesses(Derivation *derivation, bool skippable)
{
    Loop *loop = derivation->loop;
    const uint64_t chased = chased_variables(derivation->flow);
    for (size_t i = 0; i < derivation->flow->accesses->len; i++) {
        const Access *access = &g_array_index(derivation->flow->accesses, Access, i);
        const Affine step = step_of(derivation, access->address.affine);
        if (access->skippable != skippable)
            continue;
        if (moves(step)) {
            loop->countable &= add_strided(derivation, access, step);
        } else if (!step.known) {
            const bool chases = access->address.sources & chased;
            const bool indexed = access->address.loaded_from & derivation->varying;
            loop->chased_loads += chases;
            loop->gathers |= indexed && !chases;
            loop->countable &= indexed && !chases;
            if (access->address.sources & derivation->varying)
                add_probe(derivation, access);
        }
    }
}

static void keep_needed_changes(const Derivation *derivation)
{
    const GArray *changes = derivation->flow->changes;
    uint64_t touched = 0;
    for (size_t i = 0; i < changes->len; i++)
        touched |= variable_bit(g_array_index(changes, Change, i).variable);
    for (size_t i = 0; i < changes->len; i++) {
        Change change = g_array_index(changes, Change, i);
        if (affine_variables(change.difference) & touched)
            change.difference = (Affine){0};
        if (derivation->loop->needed & variable_bit(change.variable))
            g_array_append_val(derivation->loop->changes, change);
    }
}

/* True if an iteration leaves something for the next that is more than a count. */
static bool computes(const Derivation *derivation)
{
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        if ((derivation->flow->values[i].sources & variable_bit(i)) &&
            !step_of(derivation, affine_variable(i)).known)
            return true;
    }
    return false;
}

/* Without a pause, a wait is a loop that does little but read the same places. */
static bool only_polls(const Derivation *derivation)
{
    const Loop *loop = derivation->loop;
    const Mix *mix = &loop->mix;
    return mix->instructions <= INSTRUCTIONS_PER_POLL * mix->loads && mix->stores == 0 &&
           sum_of_widths(mix->flops) == 0 && !mix->calls && !loop->gathers &&
           loop->tracks->len == 0 && loop->probes->len == 0 && !computes(derivation);
}

void tracks_derive(Loop *loop, const Flow *flow, const Flow *parent)
{
    Derivation derivation = {
        loop, flow, parent, flow_varying(flow), parent ? flow_varying(parent) : 0, 0};
    loop->narrow = flow->narrow;
    add_counter(&derivation);
    add_accesses(&derivation, false);
    add_accesses(&derivation, true);
    keep_needed_changes(&derivation);
    loop->spins |= only_polls(&derivation);
}
