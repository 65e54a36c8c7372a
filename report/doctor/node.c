/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What can be measured on this node, and what the figures are held against. */
#include "collector/code/ring.h"
#include "collector/gpu/nvml.h"
#include "machines/measure.h"
#include "report/doctor/checkup.h"
#include "report/doctor/program.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MSR_DEVICE "/dev/cpu/0/msr"
#define NVIDIA_DRIVER "/proc/driver/nvidia/version"

/* Jobs are not measured on a login node, so what it lacks is no warning. */
static Outcome shortcoming(const Checkup *checkup)
{
    return checkup->settings && !checkup->slurm->slurmd ? OUTCOME_NOTE : OUTCOME_WARNING;
}

/* Under Slurm root opens counters and timers, so a refusal to this user tells nothing of jobs. */
static void report_refusal(Checkup *checkup, const char *what, const char *remedy)
{
    if (checkup->settings && geteuid() != 0) {
        checkup_say(checkup, OUTCOME_NOTE,
                    "You may not use %s, so \"nperf run\" lacks them. For jobs with --nperf root "
                    "opens them; run this as root to check that.",
                    what);
        return;
    }
    checkup_say(checkup, OUTCOME_WARNING, "You may not use %s.", what);
    if (geteuid() == 0)
        checkup_advise(checkup, "Let this container call perf_event_open.");
    else
        checkup_prescribe(checkup, remedy, NULL);
}

static bool lacks_msr_module(void)
{
#ifdef __x86_64__
    return !g_file_test(MSR_DEVICE, G_FILE_TEST_EXISTS);
#else
    return false;
#endif
}

static void judge_counters(Checkup *checkup, const char *event_set, const char *generic)
{
    const bool has_likwid = !g_str_equal(event_set, "none");
    if (g_str_equal(generic, MISSING_NO_PMU)) {
        checkup_say(checkup, shortcoming(checkup),
                    "The kernel finds no hardware counters, so rates come from code samples.");
        checkup_advise(checkup, "In a virtual machine, have the host pass the PMU through.");
    } else if (g_str_equal(generic, MISSING_NO_PERMISSION) && (!has_likwid || geteuid() != 0)) {
        report_refusal(checkup, "the counters of whole CPUs",
                       "sysctl kernel.perf_event_paranoid=0");
    } else if (has_likwid) {
        checkup_say(checkup, OUTCOME_OK, "LIKWID counts, with the event set %s.", event_set);
    } else {
        checkup_say(checkup, shortcoming(checkup),
                    "LIKWID cannot count here, so flops and memory traffic are only estimated.");
        if (lacks_msr_module())
            checkup_prescribe(checkup, "modprobe msr; echo msr >", "/etc/modules-load.d/msr.conf");
        else
            checkup_advise(checkup, "Build nperf with a LIKWID that knows this CPU: make "
                                    "LIKWID_PREFIX=/opt/likwid");
    }
}

static bool check_runtime_folder(Checkup *checkup)
{
    const char *folder = checkup->config->runtime_dir;
    g_autofree char *parent = g_path_get_dirname(folder);
    struct stat status;
    const bool is_usable = lstat(folder, &status) == 0
                               ? S_ISDIR(status.st_mode) && status.st_uid == 0 &&
                                     !(status.st_mode & (S_IWGRP | S_IWOTH))
                               : g_file_test(parent, G_FILE_TEST_IS_DIR);
    if (is_usable || !checkup->settings)
        return true;
    checkup_say(checkup, OUTCOME_WARNING,
                "Jobs get no counters, since %s is not a folder of root's alone.", folder);
    checkup_prescribe(checkup, "install -d -o root -m 700", folder);
    return false;
}

void check_counters(Checkup *checkup)
{
    const char *command = checkup->config->counters_command;
    if (!checkup_program(checkup, command) || !check_runtime_folder(checkup))
        return;
    /* The collector gives it no more either, which matters to a LIKWID from a module. */
    const char *const environment[] = {"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin", NULL};
    g_autoptr(GError) error = NULL;
    g_autofree char *answer = program_ask(command, "--probe", environment, &error);
    char *blank = answer ? strrchr(g_strstrip(answer), ' ') : NULL;
    if (blank) {
        *blank = '\0';
        judge_counters(checkup, answer, blank + 1);
        return;
    }
    checkup_say(checkup, OUTCOME_WARNING, "Jobs get no counters: %s",
                error ? error->message : "counters_command is not nperf-counters.");
    checkup_advise(checkup, "Make it run with an empty environment. \"make LIKWID_PREFIX=DIR\" "
                            "builds it for a LIKWID outside the loader's path.");
}

void check_code(Checkup *checkup)
{
    Ring ring;
    if (ring_open(&ring, 0, -1, (size_t)getpagesize())) {
        ring_close(&ring);
        checkup_say(checkup, OUTCOME_OK, "Code can be sampled.");
    } else if (errno == EACCES || errno == EPERM) {
        report_refusal(checkup, "code samples", "sysctl kernel.perf_event_paranoid=2");
    } else {
        checkup_say(checkup, shortcoming(checkup), "Code cannot be sampled: perf_event_open: %s.",
                    g_strerror(errno));
        checkup_advise(checkup, "Boot a kernel with CONFIG_PERF_EVENTS.");
    }
}

void check_gpus(Checkup *checkup)
{
    Nvml nvml;
    if (!g_file_test(NVIDIA_DRIVER, G_FILE_TEST_EXISTS)) {
        checkup_say(checkup, OUTCOME_NOTE, "NVIDIA's driver is not loaded, so no GPU is sampled.");
    } else if (nvml_load(&nvml)) {
        checkup_say(checkup, OUTCOME_OK, "NVIDIA's driver and its management library are there.");
    } else {
        checkup_say(checkup, OUTCOME_WARNING,
                    "NVIDIA's driver is loaded, but its management library is missing.");
        checkup_advise(checkup, "Install the driver's libnvidia-ml.so.1, and run ldconfig.");
    }
}

static void prescribe_measuring(Checkup *checkup)
{
    if (!checkup->settings) {
        checkup_prescribe(checkup, "nperf machine measure", NULL);
        return;
    }
    g_autofree char *type = g_strdup(g_get_host_name());
    *strchrnul(type, '.') = '\0';
    g_autofree char *file = g_strdup_printf("%s/%s.xml", checkup->config->machines, type);
    if (!g_file_test(checkup->config->machines, G_FILE_TEST_IS_DIR))
        checkup_prescribe(checkup, "install -d", checkup->config->machines);
    checkup_prescribe(checkup, "nperf machine measure -o", file);
}

static void judge_machine(Checkup *checkup, const Machine *machine, const Bench *bench)
{
    g_autofree char *own_folder = catalog_user_folder();
    if (!machine) {
        checkup_say(checkup, shortcoming(checkup),
                    "No machine file describes this node (%s, %d cores), so its jobs have no "
                    "roofline. Measure it while it is idle.",
                    bench->layout->cpu_model ? bench->layout->cpu_model : "unknown CPU",
                    bench->layout->cores);
        prescribe_measuring(checkup);
    } else if (checkup->settings && g_str_has_prefix(machine->path, own_folder)) {
        checkup_say(checkup, shortcoming(checkup), "Only your own reports have the ceilings in %s.",
                    machine->path);
        checkup_advise(checkup, "Copy it to %s.", checkup->config->machines);
    } else if (!machine->measured) {
        checkup_say(checkup, OUTCOME_NOTE,
                    "This node has the published ceilings of %s. Measured ones are truer.",
                    machine->name);
        prescribe_measuring(checkup);
    } else if (checkup_readable(checkup, machine->path)) {
        checkup_say(checkup, OUTCOME_OK, "This node's are in %s.", machine->path);
    }
}

void check_ceilings(Checkup *checkup)
{
    g_autoptr(Catalog) catalog = catalog_new(checkup->config);
    const GPtrArray *problems;
    catalog_all(catalog, &problems);
    for (guint i = 0; i < problems->len; i++) {
        checkup_say_error(checkup, OUTCOME_WARNING, problems->pdata[i]);
        checkup_advise(checkup, "Correct or remove it.");
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Bench) bench = bench_new(&error);
    if (bench)
        judge_machine(checkup, machine_for_bench(catalog, bench), bench);
    else
        checkup_say(checkup, OUTCOME_NOTE, "This node's type is not known: %s.", error->message);
}
