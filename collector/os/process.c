/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/process.h"

#include <math.h>

Process *process_new(pid_t pid, int task)
{
    clockid_t clock;
    if (clock_getcpuclockid(pid, &clock) != 0)
        return NULL;
    Process *process = g_new0(Process, 1);
    process->pid = pid;
    process->task = task;
    process->clock = clock;
    process->remote_share = NAN;
    threads_init(&process->threads, pid);
    return process;
}

void process_free(Process *process)
{
    if (!process)
        return;
    threads_clear(&process->threads);
    kernel_file_close(&process->stat_file);
    kernel_file_close(&process->io_file);
    kernel_file_close(&process->status_file);
    g_free(process);
}

/* False if the process has ended, even if another has its id by now. */
static bool read_stat(Process *process)
{
    FileText content;
    ProcStat stat;
    const ProcStat *before = &process->stat;
    if (!kernel_file_read(&process->stat_file, &content, "/proc/%d/stat", process->pid) ||
        !proc_stat_parse(content.text, &stat) || stat.state == 'X' ||
        (before->state && stat.start_ticks != before->start_ticks))
        return false;
    process->reaped_child = stat.child_faults != before->child_faults;
    process->touched_memory =
        stat.faults != before->faults || stat.resident_pages != before->resident_pages;
    process->stat = stat;
    process->total[TALLY_SYSTEM] = stat.system_seconds;
    process->total[TALLY_CHILD_CPU] = stat.child_seconds;
    process->total[TALLY_CHILD_SYSTEM] = stat.child_system_seconds;
    return true;
}

static void read_io(Process *process)
{
    static const char *const keys[TALLY_COUNT] = {
        [TALLY_STORAGE_READ] = "read_bytes", [TALLY_STORAGE_WRITE] = "write_bytes",
        [TALLY_PASSED_READ] = "rchar",       [TALLY_PASSED_WRITE] = "wchar",
        [TALLY_CALLS_READ] = "syscr",        [TALLY_CALLS_WRITE] = "syscw",
    };
    FileText content;
    process->io_known = kernel_file_read(&process->io_file, &content, "/proc/%d/io", process->pid);
    for (Tally t = TALLY_STORAGE_READ; process->io_known && t < TALLY_COUNT; t++)
        process->total[t] = fmax(process->total[t], keyed_number(content.text, keys[t]));
}

void process_read_times(Process *process)
{
    process->ran = process->reaped_child = process->touched_memory = false;
    process->appeared = !process->stat.state;
    struct timespec clock;
    process->gone = clock_gettime(process->clock, &clock) != 0;
    if (process->gone)
        return;
    const double cpu = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (cpu == process->total[TALLY_CPU] && !process->appeared)
        return;
    process->ran = read_stat(process);
    process->gone = !process->ran;
    process->total[TALLY_CPU] = cpu;
}

void process_read(Process *process)
{
    const double before = process->total[TALLY_CPU];
    process_read_times(process);
    if (process->ran)
        read_io(process);
    if (!process->gone)
        threads_update(&process->threads, &process->stat, process->total[TALLY_CPU] - before);
}

void process_bequeath(const Process *process, Process *heir)
{
    for (Tally t = 0; t < TALLY_COUNT; t++) {
        const Tally to = t == TALLY_CPU      ? TALLY_CHILD_CPU
                         : t == TALLY_SYSTEM ? TALLY_CHILD_SYSTEM
                                             : t;
        heir->debt[to] += process->counted[t] + process->debt[t] + process->old_debt[t];
    }
}

/* A child may end just after its parent was read, so a debt stands for one more sample. Then it
 * lapses: the parent has not waited for that child. */
void process_settle(Process *process)
{
    for (Tally t = 0; t < TALLY_COUNT; t++) {
        const double gain = fdim(process->total[t] - process->counted[t], process->old_debt[t]);
        process->change[t] = fdim(gain, process->debt[t]);
        process->old_debt[t] = fdim(process->debt[t], gain);
        process->debt[t] = 0;
        process->counted[t] = process->total[t];
    }
}

void process_collect_debt(Process *debtor, Process *payer)
{
    for (Tally t = TALLY_CHILD_CPU; t < TALLY_COUNT; t++) {
        const double paid = MIN(debtor->old_debt[t], payer->change[t]);
        debtor->old_debt[t] -= paid;
        payer->change[t] -= paid;
    }
}

static double status_bytes(const FileText *status, const char *key)
{
    return fmax(1024 * keyed_number(status->text, key), 0);
}

void process_read_memory(Process *process)
{
    Resident *resident = &process->resident;
    FileText status;
    resident->passed = 0;
    if (!process->touched_memory ||
        !kernel_file_read(&process->status_file, &status, "/proc/%d/status", process->pid))
        return;
    const double high_water = status_bytes(&status, "VmHWM");
    resident->anonymous = status_bytes(&status, "RssAnon");
    resident->shared = status_bytes(&status, "RssShmem") + status_bytes(&status, "HugetlbPages");
    resident->files = status_bytes(&status, "RssFile");
    if (high_water > resident->high_water)
        resident->passed = fdim(high_water, status_bytes(&status, "VmRSS"));
    resident->high_water = high_water;
}

int process_thread_count(const Process *process)
{
    return process->stat.threads - (process->stat.state == 'Z');
}
