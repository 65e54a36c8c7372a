/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The node's counters, on trees as the kernel's and Lustre's documentation describe them. */
#include "collector/node/meters.h"
#include "tests/unit/imported.h"

static double growth[METRIC_COUNT];

/* In place, since the meters keep their files open. */
static void put(const char *tree, const char *name, const char *text)
{
    g_autofree char *relative = g_build_filename(tree, name, NULL);
    g_autofree char *path = g_build_filename(scratch_folder, relative, NULL);
    FILE *file = fopen(path, "w");
    if (!file) {
        scratch_file(relative, text);
        return;
    }
    fputs(text, file);
    fclose(file);
}

static Meters *open_tree(const char *tree)
{
    g_autofree char *root = g_build_filename(scratch_folder, tree, NULL);
    Meters *meters = meters_find(root);
    meters_open(meters);
    return meters;
}

static void test_lustre(void)
{
    const char *stats = "sys/kernel/debug/lustre/llite/scratch-ffff8800/stats";
    put("lustre", stats,
        "snapshot_time             1308343279.169704 secs.usecs\n"
        "read_bytes                2 samples [bytes] 4096 8192 12288\n"
        "open                      10 samples [regs]\n");
    g_autoptr(Meters) meters = open_tree("lustre");
    put("lustre", stats,
        "snapshot_time             1308343289.169704 secs.nsecs\n"
        "read_bytes                3 samples [bytes] 4096 1000000 1012288 1000083886080\n"
        "write_bytes               1 samples [bytes] 500 500 500 250000\n"
        "read                      3 samples [usecs] 1 90 120 9000\n"
        "open                      30 samples [usecs] 1 5 70 200\n"
        "getattr                   5 samples [usecs] 1 5 7 20\n"
        "inode_permission          900 samples [usecs] 1 5 7 20\n");
    meters_read(meters, growth);
    assert_near(growth[METRIC_FS_READ], 1e6);
    assert_near(growth[METRIC_FS_WRITE], 500);
    assert_near(growth[METRIC_FS_METADATA], 25);
    g_assert_false(meters_have(meters, METRIC_ETHERNET_IN));

    put("lustre", stats, "snapshot_time             1308343299.1 secs.usecs\n");
    meters_read(meters, growth);
    g_assert_true(isnan(growth[METRIC_FS_READ]));
    put("lustre", stats, "snapshot_time 1.1 secs.usecs\nread_bytes 1 samples [bytes] 7 7 7\n");
    meters_read(meters, growth);
    assert_near(growth[METRIC_FS_READ], 7);
}

static void test_nfs(void)
{
    const char *mount = "device s:/home mounted on /home with fstype nfs4 statvers=1.1\n"
                        "\topts:\trw,vers=4.2\n\tbytes:\t9000 8000 0 0 700 600 1 1 \n";
    g_autoptr(GString) mounts = g_string_new(mount);
    for (int i = 0; i < 1000; i++)
        g_string_append(mounts, "device proc mounted on /proc with fstype proc\n");
    /* The same file system, a moment later. */
    g_string_append(mounts, "device s:/home/a mounted on /a\\040b with fstype nfs4 statvers=1.1\n"
                            "\tbytes:\t9100 8000 0 0 800 600 1 1 \n");
    g_string_append(mounts,
                    "device t:/w mounted on /w with fstype nfs\n\tbytes:\t1 1 0 0 5 6 1 1\n");
    put("nfs", "proc/self/mountstats", "device proc mounted on /proc with fstype proc\n");
    put("nfs", "proc/net/rpc/nfs", "net 0 0 0 0\nrpc 0 0 0\n");
    g_autoptr(Meters) meters = open_tree("nfs");
    put("nfs", "proc/self/mountstats", mounts->str);
    put("nfs", "proc/self/mountinfo",
        "30 1 0:50 / /home rw shared:1 - nfs4 s:/home rw\n31 1 0:5 / /proc rw - proc proc rw\n"
        "32 1 0:50 /a /a\\040b rw - nfs4 s:/home/a rw\n33 1 0:51 / /w rw - nfs t:/w rw\n");
    put("nfs", "proc/net/rpc/nfs",
        "net 0 0 0 0\nrpc 99 0 99\n"
        "proc3 22 1 10 0 20 0 0 500 600 0 0 0 0 0 0 0 0 0 0 0 0 0 70\nproc4 6 1 100 200 30 4 5\n");
    meters_read(meters, growth);
    assert_near(growth[METRIC_FS_READ], 705);
    assert_near(growth[METRIC_FS_WRITE], 606);
    assert_near(growth[METRIC_FS_METADATA], 39);
}

static void test_infiniband(void)
{
    const char *received = "sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data";
    put("ib", received, "1000\n");
    g_autoptr(Meters) meters = open_tree("ib");
    g_assert_false(meters_have(meters, METRIC_INFINIBAND_OUT));
    put("ib", received, "1250\n");
    meters_read(meters, growth);
    assert_near(growth[METRIC_INFINIBAND_IN], 1000);
    put("ib", received, "4294967295\n");
    meters_read(meters, growth);
    g_assert_true(isnan(growth[METRIC_INFINIBAND_IN]));
}

static void put_interfaces(const char *bytes)
{
    static const char *const files[] = {"eth0", "eth1", "bond0", "ib0"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *folder = g_strconcat("net/sys/class/net/", files[i], NULL);
        put(folder, "type", *files[i] == 'i' ? "32\n" : "1\n");
        put(folder, *files[i] == 'b' ? "lower_eth0" : "device", "");
        put(folder, "statistics/rx_bytes", bytes);
    }
}

static void test_ethernet(void)
{
    put_interfaces("100\n");
    g_autoptr(Meters) meters = open_tree("net");
    put_interfaces("150\n");
    meters_read(meters, growth);
    assert_near(growth[METRIC_ETHERNET_IN], 100);
    put_interfaces("3\n");
    meters_read(meters, growth);
    g_assert_true(isnan(growth[METRIC_ETHERNET_IN]));
}

static void put_zones(const char *microjoules)
{
    static const char *const zones[][2] = {
        {"intel-rapl:0", "package-0\n"}, {"intel-rapl:0:0", "core\n"},
        {"intel-rapl:0:1", "dram\n"},    {"intel-rapl:1", "package-1\n"},
        {"intel-rapl:2", "psys\n"},      {"intel-rapl-mmio:0", "package-0\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        g_autofree char *folder = g_strconcat("rapl/sys/class/powercap/", zones[i][0], NULL);
        put(folder, "name", zones[i][1]);
        put(folder, "max_energy_range_uj", "262143328850\n");
        put(folder, "energy_uj", microjoules);
    }
}

static void test_energy_wraps(void)
{
    put_zones("262133328850\n");
    g_autoptr(Meters) meters = open_tree("rapl");
    put_zones("90000000\n");
    meters_read(meters, growth);
    assert_near(growth[METRIC_POWER_PACKAGE], 200);
    assert_near(growth[METRIC_POWER_DRAM], 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/meters/lustre", test_lustre);
    g_test_add_func("/meters/nfs", test_nfs);
    g_test_add_func("/meters/infiniband", test_infiniband);
    g_test_add_func("/meters/ethernet", test_ethernet);
    g_test_add_func("/meters/energy-wraps", test_energy_wraps);
    return run_with_scratch_folder();
}
