/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/binding.h"
#include "spank/nearness.h"
#include "tests/unit/imported.h"

enum {
    TASKS = 4
};

/* Four GPUs in the reverse order of their NUMA domains, as on many boards with one EPYC. */
static void make_node(void)
{
    for (int gpu = 0; gpu < TASKS; gpu++) {
        g_autofree char *entry =
            g_strdup_printf("proc/driver/nvidia/gpus/0000:%d1:00.0/information", gpu);
        g_autofree char *list =
            g_strdup_printf("sys/bus/pci/devices/0000:%d1:00.0/local_cpulist", gpu);
        g_autofree char *cpus = g_strdup_printf("%d-%d\n", 12 - 4 * gpu, 15 - 4 * gpu);
        scratch_file(entry, "");
        scratch_file(list, cpus);
    }
}

/* Of tasks that have four CPUs each, in order: their first CPUs afterwards. */
static void assert_arranged(const int gpus[TASKS], const int firsts[TASKS])
{
    hwloc_cpuset_t masks[TASKS];
    for (int task = 0; task < TASKS; task++) {
        masks[task] = hwloc_bitmap_alloc();
        hwloc_bitmap_set_range(masks[task], 4 * task, 4 * task + 3);
    }
    nearness_arrange(scratch_folder, gpus, masks, TASKS);
    for (int task = 0; task < TASKS; task++) {
        g_assert_cmpint(hwloc_bitmap_first(masks[task]), ==, firsts[task]);
        hwloc_bitmap_free(masks[task]);
    }
}

static void test_arranging(void)
{
    assert_arranged((int[]){0, 1, 2, 3}, (int[]){0, 4, 8, 12});
    make_node();
    assert_arranged((int[]){0, 1, 2, 3}, (int[]){12, 8, 4, 0});
    assert_arranged((int[]){2, 1, 0, 3}, (int[]){4, 8, 12, 0});
    assert_arranged((int[]){0, 1, 2, 9}, (int[]){0, 4, 8, 12});
}

static Binding decide(const char *gpus, const char *other)
{
    const char *environment[] = {gpus, other, NULL};
    return binding_decide(
        &(BindingStep){.tasks = 2, .program = "a", .environment = (char **)environment});
}

static void test_which_gpu_a_task_has(void)
{
    g_assert_true(decide("SLURM_STEP_GPUS=0,3", "SLURM_TRES_BIND=gpu:per_task:1").one_gpu_each);
    g_assert_cmpint(decide("SLURM_STEP_GPUS=0,3", NULL).gpus[1], ==, 3);
    g_assert_false(decide("SLURM_STEP_GPUS=0,3", "SLURM_TRES_BIND=gpu:closest").one_gpu_each);
    static const char *const others[] = {"0",  "0,1,2", "0,-1", "0,99999999999999999999",
                                         "0,", "a,b"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *entry = g_strconcat("SLURM_STEP_GPUS=", others[i], NULL);
        g_assert_false(decide(entry, NULL).one_gpu_each);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/nearness/arranging", test_arranging);
    g_test_add_func("/nearness/which-gpu-a-task-has", test_which_gpu_a_task_has);
    return run_with_scratch_folder();
}
