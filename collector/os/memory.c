/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/memory.h"

#include <math.h>

enum {
    /* Reclaim and swapping change the figures without any process's doing. */
    SAMPLES_BETWEEN_READINGS = 16,
};

/* Below this share of the sum, pages that may be shared are not worth a walk of the page tables,
 * and growth is not worth another. */
static const double NOTABLE_SHARE = 0.05;

/* A walk takes milliseconds a gigabyte, and holds up the process's mmap() calls meanwhile. */
static const double WALK_SHARE_OF_TIME = 0.005;
static const double WALK_CREDIT_SECONDS = 0.2;

/* The kernel gathers a cgroup's statistics lazily, but at least this often. */
static const double STATISTICS_LAG_SECONDS = 2;

static const double LONGEST_SPAWN_SECONDS = 0.005;

static bool may_have_changed(const Family *family)
{
    for (guint i = 0; i < family->processes->len; i++) {
        const Process *process = family->processes->pdata[i];
        if (process->touched_memory || process->reaped_child ||
            process->change[TALLY_PASSED_WRITE] > 0 || process->change[TALLY_STORAGE_READ] > 0)
            return true;
    }
    return family->departed->len > 0;
}

/* The cgroup's peak includes page cache, so all that may have been cache is taken off. */
static double passed_peak(const CgroupMemory *before, const CgroupMemory *now, double file_bytes)
{
    if (!(now->peak > before->peak))
        return 0;
    const double lost_cache = fdim(before->cache + file_bytes, now->cache);
    return fmax(now->peak - now->charged - lost_cache, 0);
}

/* True if the last reading may be out of date, or may have been so when it was taken. */
static bool needs_reading(Memory *memory, const Family *family, double seconds)
{
    const bool changed = may_have_changed(family);
    const bool lagged = memory->quiet_seconds <= STATISTICS_LAG_SECONDS;
    memory->quiet_seconds = changed ? 0 : memory->quiet_seconds + seconds;
    return memory->samples++ % SAMPLES_BETWEEN_READINGS == 0 || changed || lagged;
}

static MemoryLevel sample_cgroup(Memory *memory, const Family *family, double file_bytes,
                                 double seconds)
{
    const CgroupMemory before = memory->cgroup;
    if (!needs_reading(memory, family, seconds))
        return (MemoryLevel){before.used, before.cache};
    CgroupMemory now;
    if (!cgroup_read_memory(family->cgroup, &now))
        return (MemoryLevel){NAN, NAN};
    memory->cgroup = now;
    return (MemoryLevel){now.used + passed_peak(&before, &now, file_bytes), now.cache};
}

/* Between vfork() and exec, a child shows all of its parent's memory as its own. */
static bool may_be_borrowing(const Process *process)
{
    return process->appeared && process->stat.forked_only &&
           process->total[TALLY_CPU] < LONGEST_SPAWN_SECONDS;
}

static double resident_bytes(const Process *process)
{
    return process->resident.anonymous + process->resident.shared;
}

/* With each page divided among the processes that map it. */
static double proportional_bytes(const Process *process)
{
    g_auto(KernelFile) file = {0};
    FileText content;
    if (may_be_borrowing(process) ||
        !kernel_file_read(&file, &content, "/proc/%d/smaps_rollup", process->pid))
        return 0;
    const double bytes =
        1024 * (keyed_number(content.text, "Pss_Anon") + keyed_number(content.text, "Pss_Shmem") +
                keyed_number(content.text, "Private_Hugetlb"));
    /* Before Linux 5.3 there is only the sum with the files. */
    return isnan(bytes) ? fmin(1024 * keyed_number(content.text, "Pss"), resident_bytes(process))
                        : bytes;
}

/* The share of the sum that is left with each page counted once; NAN if it is too dear to tell. */
static double distinct_share(Memory *memory, const Family *family, double sum)
{
    if (fabs(sum - memory->walked_sum) < NOTABLE_SHARE * sum)
        return memory->walked_share;
    if (memory->walk_debt > WALK_CREDIT_SECONDS)
        return NAN;
    const gint64 start = g_get_monotonic_time();
    double distinct = 0;
    for (guint i = 0; i < family->processes->len; i++)
        distinct += proportional_bytes(family->processes->pdata[i]);
    memory->walk_debt += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    memory->walked_sum = sum;
    memory->walked_share = fmin(distinct / sum, 1);
    return memory->walked_share;
}

static double sample_processes(Memory *memory, const Family *family, double seconds)
{
    double sum = 0, largest = 0, passed = 0, forked = 0, shared = 0, most_shared = 0;
    for (guint i = 0; i < family->processes->len; i++) {
        Process *process = family->processes->pdata[i];
        process_read_memory(process);
        if (may_be_borrowing(process))
            continue;
        const Resident *resident = &process->resident;
        sum += resident_bytes(process);
        largest = MAX(largest, resident_bytes(process));
        passed += resident->passed;
        forked += process->stat.forked_only ? resident->anonymous : 0;
        shared += resident->shared;
        most_shared = MAX(most_shared, resident->shared);
        memory->high_water = MAX(memory->high_water, resident->high_water);
        memory->most_files = MAX(memory->most_files, resident->files);
    }
    memory->walk_debt = fdim(memory->walk_debt, WALK_SHARE_OF_TIME * seconds);
    if (sum == 0)
        return NAN;
    if (fmin(forked + shared - most_shared, sum - largest) < NOTABLE_SHARE * sum)
        return sum + passed;
    const double share = distinct_share(memory, family, sum);
    return isnan(share) ? NAN : MAX(largest, share * sum) + passed;
}

MemoryLevel memory_sample(Memory *memory, const Family *family, double file_bytes, double seconds)
{
    if (!memory->started) {
        CgroupMemory trial;
        memory->from_cgroup = cgroup_read_memory(family->cgroup, &trial);
        memory->started = true;
    }
    if (memory->from_cgroup)
        return sample_cgroup(memory, family, file_bytes, seconds);
    return (MemoryLevel){sample_processes(memory, family, seconds), NAN};
}

double memory_missed_peak(const Memory *memory, double most_resident)
{
    if (!(most_resident > (1 + NOTABLE_SHARE) * memory->high_water))
        return NAN;
    return fdim(most_resident, memory->most_files);
}
