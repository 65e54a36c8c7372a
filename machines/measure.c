/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/measure.h"

enum {
    ROUNDS = 5,
    CORE_TRIALS = 4,
    MEMORY_TRIALS = 1, /* one pass over the arena is long enough */

    /* Arrays that begin at the same place in a page make loads wait for unrelated stores. */
    SKEW_DOUBLES = PAGE_DOUBLES / KERNEL_MAX_ARRAYS,
};

typedef struct {
    const char *name;
    int arrays;
    int accesses;   /* loads and stores for each element */
    int transfers;  /* lines in and out below L1, with write-allocate */
    bool allocates; /* it stores to lines that it has not read */
} LoopInfo;

static const LoopInfo LOOPS[LOOP_COUNT] = {
    [STREAM_LOAD] = {"load", 1, 1, 1, false},
    [STREAM_COPY] = {"copy", 2, 2, 3, true},
    [STREAM_UPDATE] = {"update", 1, 2, 2, false},
    [STREAM_TRIAD] = {"triad", 4, 4, 5, true},
    [LOOP_DAXPY] = {"daxpy", 2, 3, 3, false},
    [LOOP_LOAD_FOUR] = {"load of four arrays", 4, 4, 4, false},
    [LOOP_BYPASS] = {"triad with non-temporal stores", 4, 4, 4, false},
};

/* One kernel on one number of cores. */
typedef struct {
    Probe probe;
    CeilingKind kind; /* CEILING_COUNT for the clock */
    double amount;    /* flops, bytes or cycles in a repetition */
    FlopsKernel *flops;
    LoopKernel *kernel;
    int loop;
    size_t count, stride; /* doubles in an array, and from one array to the next */
} Test;

static double test_rate(const Test *test)
{
    return test->probe.best * test->amount * test->probe.cores;
}

static void run_test(const void *task, double *slice, long repetitions)
{
    const Test *test = task;
    if (test->flops) {
        test->flops(repetitions);
        return;
    }
    double *arrays[KERNEL_MAX_ARRAYS];
    for (int i = 0; i < KERNEL_MAX_ARRAYS; i++)
        arrays[i] = slice + test->stride * (size_t)(i % LOOPS[test->loop].arrays);
    test->kernel(arrays, test->count, repetitions);
}

static Test *add_test(GPtrArray *tests, CeilingKind kind, int cores, double amount)
{
    Test *test = g_new(Test, 1);
    const int trials = kind == CEILING_MEMORY ? MEMORY_TRIALS : CORE_TRIALS;
    *test = (Test){{run_test, test, cores, .trials = trials}, kind, .amount = amount};
    g_ptr_array_add(tests, test);
    return test;
}

static void plan_flops(GPtrArray *tests, const KernelSet *kernels, int cores)
{
    const int lanes[] = {
        [CEILING_FLOPS_DP] = kernels->vector_bytes / (int)sizeof(double),
        [CEILING_FLOPS_SP] = kernels->vector_bytes / (int)sizeof(float),
        [CEILING_FLOPS_SCALAR] = 1,
    };
    for (CeilingKind kind = CEILING_FLOPS_DP; kind <= CEILING_FLOPS_SCALAR; kind++)
        add_test(tests, kind, cores, 2.0 * kernels->chains * lanes[kind])->flops =
            kernels->flops[kind];
}

/* The bytes for each thread that lie well within a level and well beyond the one before it; 0 if
 * there is no such size. */
static double working_set(const Bench *bench, LevelKind kind, int cores)
{
    const double slice = (double)(bench_slice(bench, cores) * sizeof(double));
    const Level *level = &bench->layout->levels[kind];
    if (kind == LEVEL_MEMORY || !level->described)
        return kind == LEVEL_MEMORY ? slice : 0;

    const double room = level->size / MIN(cores, level->shared_by) * 2 / 3;
    if (kind == LEVEL_L1)
        return room;
    const Level *inner = level - 1;
    const double inner_room = inner->size / CLAMP(inner->shared_by, 1, cores);
    return room >= 2 * inner_room ? fmin(fmin(room, 4 * inner_room), slice / 2) : 0;
}

static void plan_loops(GPtrArray *tests, const Bench *bench, LevelKind level, int cores)
{
    const size_t doubles = (size_t)working_set(bench, level, cores) / sizeof(double);
    const int loops = level == LEVEL_MEMORY ? LOOP_COUNT : LOOP_BYPASS;
    for (int loop = 0; loop < loops; loop++) {
        const LoopInfo *info = &LOOPS[loop];
        const size_t padding = level == LEVEL_MEMORY ? 2 * PAGE_DOUBLES : 0;
        const size_t count = (doubles / info->arrays - padding) / KERNEL_STEP * KERNEL_STEP;
        if (count == 0)
            continue;
        const int moves = level == LEVEL_L1 ? info->accesses : info->transfers;
        Test *test =
            add_test(tests, level_ceiling(level), cores, (double)(count * sizeof(double) * moves));
        test->kernel = bench->kernels->loops[loop];
        test->loop = loop;
        test->count = count;
        test->stride = (count + PAGE_DOUBLES - 1) / PAGE_DOUBLES * PAGE_DOUBLES + SKEW_DOUBLES;
    }
}

/* Shared levels are measured along the whole curve. What each core has to itself changes only with
 * the clock, so one core, one domain and the node are enough. */
static GPtrArray *plan_tests(const Bench *bench)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) counts = bench_core_counts(bench);
    for (guint i = 0; i < counts->len; i++) {
        const int cores = g_array_index(counts, int, i);
        const bool corner = cores == 1 || cores >= bench->domain_cores;
        if (corner) {
            add_test(tests, CEILING_COUNT, cores, CLOCK_CHAIN)->flops = clock_kernel;
            plan_flops(tests, bench->kernels, cores);
        }
        for (LevelKind level = corner ? LEVEL_L1 : LEVEL_L3; level < LEVEL_COUNT; level++)
            plan_loops(tests, bench, level, cores);
    }
    return tests;
}

static bool run_tests(Bench *bench, const GPtrArray *tests, Progress *progress, GError **error)
{
    for (guint i = 0; i < ROUNDS * tests->len; i++) {
        Test *test = tests->pdata[i % tests->len];
        if (progress)
            progress((double)i / (ROUNDS * tests->len),
                     test->kind == CEILING_COUNT ? "clock" : ceiling_name(test->kind));
        if (!bench_run(bench, &test->probe, error))
            return false;
    }
    return true;
}

/* Fewer cores always use the same ones, which something unseen may slow for seconds, such as
 * another guest of a virtual machine's host. But no core is slower alone than among others. */
static void raise_to_larger_teams(const GPtrArray *tests)
{
    for (guint i = 0; i < tests->len; i++) {
        Test *test = tests->pdata[i];
        for (guint j = i + 1; j < tests->len; j++) {
            const Test *larger = tests->pdata[j];
            if (larger->kind == test->kind && larger->loop == test->loop)
                test->probe.best =
                    fmax(test->probe.best, larger->probe.best * larger->amount / test->amount);
        }
    }
}

/* Recent CPUs skip the write-allocate of whole lines on the way to memory. A loop that counts on
 * it then claims traffic which no counter would see. Real ones come close to the other loops. */
static bool is_credible(const Test *test, const Test *best_certain)
{
    static const double MOST_ABOVE_CERTAIN = 1.1;
    return test_rate(test) <= MOST_ABOVE_CERTAIN * test_rate(best_certain);
}

static const Test *best_test(const GPtrArray *tests, CeilingKind kind, int cores)
{
    const Test *certain = NULL, *assumed = NULL;
    for (guint i = 0; i < tests->len; i++) {
        const Test *test = tests->pdata[i];
        if (test->kind != kind || test->probe.cores != cores)
            continue;
        const Test **best =
            kind == CEILING_MEMORY && LOOPS[test->loop].allocates ? &assumed : &certain;
        if (!*best || test_rate(test) > test_rate(*best))
            *best = test;
    }
    if (certain && assumed && test_rate(assumed) > test_rate(certain) &&
        is_credible(assumed, certain))
        return assumed;
    return certain;
}

static void add_ceilings(Machine *machine, const Bench *bench, const GPtrArray *tests)
{
    const char *caveat = bench_was_disturbed(bench) ? ", on a busy node" : "";
    g_autoptr(GArray) counts = bench_core_counts(bench);
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        for (guint i = 0; i < counts->len; i++) {
            const Test *test = best_test(tests, kind, g_array_index(counts, int, i));
            if (!test)
                continue;
            g_autofree char *source = g_strdup_printf(
                "measured: %s (%s)%s", test->flops ? "multiply-add" : LOOPS[test->loop].name,
                bench->kernels->name, caveat);
            machine_add_ceiling(machine, kind, test->probe.cores, test_rate(test), source);
        }
    }
}

static void add_bandwidths(Machine *machine, const GPtrArray *tests)
{
    for (LevelKind level = 0; level < LEVEL_COUNT; level++) {
        for (guint i = 0; i < tests->len; i++) {
            const Test *test = tests->pdata[i];
            if (test->kind == level_ceiling(level) && test->loop < STREAM_COUNT)
                machine_add_bandwidth(machine, level, test->loop, test->probe.cores,
                                      test_rate(test), NULL);
        }
    }
}

/* Cycles for each byte that one core's loop takes in from a level. */
static double cycles_per_byte(const Machine *machine, LevelKind level, Stream stream)
{
    const double bytes_moved = stream == STREAM_UPDATE ? 2 : 1;
    return bytes_moved * machine->clock / machine_bandwidth(machine, level, stream, 1);
}

/* The link's part of them. */
static double link_cycles(const Machine *machine, LevelKind level, Stream stream)
{
    const bool overlaps = machine->levels[level].overlaps;
    return cycles_per_byte(machine, level, stream) -
           (overlaps ? 0 : cycles_per_byte(machine, level - 1, stream));
}

static double two_decimals(double value)
{
    return isfinite(value) && value > 0 ? round(value * 100) / 100 : 0;
}

/* The overlap rule is the vendor's; the widths are those under which it explains the load loop. A
 * link is full duplex if the update loop's evictions cost little on top. */
static void fit_levels(Machine *machine, const Bench *bench)
{
    for (LevelKind kind = 0; kind < LEVEL_COUNT; kind++) {
        Level *level = &machine->levels[kind];
        *level = bench->layout->levels[kind];
        level->overlaps = kind != LEVEL_MEMORY && !cpu_serializes_transfers();
        if (kind == LEVEL_L1) {
            level->loads_per_cycle = two_decimals(
                1 / (cycles_per_byte(machine, kind, STREAM_LOAD) * bench->kernels->vector_bytes));
        } else if (kind != LEVEL_MEMORY) {
            const double load = link_cycles(machine, kind, STREAM_LOAD);
            level->width = two_decimals(1 / load);
            level->full_duplex = link_cycles(machine, kind, STREAM_UPDATE) < 1.5 * load;
        }
    }
}

static Machine *describe(const Bench *bench, const GPtrArray *tests)
{
    const Machine *layout = bench->layout;
    g_autofree char *key = cpu_model_key(layout->cpu_model ? layout->cpu_model : "");
    g_autofree char *name =
        g_strdup_printf("%s-%dc", g_ascii_isalnum(*key) ? key : "node", layout->cores);
    Machine *machine = machine_new(name);
    machine->cpu_model = g_strdup(layout->cpu_model);
    machine->sockets = layout->sockets;
    machine->cores = layout->cores;
    machine->numa_domains = layout->numa_domains;
    machine->measured = true;
    machine->clock = test_rate(best_test(tests, CEILING_COUNT, 1));
    add_ceilings(machine, bench, tests);
    add_bandwidths(machine, tests);
    fit_levels(machine, bench);
    return machine;
}

Machine *machine_measure(Bench *bench, Progress *progress, GError **error)
{
    if (progress)
        progress(0, "filling memory");
    if (!bench_allocate(bench, error))
        return NULL;
    g_autoptr(GPtrArray) tests = plan_tests(bench);
    if (!run_tests(bench, tests, progress, error))
        return NULL;
    raise_to_larger_teams(tests);
    return describe(bench, tests);
}
