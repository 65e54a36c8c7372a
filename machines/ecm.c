/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/ecm.h"

#include "machines/kernels.h"

#include <math.h>

/* Below this share of its bandwidth, a domain's cores do not yet slow each other down. */
static const double UNCONTENDED = 0.5;

bool ecm_knows(const Machine *machine)
{
    const double memory = machine_ceiling(machine, CEILING_MEMORY, 1);
    return machine->clock > 0 && machine->levels[LEVEL_MEMORY].described && memory > 0;
}

/* A link's bandwidth depends on the mix of directions. A tie goes to the first. */
static Stream nearest_stream(Traffic traffic)
{
    static const double in_per_out[STREAM_COUNT] = {
        [STREAM_COPY] = 2, [STREAM_UPDATE] = 1, [STREAM_TRIAD] = 4};
    if (traffic.out == 0)
        return STREAM_LOAD;
    const double ratio = traffic.in / traffic.out;
    Stream nearest = STREAM_COPY;
    for (Stream stream = STREAM_COPY; stream < STREAM_COUNT; stream++)
        if (fabs(in_per_out[stream] - ratio) < fabs(in_per_out[nearest] - ratio))
            nearest = stream;
    return nearest;
}

/* Of as much of a domain as has been measured. */
static double saturated_bandwidth(const Machine *machine, Stream stream)
{
    double bandwidth = NAN;
    for (int cores = machine_domain_cores(machine); cores > 0 && isnan(bandwidth); cores--)
        bandwidth = machine_bandwidth(machine, LEVEL_MEMORY, stream, cores);
    return bandwidth;
}

/* fmax() passes over the terms that are NAN. */
static double combine(const Machine *machine, const EcmTerms *terms)
{
    double in_turn = terms->penalty, longest = terms->compute;
    for (LevelKind level = 0; level < LEVEL_COUNT; level++) {
        if (machine->levels[level].overlaps)
            longest = fmax(longest, terms->levels[level]);
        else
            in_turn += fmax(terms->levels[level], 0);
    }
    return fmax(longest, in_turn);
}

EcmTerms ecm_terms(const Machine *machine, const Work *work)
{
    EcmTerms terms = {.compute = work->compute_cycles, .levels[LEVEL_L1] = work->load_cycles};
    for (LevelKind kind = LEVEL_L2; kind < LEVEL_COUNT; kind++) {
        const Level *level = &machine->levels[kind];
        const Traffic traffic = work->traffic[kind];
        const double width =
            kind == LEVEL_MEMORY
                ? saturated_bandwidth(machine, nearest_stream(traffic)) / machine->clock
                : level->width;
        const double bytes =
            level->full_duplex ? fmax(traffic.in, traffic.out) : traffic.in + traffic.out;
        terms.levels[kind] = width > 0 ? bytes / width : 0;
        terms.penalty +=
            (traffic.in * level->load_penalty + traffic.out * level->store_penalty) / LINE_BYTES;
    }
    terms.total = combine(machine, &terms);
    return terms;
}

double ecm_cycles(const Machine *machine, const EcmTerms *terms, int cores)
{
    const double domains = fmax((double)cores / machine_domain_cores(machine), 1);
    return fmax(terms->total / cores, terms->levels[LEVEL_MEMORY] / domains);
}

static double cores_to_saturate(double cycles, double memory_cycles)
{
    static const double ROUNDING = 1e-9;
    return memory_cycles == 0 ? INFINITY : ceil(cycles / memory_cycles - ROUNDING);
}

double ecm_saturation(const EcmTerms *terms)
{
    return cores_to_saturate(terms->total, terms->levels[LEVEL_MEMORY]);
}

double roofline_cycles(const Machine *machine, const Work *work, int cores, LevelKind *limit)
{
    double cycles = fmax(work->compute_cycles, work->load_cycles) / cores;
    *limit = LEVEL_L1;
    for (LevelKind level = LEVEL_L2; level < LEVEL_COUNT; level++) {
        const Traffic traffic = work->traffic[level];
        const double needed = (traffic.in + traffic.out) * machine->clock /
                              machine_bandwidth(machine, level, nearest_stream(traffic), cores);
        if (needed > cycles) {
            cycles = needed;
            *limit = level;
        }
    }
    return cycles;
}

/* Counters give the sum of both directions. On a full-duplex link, at least half of it counts. */
static double link_share(const Level *level, double bandwidth, double cycles)
{
    const double width = level->width * (level->full_duplex ? 2 : 1);
    return width > 0 ? bandwidth / width / cycles : NAN;
}

bool ecm_decompose(const Machine *machine, const EcmRates *rates, EcmDecomposition *result)
{
    if (!ecm_knows(machine) || !(rates->cycles > 0) || !(rates->cores > 0))
        return false;
    const Level *levels = machine->levels;
    const double loads_per_cycle = levels[LEVEL_L1].loads_per_cycle;
    const double saturated =
        machine_ceiling(machine, CEILING_MEMORY, machine_domain_cores(machine));

    EcmTerms *shares = &result->shares;
    *shares = (EcmTerms){.compute = NAN};
    shares->levels[LEVEL_L1] =
        loads_per_cycle > 0 ? rates->loads / loads_per_cycle / rates->cycles : NAN;
    shares->levels[LEVEL_L2] = link_share(&levels[LEVEL_L2], rates->l2_bandwidth, rates->cycles);
    shares->levels[LEVEL_L3] = link_share(&levels[LEVEL_L3], rates->l3_bandwidth, rates->cycles);
    shares->levels[LEVEL_MEMORY] = rates->memory_bandwidth / rates->cores / saturated;
    shares->total = combine(machine, shares);

    /* Where cores wait for each other, the measured cycles say nothing of one core alone, and the
     * terms stand in for them. Elsewhere they are the better bound, as they include T_OL. */
    const double domains =
        rates->domains > 0 ? rates->domains : ceil(rates->cores / machine_domain_cores(machine));
    const bool contended =
        rates->cores > domains && rates->memory_bandwidth > UNCONTENDED * domains * saturated;
    const double memory = shares->levels[LEVEL_MEMORY];
    result->saturation =
        memory > 0 ? cores_to_saturate(contended ? shares->total : 1, memory) : NAN;

    int known = 0;
    for (LevelKind level = 0; level < LEVEL_COUNT; level++)
        known += !isnan(shares->levels[level]);
    return known >= 2;
}
