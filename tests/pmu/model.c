/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/pmu/model.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_CPUS = 256,
    MAX_SOCKETS = 2,
    MAX_RULES = 512,
    SPARE_REGISTERS = 64
};
enum {
    GENERAL = 8,
    FIXED = 4,
    NOMINAL = GENERAL + 2,
    CHANNELS = 8,
    UNIT_COUNTERS = 4
};

enum {
    INTEL_COUNTER = 0xc1,
    INTEL_PLATFORM = 0xce,
    INTEL_SELECT = 0x186,
    INTEL_FEATURES = 0x1a0,
    INTEL_FIXED = 0x309,
    INTEL_TOPDOWN = 0x329,
    INTEL_FIXED_CONTROL = 0x38d,
    INTEL_GLOBAL_CONTROL = 0x38f,
    INTEL_ENERGY_UNIT = 0x606,
    INTEL_PACKAGE_ENERGY = 0x611,
    INTEL_DRAM_ENERGY = 0x619,
    INTEL_UNCORE_CONTROL = 0x700,
};

static const uint32_t AMD_NOMINAL = 0xc00000e7, AMD_CYCLES = 0xc00000e8;
static const uint32_t AMD_SELECT = 0xc0010200, AMD_FABRIC_SELECT = 0xc0010240;
static const uint32_t AMD_ENERGY_UNIT = 0xc0010299, AMD_PACKAGE_ENERGY = 0xc001029b;
static const uint64_t ENABLE = 1 << 22;
static const double WRAP = 0x1p48;

typedef struct {
    char unit[8];
    unsigned code;
    double rate;
    int first, last;
    bool is_wave;
} Rule;

typedef struct {
    double steady, wave;
} Rate;

typedef struct {
    uint64_t select;
    Rate rate;
    double count;
} Counter;

typedef struct {
    double seconds, wave_seconds, ticks;
} Time;

/* Counters are brought up to date whenever one of the bank's registers is touched. */
typedef struct {
    Time time;
    Counter counters[GENERAL + FIXED];
    uint64_t fixed_control, global_control, reads, writes, readings;
    bool is_running; /* of the uncore */
    struct {
        uint32_t address;
        uint64_t value;
    } spare[SPARE_REGISTERS];
} Bank;

typedef struct {
    double origin, origin_ticks;
    Bank cpus[MAX_CPUS], sockets[MAX_SOCKETS];
} State;

static State *state;
static char *memory; /* stands for /dev/mem */
static bool is_amd;
static int cpu_count, socket_count, rule_count;
static double period = 1, first_wrap = 1000;
static Rule rules[MAX_RULES];

static void *map_file(const char *folder, const char *name, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const int file = openat(AT_FDCWD, path, O_RDWR | O_CREAT, 0666);
    void *start = ftruncate(file, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    close(file);
    return start;
}

static void read_script(FILE *script)
{
    for (char line[200], word[8]; fgets(line, sizeof line, script) && rule_count < MAX_RULES;) {
        Rule *rule = &rules[rule_count];
        if (sscanf(line, "machine %7s %d %d", word, &cpu_count, &socket_count) == 3) {
            is_amd = strcmp(word, "amd") == 0;
        } else if (sscanf(line, "period %lf", &period) < 1 &&
                   sscanf(line, "wraps %lf", &first_wrap) < 1 &&
                   sscanf(line, "%7s %x %lf %d %d", rule->unit, &rule->code, &rule->rate,
                          &rule->first, &rule->last) == 5) {
            rule->is_wave = strstr(line, " wave") != NULL;
            rule_count++;
        }
    }
}

static Rate find_rate(const char *unit, unsigned code, int place)
{
    Rate rate = {0};
    for (const Rule *rule = rules; rule < rules + rule_count; rule++) {
        const bool in_mask = unit[0] == 'c' && (rule->code & 0xff) == (code & 0xff) &&
                             (rule->code & code) == rule->code;
        if ((rule->code == code || in_mask) && place >= rule->first && place <= rule->last &&
            strcmp(rule->unit, unit) == 0)
            *(rule->is_wave ? &rate.wave : &rate.steady) += rule->rate;
    }
    return rate;
}

static Time now(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double seconds = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec - state->origin;
    const double periods = (double)(int64_t)(seconds / period);
    const double phase = seconds - periods * period;
    Time time = {seconds, periods * period + 2 * (phase < period / 2 ? phase : period / 2), 0};
#ifdef __x86_64__
    time.ticks = (double)__builtin_ia32_rdtsc();
#endif
    return time;
}

/* Counters begin just short of running over, as a long-running tool may have left them. */
static void power_on(void)
{
    const Time first = now();
    state->origin = first.seconds;
    state->origin_ticks = first.ticks;
    for (int cpu = 0; cpu < cpu_count; cpu++) {
        Bank *bank = &state->cpus[cpu];
        bank->time = now();
        for (int i = 0; i < GENERAL + FIXED; i++)
            bank->counters[i].count = WRAP - 1e6;
        for (int i = 0; i < FIXED; i++)
            bank->counters[GENERAL + i].rate = find_rate("fixed", (unsigned)i, cpu);
    }
}

void model_load(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/script", folder);
    FILE *script = fdopen(openat(AT_FDCWD, path, O_RDONLY), "r");
    if (script) {
        read_script(script);
        fclose(script);
    }
    if (cpu_count < 1 || cpu_count > MAX_CPUS || socket_count < 1 || socket_count > MAX_SOCKETS) {
        fprintf(stderr, "%s describes no machine\n", path);
        exit(EXIT_FAILURE);
    }
    state = map_file(folder, "registers", sizeof(State));
    memory = map_file(folder, "root/dev/mem", (size_t)(MAX_SOCKETS + 1) << 23);
    if (state->origin == 0)
        power_on();
}

/* Returns the time that has passed for the bank. */
static Time catch_up(Bank *bank)
{
    const Time then = bank->time;
    bank->time = now();
    return (Time){bank->time.seconds - then.seconds, bank->time.wave_seconds - then.wave_seconds,
                  bank->time.ticks - then.ticks};
}

static double events_in(Rate rate, Time time)
{
    return rate.steady * time.seconds + rate.wave * time.wave_seconds;
}

static bool is_counting(const Bank *bank, int i)
{
    if (i < GENERAL)
        return (bank->counters[i].select & ENABLE) && (is_amd || (bank->global_control >> i & 1));
    return is_amd || ((bank->global_control >> (32 + i - GENERAL) & 1) &&
                      (bank->fixed_control >> 4 * (i - GENERAL) & 3));
}

static void advance_counters(Bank *bank, Time time)
{
    for (int i = 0; i < GENERAL + FIXED; i++) {
        Counter *counter = &bank->counters[i];
        if (is_counting(bank, i))
            counter->count +=
                i == NOMINAL ? counter->rate.steady * time.ticks : events_in(counter->rate, time);
    }
}

/* Loads from the channels' registers cannot be trapped, but LIKWID freezes the uncore around them.
 * machine.sh gives the same addresses in the PCI configuration. */
static void advance_channels(int socket, Time time)
{
    for (int channel = 0; channel < CHANNELS; channel++) {
        char *unit =
            memory + ((socket + 1) << 23) + (channel / 2 << 18) + 0x22800 + channel % 2 * 0x4000;
        uint64_t *counts = (uint64_t *)(unit + 0x08);
        const uint32_t *selects = (const uint32_t *)(unit + 0x40);
        for (int i = 0; i < UNIT_COUNTERS; i++) {
            if (!(selects[i] & ENABLE))
                continue;
            const Rate rate = find_rate("imc", selects[i] & 0xffff, socket * CHANNELS + channel);
            counts[i] = (counts[i] + (uint64_t)events_in(rate, time)) % (uint64_t)WRAP;
        }
    }
}

static int socket_of(int cpu)
{
    return cpu / (cpu_count / socket_count);
}

static bool is_fabric(uint32_t address)
{
    return address - AMD_FABRIC_SELECT < 2 * UNIT_COUNTERS;
}

static Bank *touch(int cpu, uint32_t address)
{
    Bank *bank = is_fabric(address) ? &state->sockets[socket_of(cpu)] : &state->cpus[cpu];
    advance_counters(bank, catch_up(bank));
    return bank;
}

static void control_uncore(int socket, bool freeze)
{
    Bank *bank = &state->sockets[socket];
    const Time time = catch_up(bank);
    if (freeze && bank->is_running)
        advance_channels(socket, time);
    bank->is_running = !freeze;
}

/* The counter that the address belongs to, or NULL. */
static Counter *find_counter(Bank *bank, uint32_t address, bool *is_select)
{
    const uint32_t base = is_fabric(address) ? AMD_FABRIC_SELECT : AMD_SELECT;
    *is_select = is_amd ? address >= AMD_SELECT && address % 2 == 0
                        : address >= INTEL_SELECT && address < INTEL_FIXED;
    if (is_amd && address - base < 2 * GENERAL)
        return &bank->counters[(address - base) / 2];
    if (is_amd && (address == AMD_NOMINAL || address == AMD_CYCLES))
        return &bank->counters[NOMINAL - (address - AMD_NOMINAL)];
    if (address - INTEL_SELECT < GENERAL || address - INTEL_COUNTER < GENERAL)
        return &bank->counters[address - (*is_select ? INTEL_SELECT : INTEL_COUNTER)];
    return address - INTEL_FIXED < FIXED ? &bank->counters[GENERAL + address - INTEL_FIXED] : NULL;
}

static uint64_t *plain_register(Bank *bank, uint32_t address)
{
    if (address == INTEL_FIXED_CONTROL)
        return &bank->fixed_control;
    if (address == INTEL_GLOBAL_CONTROL)
        return &bank->global_control;
    int i = 0;
    while (i < SPARE_REGISTERS - 1 && bank->spare[i].address && bank->spare[i].address != address)
        i++;
    bank->spare[i].address = address;
    return &bank->spare[i].value;
}

static uint64_t read_energy(int cpu, uint32_t address)
{
    const double unit = address == INTEL_DRAM_ENERGY ? 15.3e-6 : is_amd ? 0x1p-16 : 0x1p-14;
    const double watts = find_rate("energy", address, socket_of(cpu)).steady;
    return (uint32_t)(int64_t)(watts * (now().seconds - first_wrap) / unit);
}

static uint64_t read_topdown(int cpu)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes |= (uint64_t)lround(UINT8_MAX * find_rate("topdown", i, cpu).steady) << 8 * i;
    return bytes;
}

uint64_t model_read(int cpu, uint32_t address)
{
    state->cpus[cpu].reads++;
    state->cpus[cpu].readings += address == model_first_counter();
    if (address == INTEL_PACKAGE_ENERGY || address == INTEL_DRAM_ENERGY ||
        address == AMD_PACKAGE_ENERGY)
        return read_energy(cpu, address);
    if (address == INTEL_ENERGY_UNIT || address == AMD_ENERGY_UNIT)
        return is_amd ? 0xa1003 : 0xa0e03;
    if (address == INTEL_TOPDOWN)
        return read_topdown(cpu);
    if (address == INTEL_PLATFORM)
        return 8ULL << 40 | 24 << 8; /* the least and the nominal clock, in 100 MHz */
    if (address == INTEL_FEATURES)
        return 1 << 7 | 1 << 12; /* counters, and no PEBS */
    Bank *bank = touch(cpu, address);
    bool is_select;
    const Counter *counter = find_counter(bank, address, &is_select);
    if (!counter)
        return *plain_register(bank, address);
    if (is_select)
        return counter->select;
    const bool is_wide = address == AMD_NOMINAL || address == AMD_CYCLES;
    return (uint64_t)counter->count % (is_wide ? UINT64_MAX : (uint64_t)WRAP);
}

void model_write(int cpu, uint32_t address, uint64_t value)
{
    state->cpus[cpu].writes++;
    Bank *bank = touch(cpu, address);
    bool is_select;
    Counter *counter = find_counter(bank, address, &is_select);
    if (address == INTEL_UNCORE_CONTROL) {
        control_uncore(socket_of(cpu), value >> 63);
    } else if (!counter) {
        *plain_register(bank, address) = value;
    } else if (!is_select) {
        counter->count = (double)value;
    } else {
        const unsigned code = (value & 0xffff) | (value >> 32 & 0xf) << 16;
        if ((counter->select ^ value) & ~ENABLE)
            counter->rate = is_fabric(address) ? find_rate("fabric", code, socket_of(cpu))
                                               : find_rate("core", code, cpu);
        counter->select = value;
    }
}

int model_cpu_count(void)
{
    return cpu_count;
}

uint32_t model_first_select(void)
{
    return is_amd ? AMD_SELECT : INTEL_SELECT;
}

uint32_t model_first_counter(void)
{
    return is_amd ? AMD_SELECT + 1 : INTEL_COUNTER;
}

double model_generic_count(int cpu, unsigned event)
{
    state->cpus[cpu].readings += event == 0;
    const Rate rate = find_rate("generic", event, cpu);
    return rate.steady > 0 ? events_in(rate, now()) : -1;
}

double model_tick_rate(void)
{
    const Time time = now();
    return (time.ticks - state->origin_ticks) / time.seconds;
}

bool model_is_programmed(int cpu)
{
    const Bank *bank = &state->cpus[cpu];
    uint64_t controls = bank->fixed_control | bank->global_control;
    for (int i = 0; i < GENERAL; i++)
        controls |= bank->counters[i].select;
    return controls != 0;
}

uint64_t model_reads(int cpu)
{
    return state->cpus[cpu].reads;
}

uint64_t model_writes(int cpu)
{
    return state->cpus[cpu].writes;
}

uint64_t model_readings(int cpu)
{
    return state->cpus[cpu].readings;
}
