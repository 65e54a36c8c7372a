/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts of the plugin that need no Slurm. */
#include "spank/binding.h"
#include "spank/cgroup.h"
#include "spank/environment.h"
#include "spank/settings.h"
#include "spank/trust.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>

static void test_binding(void)
{
    /* Each of two tasks has 4 cores with 8 CPUs. */
    static const struct {
        BindMode mode;
        const char *program;
        const char *variables;
        bool tasks_bound;
        bool threads_bound;
    } cases[] = {
        {BIND_AUTO, "a.out", "", true, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=4", true, true},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=8 SLURM_CPU_BIND_TYPE=", true, true},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=9", true, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=2", true, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=1", true, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=4,2", true, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=99999999999999999999", true, false},
        {BIND_AUTO, "/usr/bin/python3.11", "OMP_NUM_THREADS=4", true, false},
        {BIND_AUTO, "/opt/mpi/bin/prted", "OMP_NUM_THREADS=4", false, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=4 SLURM_CPU_BIND_TYPE=none", false, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=4 SLURM_THREADS_PER_CORE=1", false, false},
        {BIND_AUTO, "a.out", "OMP_NUM_THREADS=4 OMP_PROC_BIND=false", false, false},
        {BIND_AUTO, "a.out", "KMP_AFFINITY=compact", false, false},
        {BIND_AUTO, "a.out", "SLURM_DISTRIBUTION=cyclic", true, false},
        {BIND_AUTO, "a.out", "SLURM_DISTRIBUTION=block:cyclic", false, false},
        {BIND_TASKS, "a.out", "OMP_NUM_THREADS=4", true, false},
        {BIND_TASKS, "a.out", "OMP_PLACES=cores", true, false},
        {BIND_THREADS, "python3", "", true, true},
        {BIND_THREADS, "a.out", "SLURM_CPU_BIND_TYPE=cores", false, true},
        {BIND_THREADS, "a.out", "GOMP_CPU_AFFINITY=0-3", true, false},
        {BIND_OFF, "a.out", "OMP_NUM_THREADS=4", false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) variables = g_strsplit(cases[i].variables, " ", -1);
        BindingStep step = {cases[i].mode, false, 2, 1, cases[i].program, variables};
        Binding binding = binding_decide(&step);
        if ((binding.tasks_left_alone == NULL) != cases[i].tasks_bound ||
            binding_pins_threads(&binding, 4, 8) != cases[i].threads_bound)
            g_error("wrong binding for %s with '%s'", cases[i].program, cases[i].variables);

        step.is_shell = true;
        binding = binding_decide(&step);
        g_assert_nonnull(binding.tasks_left_alone);
        g_assert_cmpint(binding_pins_threads(&binding, 4, 8), ==,
                        cases[i].threads_bound && cases[i].mode == BIND_THREADS);
    }
}

static void test_node_lists(void)
{
    static const char *const bad[] = {"",    "0",  "4,",     "4(x)", "4(x2",
                                      "4(x", "-4", "4(x2)3", "4 ",   "9999999999999999999999"};
    long nodes, sum;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_cmpint(environment_sum_nodes(bad[i], &nodes, &sum), ==, -1);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (long expected_nodes = 0, expected_sum = 0; expected_nodes < 10000;) {
        const int each = g_rand_int_range(random, 1, 512);
        const int repeats = g_rand_boolean(random) ? 1 : g_rand_int_range(random, 2, 200);
        g_string_append_printf(list, "%s%d", list->len ? "," : "", each);
        if (repeats > 1)
            g_string_append_printf(list, "(x%d)", repeats);
        expected_nodes += repeats;
        expected_sum += each * repeats;
        g_assert_cmpint(environment_sum_nodes(list->str, &nodes, &sum), ==, 0);
        g_assert_cmpint(nodes, ==, expected_nodes);
        g_assert_cmpint(sum, ==, expected_sum);
    }
}

static int parse_settings(const char *plugin, const char *line, Settings *settings)
{
    Message message;
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return settings_parse(plugin, (int)g_strv_length(words), words, settings, &message);
}

static void test_settings(void)
{
    const char *plugin = "/opt/x/lib/slurm/nperf.so";
    Settings settings;
    g_assert_cmpint(parse_settings(plugin, "", &settings), ==, 0);
    g_assert_cmpstr(settings.collect_command, ==, "/opt/x/libexec/nperf/nperf-collect");
    g_assert_cmpstr(settings.report_command, ==, "/opt/x/bin/nperf");
    g_assert_cmpstr(settings.default_config, ==, "/opt/x/etc/nperf/nperf.conf");
    g_assert_false(settings.on_by_default);

    g_assert_cmpint(parse_settings("/usr/lib/slurm/nperf.so", "", &settings), ==, 0);
    g_assert_cmpstr(settings.default_config, ==, "/etc/nperf/nperf.conf");

    g_assert_cmpint(parse_settings(plugin, "default=on config=/a collect_command=/b", &settings),
                    ==, 0);
    g_assert_cmpstr(settings.config, ==, "/a");
    g_assert_cmpstr(settings.collect_command, ==, "/b");
    g_assert_true(settings.on_by_default);

    g_assert_cmpint(parse_settings(plugin, "config=relative", &settings), ==, -1);
    g_assert_cmpint(parse_settings(plugin, "default=maybe", &settings), ==, -1);
    g_assert_cmpint(parse_settings("/nperf.so", "", &settings), ==, -1);
}

static void test_refuge(void)
{
    static const char *const cases[][2] = {
        {"0::/system.slice/slurmstepd.scope/job_7/step_0/slurm\n",
         "/sys/fs/cgroup/system.slice/slurmstepd.scope/nperf"},
        {"0::/system.slice/n1_slurmstepd.scope/sEKNKTV3WPV500/step_batch/slurm\n",
         "/sys/fs/cgroup/system.slice/n1_slurmstepd.scope/nperf"},
        {"6:freezer:/slurm/uid_1000/job_7\n", "/sys/fs/cgroup/freezer/slurm/nperf"},
        {"4:memory:/slurm/uid_1000/job_7\n", NULL},
        {"0::/system.slice/slurmd.service\n", NULL},
        {"6:freezer:/\n", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char folder[PATH_MAX];
        g_assert_cmpstr(cgroup_find_refuge(cases[i][0], folder) ? folder : NULL, ==, cases[i][1]);
    }
}

static char *make_file(const char *top, const char *folder_name)
{
    g_autofree char *folder = g_build_filename(top, folder_name, NULL);
    char *path = g_build_filename(folder, "file", NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0755), ==, 0);
    g_assert_true(g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
    return path;
}

static void remove_with_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_unlink(path);
    g_rmdir(folder);
}

/* False where the file system has no access lists. */
static bool let_user_write(const char *path)
{
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } list = {{POSIX_ACL_XATTR_VERSION},
              {{ACL_USER_OBJ, 6, 0},
               {ACL_USER, 6, 64001},
               {ACL_GROUP_OBJ, 4, 0},
               {ACL_MASK, 6, 0},
               {ACL_OTHER, 4, 0}}};
    return setxattr(path, "system.posix_acl_access", &list, sizeof list, 0) == 0;
}

static void test_trust(void)
{
    char plugin[PATH_MAX];
    char resolved[PATH_MAX];
    Message message;
    g_autofree char *top = g_dir_make_tmp(NULL, NULL);
    g_autofree char *plugin_link = make_file(top, "lib");
    g_autofree char *program = make_file(top, "libexec");
    g_autofree char *folder = g_path_get_dirname(program);
    g_assert_nonnull(realpath(plugin_link, plugin));

    g_chmod(top, 0777);
    g_assert_cmpint(trust_resolve(program, plugin, resolved, &message), ==, 0);
    g_assert_cmpint(trust_resolve("/no/such/file", plugin, resolved, &message), ==, -1);
    g_chmod(folder, 0757);
    g_assert_cmpint(trust_resolve(program, plugin, resolved, &message), ==, -1);
    g_assert_true(g_str_has_suffix(message.text, "/libexec can be changed by others than root"));
    g_chmod(folder, 01777);
    g_assert_cmpint(trust_resolve(program, plugin, resolved, &message), ==, 0);
    if (let_user_write(program))
        g_assert_cmpint(trust_resolve(program, plugin, resolved, &message), ==, -1);
    g_chmod(program, 01646);
    g_assert_cmpint(trust_resolve(program, plugin, resolved, &message), ==, -1);

    remove_with_folder(program);
    remove_with_folder(plugin_link);
    g_assert_cmpint(g_rmdir(top), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plugin/binding", test_binding);
    g_test_add_func("/plugin/node-lists", test_node_lists);
    g_test_add_func("/plugin/settings", test_settings);
    g_test_add_func("/plugin/refuge", test_refuge);
    g_test_add_func("/plugin/trust", test_trust);
    return g_test_run();
}
