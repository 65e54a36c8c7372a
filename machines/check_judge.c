/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Holds measured stencils against the models, and finds the term that is off. */
#include "machines/check.h"

/* Real caches begin to lose lines well before they are full, and keep some well after. */
static const double CACHE_SURE = 0.5;
static const double CACHE_POSSIBLE = 2;

static double predict_with_caches(const Case *c, const Machine *machine, double cache_scale)
{
    Work work = c->work;
    grid_traffic(&c->grid, machine, c->cores, cache_scale, work.traffic);
    const EcmTerms terms = ecm_terms(machine, &work);
    LevelKind limit;
    return fmax(ecm_cycles(machine, &terms, c->cores),
                roofline_cycles(machine, &work, c->cores, &limit));
}

static Outcome find_outcome(const Case *c, const Machine *machine)
{
    if (fabs(case_ratio(c) - 1) <= CHECK_TOLERANCE)
        return OUTCOME_MATCHES;
    if (predict_with_caches(c, machine, CACHE_SURE) / c->measured < 1 - CHECK_TOLERANCE)
        return OUTCOME_SLOWER;
    if (predict_with_caches(c, machine, CACHE_POSSIBLE) / c->measured > 1 + CHECK_TOLERANCE)
        return OUTCOME_FASTER;
    return OUTCOME_TRANSITION;
}

static LevelKind largest_term(const EcmTerms *terms)
{
    LevelKind largest = LEVEL_L1;
    for (LevelKind level = LEVEL_L2; level < LEVEL_COUNT; level++)
        if (terms->levels[level] > fmax(terms->levels[largest], terms->compute))
            largest = level;
    return largest;
}

static void predict(Case *c, const Machine *machine, int vector_bytes)
{
    c->work = grid_work(&c->grid, machine, c->cores, vector_bytes);
    c->home = LEVEL_L1;
    for (LevelKind level = LEVEL_L2; level < LEVEL_COUNT; level++)
        if (c->work.traffic[level].in > 0)
            c->home = level;
    c->terms = ecm_terms(machine, &c->work);
    c->measured = machine->clock * LINE_DOUBLES / c->rate;
    c->ecm = ecm_cycles(machine, &c->terms, c->cores);
    c->roofline = roofline_cycles(machine, &c->work, c->cores, &c->limit);
    c->predicted = fmax(c->ecm, c->roofline);
    if (c->ecm > c->roofline)
        c->limit = largest_term(&c->terms);
    c->outcome = find_outcome(c, machine);
}

/* Whether the same stencil, with its data nearer to the core, is already slow enough for it. */
static bool explains(const Case *inner, const Case *c, const Machine *machine)
{
    if (inner->grid.stencil != c->grid.stencil || inner->cores != 1 || inner->home >= c->home ||
        inner->outcome != OUTCOME_SLOWER)
        return false;
    const double excess = (c->measured - c->predicted) * c->cores;
    const double base =
        machine->levels[inner->home].overlaps ? c->predicted * c->cores : inner->predicted;
    return inner->measured - base >= excess / 2;
}

/* Each level outwards adds one term. So the innermost size that shows a slowdown names the term.
 * A case that is faster than predicted can only be so because its largest term is too large. */
static LevelKind find_suspect(const GArray *cases, const Case *c, const Machine *machine)
{
    if (c->outcome == OUTCOME_FASTER)
        return c->limit;
    LevelKind suspect = c->home;
    for (guint i = 0; i < cases->len; i++) {
        const Case *inner = &g_array_index(cases, Case, i);
        if (explains(inner, c, machine))
            suspect = MIN(suspect, inner->home);
    }
    return suspect;
}

void check_judge(GArray *cases, const Machine *machine, int vector_bytes)
{
    for (guint i = 0; i < cases->len; i++)
        predict(&g_array_index(cases, Case, i), machine, vector_bytes);
    for (guint i = 0; i < cases->len; i++) {
        Case *c = &g_array_index(cases, Case, i);
        c->suspect = find_suspect(cases, c, machine);
    }
}
