/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/gpu/claims.h"

#include "collector/os/procfs.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_PROCESSES = 256
};

const char *gpus_granted(const Step *step)
{
    const char *id = record_fact(step->record, FACT_STEP_ID);
    const char *name = id && g_ascii_isdigit(*id) ? "SLURM_STEP_GPUS" : "SLURM_JOB_GPUS";
    const char *list = step->under_slurm ? g_hash_table_lookup(step->environment, name) : NULL;
    return list && *list ? list : NULL;
}

typedef struct {
    const Nvml *nvml;
    Gpu *gpus;
    int count;
    const char *reason;
} Opened;

static void add(Opened *opened, unsigned code, NvmlDevice handle)
{
    for (int i = 0; !code && i < opened->count; i++) {
        if (opened->gpus[i].handle == handle)
            return;
    }
    if (opened->count == MAX_GPUS)
        return;
    const char *reason =
        code ? nvml_reason(code) : gpu_open(&opened->gpus[opened->count], opened->nvml, handle);
    if (reason)
        opened->reason = reason;
    else
        opened->count++;
}

static void add_by_index(Opened *opened, unsigned index)
{
    NvmlDevice handle = NULL;
    const unsigned code = nvml_call(opened->nvml, by_index, index, &handle);
    add(opened, code, handle);
}

/* Slurm numbers the node's GPUs in the order of the PCI bus, as NVML does. Within a device cgroup
 * NVML sees only those that were granted, and numbers them from 0. */
static void add_by_indexes(Opened *opened, char **granted)
{
    unsigned visible = 0;
    opened->reason = nvml_reason(nvml_call(opened->nvml, count, &visible));
    if (opened->reason)
        return;
    if (!granted || g_strv_length(granted) == visible) {
        for (unsigned index = 0; index < visible; index++)
            add_by_index(opened, index);
        return;
    }
    for (guint64 index; *granted; granted++) {
        if (visible > 0 && g_ascii_string_to_unsigned(*granted, 10, 0, visible - 1, &index, NULL))
            add_by_index(opened, (unsigned)index);
        else
            opened->reason = MISSING_FAILED;
    }
}

static void add_by_uuids(Opened *opened, const char *list)
{
    g_auto(GStrv) uuids = g_strsplit(list, ",", MAX_GPUS + 1);
    for (char **uuid = uuids; *uuid; uuid++) {
        NvmlDevice handle = NULL;
        const unsigned code = nvml_call(opened->nvml, by_uuid, *uuid, &handle);
        add(opened, code, handle);
    }
}

int gpus_open(const Step *step, const Nvml *nvml, Gpu gpus[MAX_GPUS], const char **reason)
{
    Opened opened = {nvml, gpus, 0, NULL};
    const char *names = g_hash_table_lookup(step->environment, "CUDA_VISIBLE_DEVICES");
    const char *list = gpus_granted(step);
    g_auto(GStrv) granted = list ? g_strsplit(list, ",", MAX_GPUS + 1) : NULL;
    /* Slurm's numbers count slices, and NVML's do not. */
    if (names && strstr(names, "MIG-"))
        add_by_uuids(&opened, names);
    else
        add_by_indexes(&opened, granted);
    *reason = opened.reason;
    return opened.count;
}

static double start_ticks(pid_t pid)
{
    g_auto(KernelFile) file = {0};
    FileText content;
    ProcStat stat;
    return kernel_file_read(&file, &content, "/proc/%d/stat", pid) &&
                   proc_stat_parse(content.text, &stat)
               ? stat.start_ticks
               : NAN;
}

/* Where /proc hides other users' processes, only the refusal of a signal tells of them. */
static bool is_another_users(const Step *step, pid_t pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d", pid);
    struct stat status;
    if (stat(folder, &status) == 0)
        return status.st_uid != step->uid && status.st_uid != 0;
    return pid > 0 && kill(pid, 0) != 0 && errno == EPERM;
}

/* Outside Slurm, what ran before the step is not the step's, whoever owns it. In a container the
 * driver's process ids are the host's, and nothing can be told of them. */
static bool is_foreign(const Step *step, pid_t pid)
{
    return is_another_users(step, pid) ||
           (!step->under_slurm && start_ticks(pid) < start_ticks(step->tasks[0]));
}

static bool is_remote(const Gpu *gpu, pid_t pid)
{
    cpu_set_t cpus;
    if (CPU_COUNT(&gpu->near_cpus) == 0 || sched_getaffinity(pid, sizeof cpus, &cpus) != 0)
        return false;
    CPU_AND(&cpus, &cpus, &gpu->near_cpus);
    return CPU_COUNT(&cpus) == 0;
}

GpuUsers gpu_users(const Step *step, const Gpu *gpu)
{
    GpuUsers users = {0};
    NvmlProcess processes[MAX_PROCESSES];
    unsigned count = MAX_PROCESSES;
    if (nvml_call(gpu->nvml, processes, gpu->handle, &count, processes))
        return users;
    for (unsigned i = 0; i < MIN(count, MAX_PROCESSES); i++) {
        const pid_t pid = (pid_t)processes[i].pid;
        if (is_foreign(step, pid)) {
            users.foreign++;
        } else {
            users.own++;
            users.remote += is_remote(gpu, pid);
        }
    }
    return users;
}
