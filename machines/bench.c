/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node's cores and memory. team.c runs the threads. */
#include "machines/bench.h"

#include "common/error.h"
#include "common/units.h"

#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    CURVE_DENSE_CORES = 4, /* up to here, the curve has every number of cores */
};

/* A virtual machine may report a small L3 cache and run on one of 500 MB. */
static const double SMALLEST_ARENA = 1 << 30;
static const double ARENA_PER_CACHE = 8;
static const double LEAST_ARENA_PER_CACHE = 3;
static const double SHARE_OF_FREE_MEMORY = 0.5;

/* The number of different values that a member of Cpu has. */
static int count_distinct(const GArray *cpus, size_t member)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint i = 0; i < cpus->len; i++)
        g_hash_table_add(seen, (char *)&g_array_index(cpus, Cpu, i) + member);
    return (int)g_hash_table_size(seen);
}

static int fullest_domain_first(const void *a, const void *b, void *cores_in_domain)
{
    const Cpu *first = a, *second = b;
    const int *counts = cores_in_domain;
    if (counts[first->numa] != counts[second->numa])
        return counts[second->numa] - counts[first->numa];
    return first->numa != second->numa ? first->numa - second->numa : first->core - second->core;
}

static bool find_cores(Bench *bench, GError **error)
{
    g_autoptr(Bitmap) allowed = hwloc_bitmap_alloc();
    hwloc_get_cpubind(bench->topology, allowed, HWLOC_CPUBIND_THREAD);
    g_autofree int *cores_in_domain = g_new0(int, RECORD_MAX_CPUS);
    g_autofree bool *taken = g_new0(bool, RECORD_MAX_CPUS);
    for (guint i = 0; i < bench->node->cpus->len; i++) {
        const Cpu cpu = g_array_index(bench->node->cpus, Cpu, i);
        if (taken[cpu.core] || !hwloc_bitmap_isset(allowed, (unsigned)cpu.cpu))
            continue;
        taken[cpu.core] = true;
        cores_in_domain[cpu.numa]++;
        g_array_append_val(bench->cores, cpu);
    }
    if (bench->cores->len == 0)
        return fail(error, "cannot find the CPUs that this process may use");

    g_array_sort_with_data(bench->cores, fullest_domain_first, cores_in_domain);
    bench->domain_cores = cores_in_domain[g_array_index(bench->cores, Cpu, 0).numa];
    bench->arenas = count_distinct(bench->cores, offsetof(Cpu, numa));
    return true;
}

/* With sub-NUMA clustering, a socket's L3 cache is shown whole but serves each domain apart. */
static void describe_cache(Bench *bench, LevelKind kind, hwloc_obj_type_t type)
{
    const Cpu first = g_array_index(bench->cores, Cpu, 0);
    hwloc_obj_t cpu = hwloc_get_pu_obj_by_os_index(bench->topology, (unsigned)first.cpu);
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(bench->topology, type, cpu);
    if (!cache || cache->attr->cache.size == 0)
        return;
    const int cores = MAX(
        hwloc_get_nbobjs_inside_cpuset_by_type(bench->topology, cache->cpuset, HWLOC_OBJ_CORE), 1);
    Level *level = &bench->layout->levels[kind];
    level->described = true;
    level->shared_by = MIN(cores, machine_domain_cores(bench->layout));
    level->size = floor((double)cache->attr->cache.size * level->shared_by / cores);
}

static void describe_layout(Bench *bench)
{
    const char *model = record_fact(bench->node, FACT_NODE_CPU_MODEL);
    Machine *layout = bench->layout = machine_new(NULL);
    layout->cpu_model = model ? g_strstrip(g_strdup(model)) : NULL;
    layout->cores = count_distinct(bench->node->cpus, offsetof(Cpu, core));
    layout->sockets = count_distinct(bench->node->cpus, offsetof(Cpu, socket));
    layout->numa_domains = count_distinct(bench->node->cpus, offsetof(Cpu, numa));
    describe_cache(bench, LEVEL_L1, HWLOC_OBJ_L1CACHE);
    describe_cache(bench, LEVEL_L2, HWLOC_OBJ_L2CACHE);
    describe_cache(bench, LEVEL_L3, HWLOC_OBJ_L3CACHE);
    layout->levels[LEVEL_MEMORY].described = true;
}

Bench *bench_new(GError **error)
{
    g_autoptr(Bench) bench = g_new0(Bench, 1);
    bench->node = record_new();
    bench->cores = g_array_new(FALSE, FALSE, sizeof(Cpu));
    bench->kernels = kernel_set(0);
    if (!bench->kernels) {
        error_set(error, "nperf has benchmark kernels for x86-64 and AArch64 only");
        return NULL;
    }
    bench->topology = node_load_topology(error);
    if (!bench->topology)
        return NULL;
    node_add_cpus(bench->node, bench->topology);
    if (!find_cores(bench, error))
        return NULL;
    node_set_facts(bench->node, bench->topology, g_array_index(bench->cores, Cpu, 0).cpu);
    describe_layout(bench);
    return g_steal_pointer(&bench);
}

void bench_free(Bench *bench)
{
    if (!bench)
        return;
    if (bench->memory)
        munmap(bench->memory, bench->arena_bytes * (size_t)bench->arenas);
    if (bench->topology)
        hwloc_topology_destroy(bench->topology);
    g_array_unref(bench->cores);
    machine_free(bench->layout);
    record_free(bench->node);
    g_free(bench);
}

bool bench_has_node(const Bench *bench)
{
    return (int)bench->cores->len == bench->layout->cores;
}

GArray *bench_core_counts(const Bench *bench)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(int));
    for (int cores = 1; cores < bench->domain_cores;) {
        g_array_append_val(counts, cores);
        cores += cores < CURVE_DENSE_CORES ? 1 : (int)(1U << (g_bit_storage(cores) - 2));
    }
    g_array_append_val(counts, bench->domain_cores);
    if (bench_has_node(bench) && bench->layout->cores > bench->domain_cores)
        g_array_append_val(counts, bench->layout->cores);
    return counts;
}

size_t bench_slice(const Bench *bench, int cores)
{
    const size_t doubles = bench->arena_bytes / sizeof(double) / MIN(cores, bench->domain_cores);
    return doubles - doubles % PAGE_DOUBLES;
}

/* The number after a word in a file of the kernel's; INFINITY if there is none. */
static double number_after(const char *path, const char *word)
{
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, word) : NULL;
    const double number = found ? g_ascii_strtod(found + strlen(word), NULL) : 0;
    return number > 0 ? number : INFINITY;
}

/* The least limit of this process's cgroup and of those above it. */
static double cgroup_limit(const char *pattern, const char *mount, const char *file)
{
    g_autofree char *groups = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL))
        return INFINITY;
    g_auto(GStrv) parts = g_regex_split_simple(pattern, groups, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    double limit = INFINITY;
    for (char *group = g_strv_length(parts) > 1 ? parts[1] : NULL; group;) {
        g_autofree char *path = g_build_filename(mount, group, file, NULL);
        limit = fmin(limit, number_after(path, ""));
        char *slash = strrchr(group, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    return limit;
}

static double free_memory(void)
{
    const double limit =
        fmin(cgroup_limit("^0::(.*)$", "/sys/fs/cgroup", "memory.max"),
             cgroup_limit(":memory:(.*)$", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    return fmin(limit, number_after("/proc/meminfo", "MemAvailable:") * 1024);
}

static double domain_cache_bytes(const Bench *bench)
{
    double bytes = 0;
    for (LevelKind kind = LEVEL_L2; kind <= LEVEL_L3; kind++) {
        const Level *level = &bench->layout->levels[kind];
        if (level->described)
            bytes += level->size * ceil((double)bench->domain_cores / level->shared_by);
    }
    return bytes;
}

static void fill_with_ones(const void *task, double *slice, G_GNUC_UNUSED long repetitions)
{
    const size_t count = *(const size_t *)task;
    for (size_t i = 0; i < count; i++)
        slice[i] = 1;
}

bool bench_allocate(Bench *bench, GError **error)
{
    if (bench->memory)
        return true;
    const double caches = domain_cache_bytes(bench);
    const double bytes = fmin(fmax(SMALLEST_ARENA, ARENA_PER_CACHE * caches),
                              SHARE_OF_FREE_MEMORY * free_memory() / bench->arenas);
    const double least = fmax(LEAST_ARENA_PER_CACHE * caches, SMALLEST_ARENA / 4);
    if (bytes < least)
        return fail(error, "the benchmark needs %s of free memory to get past the caches",
                    quantity(least * bench->arenas / SHARE_OF_FREE_MEMORY, "B").text);

    bench->arena_bytes = (size_t)bytes / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    const size_t total = bench->arena_bytes * (size_t)bench->arenas;
    void *memory = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return fail_errno(error, "cannot get %s for the benchmark", quantity(total, "B").text);
    madvise(memory, total, MADV_HUGEPAGE);
    bench->memory = memory;

    /* A page lies in the domain of the thread that touches it first. */
    const size_t slice = bench_slice(bench, (int)bench->cores->len);
    Probe fill = {fill_with_ones, &slice, (int)bench->cores->len, .trials = 0};
    return bench_run(bench, &fill, error);
}
