/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

/* A scheduler that moves threads about makes the cores' times uneven, but not the threads'. */
static bool threads_may_roam(const Case *c)
{
    const Balance *balance = &c->measured->balance;
    return balance->kind == WORK_CORES && value(c, METRIC_MIGRATIONS) > 1 &&
           !(value(c, METRIC_ACTIVE_THREADS) > balance->workers - 0.5);
}

/* Flops stand for useful work only where the cores are busy and were counted throughout. */
static bool flops_are_incidental(const Case *c)
{
    return c->measured->balance.kind == WORK_FLOPS &&
           (c->idle > 0.5 || c->part->figures[METRIC_FLOP_RATE].note);
}

static bool detect(Case *c, Finding *finding)
{
    static const char *const measures[] = {"useful time", "flops", "CPU time", "CPU time"};
    static const Confidence confidences[] = {CONFIDENCE_HIGH, CONFIDENCE_MEDIUM, CONFIDENCE_MEDIUM,
                                             CONFIDENCE_LOW};
    const Balance *spread = &c->measured->balance;
    const double balance = value(c, METRIC_LOAD_BALANCE);
    if (!(balance <= limit(c, "load-imbalance.balance")) || memory_is_saturated(c) ||
        threads_may_roam(c) || flops_are_incidental(c))
        return false;
    /* Counters alone take waiting for work. */
    if (spread->kind == WORK_FLOPS && isnan(value(c, METRIC_WAIT_SHARE))) {
        const double at_pace = fmin((double)spread->workers / c->cores, 1) * balance;
        c->waiting += take_useful(c, 1 - at_pace / c->all_useful);
    }
    g_autofree char *top = balance_top_name(spread);
    finding->weight = take_lost(c, c->useful * (1 / balance - 1));
    finding->confidence = confidences[spread->kind];
    finding->speedup = 1 / balance;
    finding->evidence =
        say(c,
            "Of %d workers, %s had %s times the mean %s; the others waited for it "
            "or had finished.",
            spread->workers, top, quantity(1 / balance, "1").text, measures[spread->kind]);
    finding->advice = "Share the work out evenly: turn on the program's load balancing, choose a "
                      "task count that divides the problem, or use dynamic scheduling in OpenMP "
                      "loops. Otherwise fewer cores will do it in about the same time.";
    return true;
}

const Pattern load_imbalance_pattern = {
    {"load-imbalance", "Some tasks or threads have far more to do than others.", KIND_PARALLEL},
    JUDGE_PHASE,
    detect,
};
