/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/rivals.h"

#include "collector/os/procfs.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE "/var/run/likwid.lock"

/* A program opens its counters early, and may hold a million other files. */
enum {
    MAX_DESCRIPTORS = 4096
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

/* False for a process that has ended. */
static bool read_process(pid_t pid, ProcStat *process)
{
    KernelFile file = {0};
    FileText content;
    const bool found = kernel_file_read(&file, &content, "/proc/%d/stat", pid);
    kernel_file_close(&file);
    return found && proc_stat_parse(content.text, process) && process->state != 'Z';
}

static bool belongs_to(pid_t pid, uid_t uid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d", pid);
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == uid;
}

/* The collector's parent is the step's launcher, which is older than all of the step. */
Suspect rivals_suspect(uid_t uid, pid_t collector)
{
    ProcStat process;
    const bool known = read_process(collector, &process) && read_process(process.parent, &process);
    return (Suspect){uid, known ? process.start_ticks : 0};
}

static bool holds_counters(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(DIR) folder = opendir(path);
    const struct dirent *entry;
    for (int seen = 0; folder && seen < MAX_DESCRIPTORS && (entry = readdir(folder)); seen++) {
        char target[32] = "";
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
            (strcmp(target, "anon_inode:[perf_event]") == 0 ||
             g_str_has_prefix(target, "/dev/cpu/")))
            return true;
    }
    return false;
}

static bool is_our_daemon(const ProcStat *daemon)
{
    ProcStat worker;
    return read_process(daemon->parent, &worker) && worker.parent == getpid();
}

static bool is_rival(pid_t pid, const GArray *suspects)
{
    ProcStat process;
    if (!read_process(pid, &process) || g_str_has_prefix(process.name, "nperf-co"))
        return false;
    if (strcmp(process.name, "likwid-accessD") == 0)
        return !is_our_daemon(&process);
    if (strcmp(process.name, "likwid-perfctr") == 0)
        return true;
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        if (process.start_ticks >= suspect->since && belongs_to(pid, suspect->uid))
            return holds_counters(pid);
    }
    return false;
}

cpu_set_t rivals_find(const GArray *suspects)
{
    cpu_set_t taken = {0};
    g_autoptr(DIR) processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const pid_t pid = (pid_t)g_ascii_strtoll(entry->d_name, NULL, 10);
        cpu_set_t cpus;
        if (pid > 0 && is_rival(pid, suspects) && sched_getaffinity(pid, sizeof cpus, &cpus) == 0)
            taken = cpus_or(taken, cpus);
    }
    return taken;
}

bool rivals_hold_lock(void)
{
    struct stat status;
    return stat(LOCK_FILE, &status) == 0 && status.st_uid != getuid();
}
