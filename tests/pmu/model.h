/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A simulated PMU. Its registers are in a shared file, so that processes fight over them as they
 * do on hardware. A counter advances at the rate that FOLDER/script gives for the event that is
 * programmed into it, whatever the real CPUs do. The script's lines:
 *
 *   machine intel|amd CPUS SOCKETS
 *   period SECONDS                    of the rates that are marked "wave"
 *   wraps SECONDS                     when the energy counters first run over
 *   UNIT CODE RATE FIRST LAST [wave]  for the CPUs, sockets or channels from FIRST to LAST
 *
 *   core     CODE is the mask and the event, like 01c7. Rules add up where the mask has their bits.
 *   fixed    0 instructions, 1 cycles, 2 the share of the nominal clock's ticks, 3 issue slots
 *   topdown  the share of the slots in that byte of the metrics register
 *   imc      Intel's memory channels, 8 a socket;  fabric: AMD's, by socket
 *   energy   CODE is the register, and RATE is in watts
 *   generic  the kernel's hardware event of that number
 *
 * A wave has twice its rate in the first half of each period, and none in the second. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Exits with a message if the machine cannot be loaded. */
void model_load(const char *folder);

int model_cpu_count(void);
uint64_t model_read(int cpu, uint32_t address);
void model_write(int cpu, uint32_t address, uint64_t value);

/* The address of the first event select, and of its counter. */
uint32_t model_first_select(void);
uint32_t model_first_counter(void);

/* Events since the machine was made; negative if the script has no such event. */
double model_generic_count(int cpu, unsigned event);

/* Of the time stamp counter, in Hz, as measured since the machine was made. */
double model_tick_rate(void);

/* For the tests' questions. */
bool model_is_programmed(int cpu);
uint64_t model_reads(int cpu);
uint64_t model_writes(int cpu);
/* How often its first counter was read, which is once a slice; or its first generic event, twice.
 */
uint64_t model_readings(int cpu);
