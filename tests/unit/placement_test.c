/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/placement.h"

#include <glib.h>
#include <stdbool.h>

enum {
    SEED = 20,
    TRIALS = 150,
};

static const char *const SYNTHETIC[] = {
    "core:2 pu:1",
    "core:1 pu:2",
    "pu:6",
    "pack:2 [numa] core:6 pu:2(indexes=2*12:1*2)",
    "pack:2 group:2 [numa] l3:3 core:4 pu:2",
    "pack:2 l3:1 group:4 [numa] core:13 pu:2",
    "pack:1 group:4 [numa] [numa] l2:8 core:2 pu:4",
};

typedef struct {
    hwloc_topology_t topology;
    hwloc_cpuset_t cpus;
    int tasks;
    int threads;
    hwloc_cpuset_t masks[PLACEMENT_MAX_CPUS];
} Case;

static hwloc_topology_t load(const char *synthetic, const char *file)
{
    hwloc_topology_t topology;
    g_assert_cmpint(hwloc_topology_init(&topology), ==, 0);
    g_assert_cmpint(file ? hwloc_topology_set_xml(topology, file)
                         : hwloc_topology_set_synthetic(topology, synthetic),
                    ==, 0);
    g_assert_cmpint(hwloc_topology_load(topology), ==, 0);
    return topology;
}

static int share(Case *test)
{
    for (int task = 0; task < test->tasks; task++)
        test->masks[task] = hwloc_bitmap_alloc();
    const PlacementRequest request = {test->cpus, test->tasks, test->threads};
    return placement_share(test->topology, &request, test->masks);
}

static void clear(Case *test)
{
    for (int task = 0; task < test->tasks; task++)
        hwloc_bitmap_free(test->masks[task]);
    hwloc_bitmap_free(test->cpus);
}

static void assert_shares(const char *machine, const char *cpus, int tasks, int threads,
                          const char *expected)
{
    Case test = {load(machine, NULL), hwloc_bitmap_alloc(), tasks, threads, {0}};
    g_autoptr(GString) plan = g_string_new(NULL);
    hwloc_bitmap_list_sscanf(test.cpus, cpus);
    const bool shared = share(&test) == 0;
    for (int task = 0; shared && task < tasks; task++) {
        char list[256];
        hwloc_bitmap_list_snprintf(list, sizeof list, test.masks[task]);
        g_string_append_printf(plan, "%s%s", task ? ";" : "", list);
    }
    g_assert_cmpstr(plan->str, ==, expected);
    clear(&test);
    hwloc_topology_destroy(test.topology);
}

static void test_examples(void)
{
    const char *sockets = "pack:2 [numa] core:6 pu:1";
    const char *smt = "core:4 pu:2(indexes=0,4,1,5,2,6,3,7)";
    assert_shares(sockets, "0-11", 4, 1, "0-2;3-5;6-8;9-11");
    assert_shares(sockets, "0-11", 3, 1, "0-5;6-8;9-11");
    assert_shares(sockets, "0-11", 3, 4, "0-3;4-7;8-11");
    assert_shares(sockets, "3-10", 2, 1, "3-5;6-10");
    assert_shares(sockets, "5-11", 2, 1, "5-8;9-11");
    assert_shares(sockets, "0-1", 3, 1, "");
    assert_shares(sockets, "10-13", 2, 1, "");
    assert_shares("pack:2 [numa] l3:6 core:2 pu:1", "0-23", 4, 1, "0-5;6-11;12-17;18-23");
    assert_shares(smt, "0-7", 2, 4, "0-1,4-5;2-3,6-7");
    assert_shares(smt, "0-1,4-5", 4, 1, "0;4;1;5");
    assert_shares(smt, "0-2,4-6", 2, 3, "0-1,4;2,5-6");
}

/* What Slurm gives: the whole node, a run of cores, or cores here and there. */
static hwloc_cpuset_t pick_cpus(hwloc_topology_t topology, GRand *random)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    const int cores = (int)hwloc_get_nbobjs_by_depth(topology, depth);
    const int style = g_rand_int_range(random, 0, 4);
    const int first = style == 0 ? 0 : g_rand_int_range(random, 0, cores);
    const int end = style == 0 ? cores : g_rand_int_range(random, first + 1, cores + 1);
    const double density = style < 2 ? 1 : g_rand_double(random);
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    for (int core = first; core < end; core++) {
        if (core == first || g_rand_double(random) < density)
            hwloc_bitmap_or(cpus, cpus, hwloc_get_obj_by_depth(topology, depth, core)->cpuset);
    }
    return cpus;
}

static hwloc_obj_t next_cpu(const Case *test, hwloc_obj_t cpu)
{
    return hwloc_get_next_obj_inside_cpuset_by_type(test->topology, test->cpus, HWLOC_OBJ_PU, cpu);
}

/* In the topology's order, the CPUs belong to task 0, then 1, and so on, and to no other. */
static void assert_compact_partition(const Case *test)
{
    int task = 0;
    int total = 0;
    for (hwloc_obj_t cpu = NULL; (cpu = next_cpu(test, cpu));) {
        task += !hwloc_bitmap_isset(test->masks[task], cpu->os_index);
        g_assert_cmpint(task, <, test->tasks);
        g_assert_true(hwloc_bitmap_isset(test->masks[task], cpu->os_index));
    }
    for (task = 0; task < test->tasks; task++)
        total += hwloc_bitmap_weight(test->masks[task]);
    g_assert_cmpint(total, ==, hwloc_bitmap_weight(test->cpus));
}

static void assert_enough_for_each(const Case *test)
{
    const int cpus = hwloc_bitmap_weight(test->cpus);
    const int cores = placement_count_cores(test->topology, test->cpus);
    int cores_touched = 0;
    for (int task = 0; task < test->tasks; task++) {
        const int own_cores = placement_count_cores(test->topology, test->masks[task]);
        g_assert_cmpint(hwloc_bitmap_weight(test->masks[task]), >=,
                        MIN(test->threads, cpus / test->tasks));
        g_assert_cmpint(own_cores, >=, MIN(test->threads, cores / test->tasks));
        cores_touched += own_cores;
    }
    if (test->threads <= cores / test->tasks)
        g_assert_cmpint(cores_touched, ==, cores);
}

/* If tasks of the least size could fill every domain on its own, none may lie in two. */
static void assert_no_needless_straddling(const Case *test, hwloc_obj_type_t type)
{
    const int even = placement_count_cores(test->topology, test->cpus) / test->tasks;
    const int least = MAX(test->threads, (even + 1) / 2);
    int domains = 0;
    int room = 0;
    int pieces = 0;
    bool each_has_room = least <= even;
    hwloc_cpuset_t part = hwloc_bitmap_alloc();
    hwloc_cpuset_t seen = hwloc_bitmap_alloc();
    for (hwloc_obj_t domain = NULL;
         (domain = hwloc_get_next_obj_by_type(test->topology, type, domain));) {
        hwloc_bitmap_and(part, domain->cpuset, test->cpus);
        if (hwloc_bitmap_isincluded(part, seen))
            continue;
        hwloc_bitmap_or(seen, seen, part);
        domains++;
        room += placement_count_cores(test->topology, part) / least;
        each_has_room &= placement_count_cores(test->topology, part) >= least;
        for (int task = 0; task < test->tasks; task++)
            pieces += hwloc_bitmap_intersects(part, test->masks[task]);
    }
    if (each_has_room && domains <= test->tasks && test->tasks <= room)
        g_assert_cmpint(pieces, ==, test->tasks);
    hwloc_bitmap_free(seen);
    hwloc_bitmap_free(part);
}

static void check_properties(hwloc_topology_t topology)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    const bool caches_nest_in_domains = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE) >=
                                        hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    for (int trial = 0; trial < TRIALS; trial++) {
        Case test = {.topology = topology, .cpus = pick_cpus(topology, random)};
        const int cpus = hwloc_bitmap_weight(test.cpus);
        test.tasks = g_rand_int_range(random, 1, MIN(cpus, trial % 2 ? 8 : cpus) + 1);
        test.threads = trial % 3 ? 1 : g_rand_int_range(random, 1, cpus / test.tasks + 2);
        g_assert_cmpint(share(&test), ==, 0);
        assert_compact_partition(&test);
        assert_enough_for_each(&test);
        assert_no_needless_straddling(&test, HWLOC_OBJ_NUMANODE);
        if (caches_nest_in_domains)
            assert_no_needless_straddling(&test, HWLOC_OBJ_L3CACHE);
        clear(&test);
    }
    hwloc_topology_destroy(topology);
}

static void test_synthetic_machines(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SYNTHETIC); i++)
        check_properties(load(SYNTHETIC[i], NULL));
}

static void test_recorded_machines(void)
{
    const char *data = g_getenv("NPERF_PUBLIC_DATA");
    g_autofree char *folder = g_build_filename(data ? data : "../shared/data", "topologies", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    if (!files) {
        g_test_skip_printf("the public topologies are not in %s", folder);
        return;
    }
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".xml"))
            check_properties(load(NULL, path));
    }
}

static void test_largest_machine(void)
{
    hwloc_topology_t topology = load("pack:16 [numa] l3:16 core:8 pu:2", NULL);
    Case test = {topology, hwloc_bitmap_dup(hwloc_get_root_obj(topology)->cpuset), 512, 1, {0}};
    g_assert_cmpint(share(&test), ==, 0);
    assert_compact_partition(&test);
    for (int task = 0; task < test.tasks; task++)
        g_assert_cmpint(hwloc_bitmap_weight(test.masks[task]), ==, 8);
    clear(&test);
    hwloc_topology_destroy(topology);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/examples", test_examples);
    g_test_add_func("/placement/synthetic-machines", test_synthetic_machines);
    g_test_add_func("/placement/recorded-machines", test_recorded_machines);
    g_test_add_func("/placement/largest-machine", test_largest_machine);
    return g_test_run();
}
