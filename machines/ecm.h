/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The Execution-Cache-Memory and Roofline models of a loop (Stengel et al.; Hornich et al.). All
 * of it is pure. */
#pragma once

#include "machines/machine.h"

/* Bytes over a level's link, with write-allocate. */
typedef struct {
    double in, out;
} Traffic;

/* What a loop does in one unit of work, usually the iterations for one cache line. */
typedef struct {
    double compute_cycles;        /* T_OL: of the core, beside all transfers */
    double load_cycles;           /* T_nOL: for loads from L1 */
    Traffic traffic[LEVEL_COUNT]; /* that of L1 is not used */
} Work;

/* Cycles of one core in a unit of work. The term of LEVEL_L1 is T_nOL, and that of LEVEL_MEMORY is
 * at the saturated bandwidth of one NUMA domain. */
typedef struct {
    double compute;
    double levels[LEVEL_COUNT];
    double penalty;
    double total; /* by the machine's overlap rule */
} EcmTerms;

/* Whether the machine has the clock, the levels and the memory bandwidth that the models need. */
bool ecm_knows(const Machine *machine);

/* These need a machine that ecm_knows(). */
EcmTerms ecm_terms(const Machine *machine, const Work *work);

/* Cycles in a unit of work when that many cores share the work, filled domain by domain. */
double ecm_cycles(const Machine *machine, const EcmTerms *terms, int cores);

/* The fewest cores that can saturate a domain's memory; INFINITY for a loop that never uses it.
 * Real loops need more, as their latency grows on the way there. */
double ecm_saturation(const EcmTerms *terms);

/* Likewise by the Roofline model: the slowest of the core and of each level, taken alone at the
 * bandwidth of the streaming loop that is most like it. Sets *limit, with LEVEL_L1 for the core. */
double roofline_cycles(const Machine *machine, const Work *work, int cores, LevelKind *limit);

/* What counters saw, summed over the cores in use; NAN where it was not measured. */
typedef struct {
    double cycles, loads;                                /* a second */
    double l2_bandwidth, l3_bandwidth, memory_bandwidth; /* B/s */
    double cores;                                        /* busy ones */
    double domains; /* NUMA domains that they are in; 0 if they fill domain after domain */
} EcmRates;

typedef struct {
    /* As shares of the measured cycles; NAN for a term that the rates or the machine do not give.
     * compute is always NAN, and total is what the known terms explain. */
    EcmTerms shares;
    /* Cores of one domain: a lower bound, which may be more than a domain has. NAN if unknown. */
    double saturation;
} EcmDecomposition;

/* False unless cycles were measured, the machine is known, and at least two terms result. */
bool ecm_decompose(const Machine *machine, const EcmRates *rates, EcmDecomposition *result);
