/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes loops written in assembly, and rates them from the samples of a simulated thread. */
#include "collector/code/atlas.h"
#include "collector/code/loop_times.h"

#include <math.h>

#ifdef __x86_64__
#define ASSEMBLE(name, text)                                                                       \
    extern const uint8_t name[], name##_end[];                                                     \
    __asm__(".pushsection .rodata\n.intel_syntax noprefix\n" #name ":\n" text "\n" #name           \
            "_end:\n.att_syntax\n.popsection")
#else
#define ASSEMBLE(name, text) static const uint8_t name[1], *const name##_end = name
#endif
#define CODE(name) (&(Code){name, {0, (uintptr_t)name##_end - (uintptr_t)name}})

#define TRIAD(store)                                                                               \
    "1: vmovupd ymm0, [rsi+rax*8]; vfmadd231pd ymm0, ymm1, [rdx+rax*8];" store                     \
    " [rdi+rax*8], ymm0; add rax, 4; cmp rax, rcx; jne 1b; ret"
ASSEMBLE(triad, TRIAD("vmovupd"));
ASSEMBLE(triad_non_temporal, TRIAD("vmovntpd"));
ASSEMBLE(count_down, "1: addss xmm0, [rsi]; lea rsi, [rsi+r8*4]; dec ecx; jnz 1b; ret");
ASSEMBLE(spilled, "1: vmulps zmm0, zmm1, [rsi]; add rsi, 64; cmp rsi, [rsp+16]; jb 1b; ret");
ASSEMBLE(branchy, "1: ucomisd xmm0, [rsi]; ja 2f; addsd xmm1, [rsi]; 2: add rsi, 8; cmp rsi, rcx;"
                  "jne 1b; ret");
ASSEMBLE(indexed, "1: movsxd rdx, dword ptr [rsi+rax*4]; addsd xmm0, [rdi+rdx*8]; inc rax;"
                  "cmp rax, rcx; jne 1b; ret");
ASSEMBLE(across, "1: addsd xmm0, [rsi]; add rsi, r8; dec rcx; jnz 1b; ret");
ASSEMBLE(chase, "1: mov rax, [rax]; dec rcx; jnz 1b; ret");
ASSEMBLE(pausing, "1: pause; cmp dword ptr [rdi], 0; je 1b; ret");
ASSEMBLE(polling, "1: mov eax, [rdi]; test eax, eax; je 1b; ret");
ASSEMBLE(fenced, "1: lock or qword ptr [rsp], 0; mov eax, [rdi+64]; cmp [rdi], eax; jle 1b; ret");
ASSEMBLE(hashing, "1: imul rax, [rdi]; inc rax; jnz 1b; ret");
ASSEMBLE(copy, "rep movsb; ret");
ASSEMBLE(no_loop, "1: ret; add rax, 1; jmp 1b");
ASSEMBLE(reswept, "2: xor eax, eax; 1: addsd xmm0, [rsi+rax*8]; addsd xmm0, [rdi+rax*8]; inc rax;"
                  "cmp rax, rcx; jne 1b; add rdi, r8; dec r9; jnz 2b; ret");

enum {
    RAX,
    RCX,
    RDX,
    RSI = 6,
    RDI,
    R8,
    MIB = 1 << 20,
};

static Loop *decode(const Code *code, uint64_t place)
{
    Span alike;
    return loop_decode(code, loop_locate(code, place, &alike));
}

static void test_mix(void)
{
    g_autoptr(Loop) vector = decode(CODE(triad), 0);
    g_assert_true(vector->countable && vector->has_counter && !vector->spins);
    g_assert_cmpfloat(vector->mix.flops[WIDTH_256], ==, 8);
    g_assert_cmpfloat(vector->mix.single_flops, ==, 0);
    g_assert_true(vector->strided == 3 && vector->wide == 3);
    g_autoptr(Loop) wide = decode(CODE(spilled), 0);
    g_assert_cmpfloat(wide->mix.flops[WIDTH_512], ==, 16);
    g_assert_cmpfloat(wide->mix.single_flops, ==, 16);
    g_autoptr(Loop) scalar = decode(CODE(count_down), 0);
    g_assert_cmpfloat(scalar->mix.flops[WIDTH_SCALAR], ==, 1);
    g_assert_true(scalar->mix.chain == 1 && scalar->strided == 1 && scalar->wide == 0);
}

static void test_kinds(void)
{
    g_autoptr(Loop) uncertain = decode(CODE(branchy), 0), gather = decode(CODE(indexed), 0);
    g_assert_false(uncertain->countable);
    g_assert_true(gather->gathers && gather->countable && gather->chased_loads == 0);
    g_autoptr(Loop) list = decode(CODE(chase), 0);
    g_assert_true(list->chased_loads == 1 && !list->spins && !list->countable);
    g_autoptr(Loop) pause = decode(CODE(pausing), 0), poll = decode(CODE(polling), 0);
    g_assert_true(pause->spins && poll->spins);
    g_autoptr(Loop) fence = decode(CODE(fenced), 0), hash = decode(CODE(hashing), 0);
    g_assert_true(fence->spins && !hash->spins);
    g_autoptr(Loop) string = decode(CODE(copy), 0);
    g_assert_true(string->countable && string->has_counter && string->strided == 2);
    g_assert_null(decode(CODE(no_loop), 1));
    g_autoptr(Loop) outer = decode(CODE(reswept), 0), inner = decode(CODE(reswept), 2);
    g_assert_true(outer->is_nest && !inner->is_nest);
    g_assert_true(loop_track(inner, 1)->reswept && !loop_track(inner, 2)->reswept);
}

static void test_position(void)
{
    Position position;
    g_autoptr(Loop) down = decode(CODE(count_down), 0);
    const Snapshot after_lea = {.variables = {[RSI] = 1040, [R8] = 10, [RCX] = 7}};
    loop_position(down, 8, &after_lea, &position);
    g_assert_cmpuint(position.values[1], ==, 1000);
    g_assert_cmpint(position.steps[1], ==, 40);
    g_assert_cmpfloat(position.remaining, ==, 6);

    g_autoptr(Loop) bounded = decode(CODE(spilled), 0);
    Snapshot snapshot = {.stack_words = 3, .variables = {[RSI] = 64, [REGISTER_COUNT + 2] = 640}};
    loop_position(bounded, 0, &snapshot, &position);
    g_assert_cmpfloat(position.remaining, ==, 8);
    snapshot.stack_words = 2;
    loop_position(bounded, 0, &snapshot, &position);
    g_assert_false(position.known);
}

static void add_tally(const Tally *tally, size_t row G_GNUC_UNUSED, void *data)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        ((Tally *)data)->amounts[metric] += tally->amounts[metric];
}

static const char *const USUAL_CACHES = "l3:1(size=32MiB) l2:2(size=1MiB) pu:1";

static LoopTimes *new_loop_times(const char *caches)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, caches);
    hwloc_topology_load(topology);
    const Step step = {.topology = topology, .cpus = hwloc_topology_get_topology_cpuset(topology)};
    LoopTimes *times = loop_times_new(&step, 2000);
    hwloc_topology_destroy(topology);
    return times;
}

/* A triad over rows of an array, again and again. Sizes are in elements. */
typedef struct {
    uint64_t length, pitch, rows;
    double speed; /* elements a nanosecond */
    bool in_place;
} Sweep;

static void place_thread(const Sweep *sweep, double nanoseconds, Snapshot *snapshot)
{
    const uint64_t done = (uint64_t)(nanoseconds * sweep->speed) / 4 * 4;
    const uint64_t row = done / sweep->length % sweep->rows, size = 8 * sweep->rows * sweep->pitch;
    snapshot->variables[RAX] = row * sweep->pitch + done % sweep->length;
    snapshot->variables[RCX] = row * sweep->pitch + sweep->length;
    snapshot->variables[RSI] = 64 * MIB;
    snapshot->variables[RDX] = 64 * MIB + size;
    snapshot->variables[RDI] = 64 * MIB + (sweep->in_place ? 0 : 2 * size);
}

/* What a second of the sweep gives, from 20 s of samples with random gaps. */
static Tally simulate(const Code *code, Sweep sweep, const char *caches)
{
    enum {
        RATE = 300,
        SECONDS = 20
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Pace) pace = pace_new(decode(code, 0));
    LoopTimes *times = new_loop_times(caches);
    Trail trail = {0};
    Tally tally = {0};
    Event sample = {.pid = 1, .tid = 1};
    double ran = 0;
    for (int i = 1; i <= RATE * SECONDS; i++) {
        const int gap = g_rand_int_range(random, 0, 2000000000 / RATE);
        ran += gap * g_rand_double_range(random, 0.95, 1.05);
        sample.time += gap + 2000;
        place_thread(&sweep, ran, &sample.snapshot);
        loop_times_count(times, &trail, &sample, pace, 0, (LoopTime){1.0 / RATE / SECONDS, 0});
        if (i % (RATE / 4) == 0)
            loop_times_settle(times, 0, add_tally, &tally);
    }
    trail_clear(&trail);
    loop_times_free(times);
    return tally;
}

static void assert_memory_stream(const Code *code, Sweep sweep, double bytes_per_element)
{
    const Tally tally = simulate(code, sweep, USUAL_CACHES);
    const double elements = sweep.speed * 1e9 * tally.amounts[METRIC_TIME_RATED];
    g_assert_cmpfloat(tally.amounts[METRIC_TIME_RATED], >, 0.9);
    g_assert_cmpfloat(tally.amounts[METRIC_TIME_STREAM], >, 0.9);
    g_assert_cmpfloat_with_epsilon(tally.amounts[METRIC_FLOP_RATE_256] / elements, 2, 0.06);
    g_assert_cmpfloat_with_epsilon(tally.amounts[METRIC_MEMORY_BANDWIDTH] / elements,
                                   bytes_per_element, 0.03 * bytes_per_element);
}

static void test_memory_rates(void)
{
    const Sweep whole = {16 * MIB, 16 * MIB, 1, 0.5, false};
    assert_memory_stream(CODE(triad), whole, 32);
    assert_memory_stream(CODE(triad_non_temporal), whole, 24);
    assert_memory_stream(CODE(triad), (Sweep){16 * MIB, 16 * MIB, 1, 0.5, true}, 24);
    assert_memory_stream(CODE(triad), (Sweep){1000, 1000, 20000, 0.5, false}, 32);
    assert_memory_stream(CODE(triad), (Sweep){1000, 5000, 20000, 0.5, false}, 32);
}

static void test_in_cache(void)
{
    for (uint64_t length = 256; 24 * length < 30 * MIB; length = length * 3 / 8 * 4) {
        for (int speed = 1; speed <= 64; speed *= 4) {
            const Sweep sweep = {length, length, 1, speed / 16.0, false};
            const Tally tally = simulate(CODE(triad), sweep, USUAL_CACHES);
            const double rated = tally.amounts[METRIC_TIME_RATED];
            g_assert_cmpfloat(tally.amounts[METRIC_TIME_STREAM], ==, 0);
            g_assert_cmpfloat(tally.amounts[METRIC_MEMORY_BANDWIDTH], ==, 0);
            g_assert_cmpfloat(tally.amounts[METRIC_TIME_CACHE_STREAM], >, 0.8);
            if (rated > 0.25)
                g_assert_cmpfloat_with_epsilon(
                    tally.amounts[METRIC_FLOP_RATE] / rated / (2e9 * sweep.speed), 1, 0.25);
        }
    }
}

static void test_cache_of_a_whole_host(void)
{
    const Sweep sweep = {4 * MIB, 4 * MIB, 1, 0.5, false};
    const Tally guest = simulate(CODE(triad), sweep, "l3:1(size=300MiB) l2:2(size=2MiB) pu:1");
    g_assert_cmpfloat(guest.amounts[METRIC_TIME_RATED], ==, 0);
    g_assert_cmpfloat(guest.amounts[METRIC_TIME_STREAM], ==, 0);
    const Tally host = simulate(CODE(triad), sweep, "l3:1(size=300MiB) l2:60(size=2MiB) pu:1");
    g_assert_cmpfloat(host.amounts[METRIC_TIME_RATED], >, 0.9);
    g_assert_cmpfloat(host.amounts[METRIC_MEMORY_BANDWIDTH], ==, 0);
}

static void test_loops_without_flops(void)
{
    const Sweep sweep = {256, 256, 1, 1, false};
    const Tally integers = simulate(CODE(hashing), sweep, USUAL_CACHES);
    g_assert_cmpfloat(integers.amounts[METRIC_TIME_NO_FLOPS], >, 0.99);
    g_assert_cmpfloat(simulate(CODE(triad), sweep, USUAL_CACHES).amounts[METRIC_TIME_NO_FLOPS], ==,
                      0);
}

/* What a second in a walk with that stride over that many bytes counts as. */
static Tally walk(uint64_t stride, uint64_t size)
{
    g_autoptr(Pace) pace = pace_new(decode(CODE(across), 0));
    LoopTimes *times = new_loop_times(USUAL_CACHES);
    Trail trail = {0};
    Tally tally = {0};
    Event sample = {.pid = 1, .tid = 1};
    for (uint64_t i = 0, count = size / stride; i < 300; i++, sample.time += 3333333) {
        const uint64_t done = i * i * 7919 % count;
        sample.snapshot =
            (Snapshot){.variables = {[RSI] = done * stride, [R8] = stride, [RCX] = count - done}};
        loop_times_count(times, &trail, &sample, pace, 0, (LoopTime){1.0 / 300, 0});
    }
    loop_times_settle(times, 0, add_tally, &tally);
    trail_clear(&trail);
    loop_times_free(times);
    return tally;
}

static void test_far_strides(void)
{
    g_assert_cmpfloat(walk(8000, 64 * MIB).amounts[METRIC_TIME_CHASE], >, 0.99);
    g_assert_cmpfloat(walk(8000, MIB / 2).amounts[METRIC_TIME_CHASE], ==, 0);
    g_assert_cmpfloat(walk(64, 64 * MIB).amounts[METRIC_TIME_CHASE], ==, 0);
}

/* Real loops with bytes changed, and snapshots of noise, for the sanitizers. */
static void test_damaged_code(void)
{
    const Code *const seeds[] = {CODE(triad), CODE(reswept), CODE(indexed), CODE(spilled)};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    LoopTimes *times = new_loop_times(USUAL_CACHES);
    Trail trail = {0};
    Tally tally = {0};
    Event sample = {.snapshot.stack_words = STACK_WORDS};
    for (int round = 0; round < 3000; round++) {
        const Code *seed = seeds[round % G_N_ELEMENTS(seeds)];
        g_autofree uint8_t *bytes = g_memdup2(seed->bytes, seed->span.end);
        for (int i = 0; i <= round % 5; i++)
            bytes[g_rand_int_range(random, 0, seed->span.end)] = g_rand_int(random);
        g_autoptr(Atlas) atlas = atlas_new();
        for (uint64_t place = 0; place < seed->span.end; place++) {
            Pace *pace;
            if (!atlas_recall(atlas, place, &pace))
                pace = atlas_explore(atlas, &(Code){bytes, seed->span}, place);
            g_assert_true(!pace || span_holds(pace_loop(pace)->body, place));
            for (int i = 0; i < REGISTER_COUNT; i++)
                sample.snapshot.variables[i] += (uint64_t)g_rand_int(random) << round % 40;
            sample.time += 20000;
            loop_times_count(times, &trail, &sample, pace, place, (LoopTime){1, 0});
        }
        loop_times_settle(times, 0, add_tally, &tally);
    }
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        g_assert_true(isfinite(tally.amounts[metric]));
    trail_clear(&trail);
    loop_times_free(times);
}

static void test_without_decoder(void)
{
    Span alike;
    g_assert_cmpuint(loop_locate(CODE(triad), 0, &alike).end, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (!has_decoder) {
        g_test_add_func("/code/without-decoder", test_without_decoder);
        return g_test_run();
    }
    g_test_add_func("/code/mix", test_mix);
    g_test_add_func("/code/far-strides", test_far_strides);
    g_test_add_func("/code/kinds", test_kinds);
    g_test_add_func("/code/position", test_position);
    g_test_add_func("/code/memory-rates", test_memory_rates);
    g_test_add_func("/code/in-cache", test_in_cache);
    g_test_add_func("/code/cache-of-a-whole-host", test_cache_of_a_whole_host);
    g_test_add_func("/code/loops-without-flops", test_loops_without_flops);
    g_test_add_func("/code/damaged-code", test_damaged_code);
    return g_test_run();
}
