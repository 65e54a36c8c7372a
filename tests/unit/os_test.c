/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The texts follow proc(5) and the kernel's documentation of both versions of cgroups. */
#include "collector/os/cgroup.h"
#include "collector/os/file_io.h"
#include "collector/os/placement.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define STAT_AFTER_NAME                                                                            \
    " D 7 42 42 0 -1 4194368 100 2000 3 40 500 60 700 80 20 -5 9 0 12345 1000000 250 "             \
    "18446744073709551615 1 1 0 0 0 0 0 0 0 0 0 0 17 71 0 0 0 0 0 0 0 0 0 0 0\n"

static char *scratch;

static void write_file(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

/* "@" stands for the test's folder. */
static GArray *mounts_of(const char *mountinfo)
{
    g_autoptr(GString) text = g_string_new(mountinfo);
    g_string_replace(text, "@", scratch, 0);
    write_file("mountinfo", text->str);
    g_autofree char *path = g_build_filename(scratch, "mountinfo", NULL);
    return mounts_load(path);
}

static void test_stat(void)
{
    const double tick = 1.0 / (double)sysconf(_SC_CLK_TCK);
    ProcStat stat;
    g_assert_true(proc_stat_parse("42 (a) R 1\n(b)" STAT_AFTER_NAME, &stat));
    g_assert_cmpstr(stat.name, ==, "a) R 1\n(b");
    g_assert_true(stat.state == 'D' && stat.parent == 7 && stat.forked_only);
    g_assert_true(stat.faults == 103 && stat.child_faults == 2040 && stat.resident_pages == 250);
    g_assert_true(stat.threads == 9 && stat.start_ticks == 12345 && stat.cpu == 71);
    g_assert_cmpfloat_with_epsilon(stat.system_seconds, 60 * tick, 1e-9);
    g_assert_cmpfloat_with_epsilon(stat.child_seconds, 780 * tick, 1e-9);
    g_assert_false(proc_stat_parse("42 (cut) S 1 2 3", &stat));
}

static void test_damaged_text(void)
{
    static const char sound[] = "42 (a name that is longer than the kernel's)" STAT_AFTER_NAME;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 20000; round++) {
        const int length = g_rand_int_range(random, 1, sizeof sound);
        g_autofree char *text = g_strndup(sound, length);
        text[g_rand_int_range(random, 0, length)] = "() \n-9x"[g_rand_int_range(random, 0, 7)];
        ProcStat stat;
        if (proc_stat_parse(text, &stat))
            g_assert_cmpuint(strlen(stat.name), <, sizeof stat.name);
        g_assert_false(keyed_number(text, "42") < 0);
    }
}

static void test_keyed_number(void)
{
    const char *text = "cancelled_write_bytes: 1\nwrite_bytes: 2\nfile_mapped 3\nfile 4\n"
                       "se.nr_migrations      :     5\nVmHWM:\t  6 kB\n";
    g_assert_cmpfloat(keyed_number(text, "write_bytes"), ==, 2);
    g_assert_cmpfloat(keyed_number(text, "file"), ==, 4);
    g_assert_cmpfloat(keyed_number(text, "se.nr_migrations"), ==, 5);
    g_assert_cmpfloat(keyed_number(text, "VmHWM"), ==, 6);
    g_assert_true(isnan(keyed_number(text, "mapped")));
}

static void test_long_list(void)
{
    g_autoptr(GString) text = g_string_new("0\n");
    for (int pid = 1; pid <= 9000; pid++)
        g_string_append_printf(text, "%d\n", pid);
    write_file("list", text->str);
    g_auto(KernelFile) file = {0};
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    kernel_file_read_ids(&file, pids, "%s/list", scratch);
    g_assert_cmpuint(pids->len, ==, 9000);
    for (guint i = 0; i < pids->len; i++)
        g_assert_cmpint(g_array_index(pids, pid_t, i), ==, i + 1);
}

static void write_in(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    write_file(path, text);
}

static void assert_sample_step(Cgroup *cgroup)
{
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    cgroup_list_members(cgroup, pids);
    g_assert_cmpuint(pids->len, ==, 3);
    g_assert_cmpfloat_with_epsilon(cgroup_cpu_seconds(cgroup), 2.5, 1e-9);
    g_assert_true(cgroup_is_frozen(cgroup));
    CgroupMemory memory;
    g_assert_true(cgroup_read_memory(cgroup, &memory));
    g_assert_true(memory.used == 1200 && memory.cache == 500);
    g_assert_true(memory.charged == 1800 && memory.peak == 9000);
}

static void test_cgroup_v1(void)
{
    g_autoptr(GArray) mounts =
        mounts_of("30 25 0:26 / @/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
                  "31 25 0:27 /outer @/with\\040blank rw - cgroup cgroup rw,memory\n"
                  "32 25 0:28 / @/freezer rw - cgroup cgroup rw,freezer\n"
                  "33 25 0:29 / @/unified rw - cgroup2 cgroup2 rw\n");
#define STEP "/slurm_n1/uid_7/job_9/step_batch"
    write_file("cpu,cpuacct" STEP "/cpuacct.usage", "2500000000\n");
    write_file("freezer" STEP "/freezer.state", "FROZEN\n");
    write_file("freezer" STEP "/cgroup.procs", "11\n12\n13\n");
    write_file("with blank" STEP "/memory.stat",
               "cache 1\nrss 1\nshmem 1\ntotal_cache 700\ntotal_rss 1000\ntotal_rss_huge 0\n"
               "total_shmem 200\n");
    write_file("with blank" STEP "/memory.usage_in_bytes", "1800\n");
    write_file("with blank" STEP "/memory.max_usage_in_bytes", "9000\n");
    g_autoptr(Cgroup) cgroup = cgroup_new(
        "6:freezer:" STEP "\n4:memory:/outer" STEP "/task_0\n2:cpu,cpuacct:" STEP "/task_0\n0::/\n",
        "6:freezer:/\n4:memory:/outer\n2:cpu,cpuacct:/\n0::/\n", mounts);
    assert_sample_step(cgroup);
}

static void test_cgroup_v2(void)
{
    static const char *const steps[] = {
        "/system.slice/slurmstepd.scope/job_9/step_0",
        "/system.slice/n1_slurmstepd.scope/job_9/step_batch",
        "/system.slice/slurmstepd.scope/s8FKQ3V1N2AB00/step_3",
    };
    g_autoptr(GArray) mounts = mounts_of("33 25 0:29 / @ rw - cgroup2 cgroup2 rw,nsdelegate\n");
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        write_in(steps[i], "slurm/cgroup.procs", "10\n");
        write_in(steps[i], "user/task_0/cgroup.procs", "11\n12\n");
        write_in(steps[i], "user/task_1/cgroup.procs", "13\n");
        write_in(steps[i], "user/cpu.stat", "usage_usec 2500000\nuser_usec 1\nsystem_usec 1\n");
        write_in(steps[i], "user/cgroup.events", "populated 1\nfrozen 1\n");
        write_in(steps[i], "user/memory.stat", "anon 1000\nfile 700\nkernel 100\nshmem 200\n");
        write_in(steps[i], "user/memory.current", "1800\n");
        write_in(steps[i], "user/memory.peak", "9000\n");
        g_autofree char *running = g_strdup_printf("0::%s/user/task_1\n", steps[i]);
        g_autofree char *beside = g_strdup_printf("0::%s/slurm\n", steps[i]);
        g_autoptr(Cgroup) cgroup = cgroup_new(running, beside, mounts);
        assert_sample_step(cgroup);
        g_autoptr(Cgroup) early = cgroup_new(beside, "0::/nperf\n", mounts);
        assert_sample_step(early);
    }
}

static void test_foreign_cgroups(void)
{
    static const char *const cases[][2] = {
        {"0::/job_9/step_0/user/task_0\n", "0::/job_9/step_0/user/task_0\n"}, /* nperf run */
        {"0::/slurmd.service\n", "0::/nperf\n"},                              /* linuxproc */
        {"", ""},
    };
    g_autoptr(GArray) mounts = mounts_of("33 25 0:29 / @ rw - cgroup2 cgroup2 rw\nnonsense - \n");
    write_file("job_9/step_0/user/cpu.stat", "usage_usec 1\n");
    write_file("slurmd.service/cpu.stat", "usage_usec 1\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Cgroup) cgroup = cgroup_new(cases[i][0], cases[i][1], mounts);
        g_assert_true(isnan(cgroup_cpu_seconds(cgroup)));
    }
}

static void test_targets(void)
{
    g_autoptr(GArray) mounts = mounts_of("1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                         "2 1 0:50 / /work rw - lustre 10.0.0.1:/work rw\n"
                                         "3 2 8:2 / /work/local rw - xfs /dev/sda2 rw\n");
    g_assert_cmpint(file_io_target("/work/a", mounts), ==, TARGET_NETWORK_FILE);
    g_assert_cmpint(file_io_target("/work/local/a", mounts), ==, TARGET_LOCAL_FILE);
    g_assert_cmpint(file_io_target("/workshop", mounts), ==, TARGET_LOCAL_FILE);
    g_assert_cmpint(file_io_target("pipe:[7]", mounts), ==, TARGET_STREAM);
    g_assert_cmpint(file_io_target("/dev/pts/0", mounts), ==, TARGET_STREAM);
    g_assert_cmpint(file_io_target("/dev/null", mounts), ==, TARGET_NOTHING);
}

static double cpu_after(Process *parent, double child_seconds)
{
    parent->total[TALLY_CHILD_CPU] = child_seconds;
    process_settle(parent);
    return parent->change[TALLY_CHILD_CPU];
}

static void test_debts(void)
{
    const Process child = {.counted = {[TALLY_CPU] = 10, [TALLY_CHILD_CPU] = 5}};
    Process parent = {0};
    process_bequeath(&child, &parent);
    g_assert_cmpfloat(cpu_after(&parent, 16), ==, 1);

    /* It ended just after its parent was read. */
    process_bequeath(&child, &parent);
    g_assert_cmpfloat(cpu_after(&parent, 16), ==, 0);
    g_assert_cmpfloat(cpu_after(&parent, 33), ==, 2);

    /* Nobody waited for it. */
    process_bequeath(&child, &parent);
    g_assert_cmpfloat(cpu_after(&parent, 33) + cpu_after(&parent, 33), ==, 0);
    g_assert_cmpfloat(cpu_after(&parent, 36), ==, 3);
}

static void test_remote_share(void)
{
    const double first[] = {8, 0}, second[] = {0, 3}, even[] = {5, 5}, none[] = {0, 0};
    g_assert_cmpfloat(placement_remote_share(first, first, 2), ==, 0);
    g_assert_cmpfloat(placement_remote_share(even, even, 2), ==, 0);
    g_assert_cmpfloat(placement_remote_share(first, even, 2), ==, 0.5);
    g_assert_cmpfloat(placement_remote_share(first, second, 2), ==, 1);
    g_assert_true(isnan(placement_remote_share(first, none, 2)));
}

static void test_picked_pages(void)
{
    guintptr pages[40];
    g_assert_false(placement_pick_pages("100000-200000 r-xp 0 08:01 7 /a\n", pages, 40));
    g_assert_true(placement_pick_pages("100000-200000 rw-p 0 00:00 0 [heap]\n"
                                       "200000-900000 ---p 0 00:00 0\n"
                                       "900000-c00000 rw-p 0 00:00 0\n",
                                       pages, 40));
    for (int i = 0; i < 40; i++)
        g_assert_true(i < 10 ? pages[i] >= 0x100000 && pages[i] < 0x200000
                             : pages[i] >= 0x900000 && pages[i] < 0xc00000);
}

/* On made-up topologies, in which this process's CPU has the first domain or the second. */
static double own_remote_share(const char *description, int cpu)
{
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, description);
    hwloc_topology_load(topology);
    g_autoptr(GArray) mounts = mounts_of("");
    Family *family = family_new(&(pid_t){getpid()}, 1, false, mounts);
    family_update(family);
    const Process *process = family->processes->pdata[0];
    for (guint i = 0; i < process->threads.awake->len; i++)
        ((Thread *)process->threads.awake->pdata[i])->cpu = cpu;
    double share = NAN;
    for (unsigned sample = 0; sample < 8; sample++)
        share = placement_sample(family, topology, sample);
    family_free(family);
    hwloc_topology_destroy(topology);
    return share;
}

static void test_own_pages(void)
{
    const size_t size = 32 << 20;
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    const double near = own_remote_share("pack:2 numa:1 pu:1", 0);
    const double far = own_remote_share("pack:2 numa:1 pu:1", 1);
    munmap(pages, size);
    if (isnan(near) || g_file_test("/sys/devices/system/node/node1", G_FILE_TEST_EXISTS)) {
        g_test_skip("needs one NUMA domain, move_pages() and no sanitizer's sparse mappings");
        return;
    }
    g_assert_true(near == 0 && far == 1);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scratch = g_dir_make_tmp("os_test.XXXXXX", NULL);
    g_test_add_func("/os/stat", test_stat);
    g_test_add_func("/os/damaged-text", test_damaged_text);
    g_test_add_func("/os/keyed-number", test_keyed_number);
    g_test_add_func("/os/long-list", test_long_list);
    g_test_add_func("/os/cgroup-v1", test_cgroup_v1);
    g_test_add_func("/os/cgroup-v2", test_cgroup_v2);
    g_test_add_func("/os/foreign-cgroups", test_foreign_cgroups);
    g_test_add_func("/os/targets", test_targets);
    g_test_add_func("/os/debts", test_debts);
    g_test_add_func("/os/remote-share", test_remote_share);
    g_test_add_func("/os/picked-pages", test_picked_pages);
    g_test_add_func("/os/own-pages", test_own_pages);
    const int status = g_test_run();
    g_assert_cmpint(nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS), ==, 0);
    return status;
}
