/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/fuzz/targets.h"

#include "collector/os/cgroup.h"
#include "collector/os/file_io.h"
#include "common/options.h"
#include "machines/events/eventset.h"
#include "report/cluster/accounting.h"
#include "spank/cgroup.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

static char *scratch_folder;

static void remove_scratch_folder(void)
{
    g_autoptr(GDir) listing = g_dir_open(scratch_folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(scratch_folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(scratch_folder);
}

char *fuzz_file(const char *name, const char *bytes, size_t size)
{
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("nperf-fuzz-XXXXXX", NULL);
        g_assert_nonnull(scratch_folder);
        atexit(remove_scratch_folder);
    }
    char *path = g_build_filename(scratch_folder, name, NULL);
    g_unlink(path);
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static void fuzz_options(const GString *input)
{
    Options options;
    char message[256] = "";
    if (options_parse(input->str, &options, message, sizeof message) == 0) {
        g_assert_true(options.interval == 0 || (options.interval > 0 && options.interval <= 600));
        g_assert_cmpuint(options.bind, <=, BIND_OFF);
        g_assert_null(strchr(options.label, ','));
        return;
    }
    g_assert_cmpstr(message, !=, "");
    for (const char *c = message; *c; c++)
        g_assert_true(g_ascii_isprint(*c));
}

/* The input stands for each file of /proc in turn. It names no file that is then read. */
static void fuzz_kernel_files(const GString *input)
{
    ProcStat stat;
    if (proc_stat_parse(input->str, &stat))
        g_assert_nonnull(memchr(stat.name, '\0', sizeof stat.name));
    sched_stat_parse(input->str, &(SchedStat){0});
    g_assert_false(keyed_number(input->str, "VmHWM") < 0);

    g_autofree char *path = fuzz_file("kernel", input->str, input->len);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_auto(KernelFile) file = {0};
    kernel_file_read_ids(&file, ids, "%s", path);
    for (guint i = 0; i < ids->len; i++)
        g_assert_cmpint(g_array_index(ids, pid_t, i), >, 0);

    g_autoptr(GArray) mounts = mounts_load(path);
    cgroup_free(cgroup_new(input->str, "0::/\n1:freezer,cpuacct,memory:/\n", mounts));
    file_io_target(input->str, mounts);
    char folder[PATH_MAX];
    if (cgroup_find_refuge(input->str, folder))
        g_assert_true(path_is_within(folder, "/sys/fs/cgroup"));
}

static void fuzz_events(const GString *input)
{
    g_autofree char *path = fuzz_file("fuzz.events", input->str, input->len);
    g_autoptr(GError) error = NULL;
    g_autoptr(EventSet) set = eventset_load(path, &error);
    g_assert_true(!set != !error);
}

static void fuzz_sacct(const GString *input)
{
    g_autoptr(Input) text = input_new("sacct.txt", input->str, input->len);
    g_autoptr(GError) error = NULL;
    g_autoptr(Accounting) accounting = accounting_parse(text, &error);
    g_assert_true(!accounting != !error);
    for (guint i = 0; accounting && i < accounting->charges->len; i++) {
        const Charge *charge = &g_array_index(accounting->charges, Charge, i);
        g_assert_true(isfinite(charge->core_hours) && charge->core_hours >= 0);
    }
    if (accounting)
        accounting_claim(accounting, &(Claim){"42", "40_2", "u1", 1798884000, true});
}

FuzzTarget *fuzz_target(const char *name)
{
    static const struct {
        const char *name;
        FuzzTarget *run;
    } targets[] = {
        {"caliper", fuzz_import},  {"clustercockpit", fuzz_clustercockpit},
        {"events", fuzz_events},   {"kernel", fuzz_kernel_files},
        {"likwid", fuzz_import},   {"loop", fuzz_loop},
        {"machine", fuzz_machine}, {"ncu", fuzz_import},
        {"options", fuzz_options}, {"record", fuzz_record},
        {"sacct", fuzz_sacct},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_strcmp0(name, targets[i].name) == 0)
            return targets[i].run;
    }
    g_error("there is no fuzz target '%s'", name ? name : "");
}
