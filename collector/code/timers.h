/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The perf_event timers that sample the step.
 *
 * Two timers run on every thread's CPU time, with periods in the golden ratio. Together they give
 * evenly spread samples that keep step with no program, and the gaps between neighbours take
 * every length down to microseconds. The short gaps are what loop rates are made from, and they
 * come without the collector ever waking up or reprogramming a timer.
 *
 * Where interrupts are dear, the two run slower. Short gaps get rarer with the square of that, and
 * a brief step would have none, so a third timer makes up the full rate during the step's opening.
 */
#pragma once

#include "collector/code/event.h"
#include "collector/source.h"

enum {
    OPENING_TIMER = 2,
    TIMER_COUNT,
    OPENING_SECONDS = 4,
};

typedef struct timers Timers;

typedef struct {
    double sample_seconds; /* the CPU time that one sample stands for */
    double interrupt;      /* the nanoseconds that a sample takes from its thread */
    bool sees_kernel;
    bool partial; /* see targets_of_tasks() */
} TimerFacts;

/* Sampling begins when a task executes its program. Returns NULL with errno set on failure. */
Timers *timers_open(const Step *step, TimerFacts *facts);
void timers_close(Timers *timers);

/* Stops the third timer, if there is one. Returns the CPU time that a sample stands for from now
 * on. */
double timers_end_opening(Timers *timers);

/* A descriptor that becomes readable when timers_read() should be called soon. */
int timers_descriptor(const Timers *timers);

void timers_read(Timers *timers, EventHandler *handler, void *data);
