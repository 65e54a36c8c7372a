/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/placement.h"

#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SAMPLES_BETWEEN_LOOKS = 8,
    PAGES_ASKED = 512,
    PAGES_NEEDED = 32, /* present ones */
    MAX_DOMAINS = 1024,
};

typedef struct {
    guintptr start, length;
} Range;

double placement_remote_share(const double *pages, const double *work, int domains)
{
    double all_pages = 0, all_work = 0, remote = 0;
    for (int domain = 0; domain < domains; domain++) {
        all_pages += pages[domain];
        all_work += work[domain];
    }
    if (all_pages == 0 || all_work == 0)
        return NAN;
    for (int domain = 0; domain < domains; domain++)
        remote += fdim(pages[domain] / all_pages, work[domain] / all_work);
    return remote;
}

bool placement_pick_pages(const char *maps, guintptr *addresses, int count)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    guintptr total = 0;
    for (const char *line = maps; *line; line += strspn(line, "\n")) {
        char *rest;
        const guintptr start = g_ascii_strtoull(line, &rest, 16);
        const guintptr end = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 16) : 0;
        if (end > start && strncmp(rest, " rw-p", 5) == 0) {
            g_array_append_vals(ranges, &(Range){start, end - start}, 1);
            total += end - start;
        }
        line = strchrnul(line, '\n');
    }
    if (total == 0)
        return false;
    const Range *range = (const Range *)ranges->data;
    const guintptr stride = total / (guintptr)count;
    guintptr skipped = 0;
    for (int i = 0; i < count; i++) {
        /* At random within its stride, or pages that alternate between domains could alias. */
        const guintptr offset =
            (guintptr)i * stride + (guintptr)(g_random_double() * (double)stride);
        for (; offset - skipped >= range->length; range++)
            skipped += range->length;
        addresses[i] = (range->start + offset - skipped) & ~((guintptr)getpagesize() - 1);
    }
    return true;
}

static bool count_pages(pid_t pid, double pages[MAX_DOMAINS])
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    guintptr addresses[PAGES_ASKED];
    int domains[PAGES_ASKED];
    /* Without target nodes, move_pages() moves nothing. */
    if (!g_file_get_contents(path, &maps, NULL, NULL) ||
        !placement_pick_pages(maps, addresses, PAGES_ASKED) ||
        syscall(SYS_move_pages, pid, (unsigned long)PAGES_ASKED, addresses, NULL, domains, 0) != 0)
        return false;
    int present = 0;
    for (int i = 0; i < PAGES_ASKED; i++) {
        if (domains[i] >= 0 && domains[i] < MAX_DOMAINS) {
            pages[domains[i]]++;
            present++;
        }
    }
    return present >= PAGES_NEEDED;
}

/* A CPU may have several local domains, such as HBM beside DRAM. They count as the first. */
static int home_domain(hwloc_const_nodeset_t local)
{
    return CLAMP(hwloc_bitmap_first(local), 0, MAX_DOMAINS - 1);
}

static void look_at(Process *process, hwloc_topology_t topology)
{
    double found[MAX_DOMAINS] = {0}, pages[MAX_DOMAINS] = {0}, work[MAX_DOMAINS] = {0};
    if (!count_pages(process->pid, found))
        return;
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));) {
        hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(topology, hwloc_bitmap_first(node->cpuset));
        if (node->os_index < MAX_DOMAINS)
            pages[home_domain(pu ? pu->nodeset : node->nodeset)] += found[node->os_index];
    }
    for (guint i = 0; i < process->threads.awake->len; i++) {
        const Thread *thread = process->threads.awake->pdata[i];
        hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(topology, thread->cpu);
        if (pu)
            work[home_domain(pu->nodeset)] += thread->run;
    }
    process->remote_share = placement_remote_share(pages, work, MAX_DOMAINS);
}

/* Processes that used at least half as much CPU time as the busiest take turns. */
static void look_at_next(const Family *family, hwloc_topology_t topology, unsigned turn)
{
    double most = 0;
    for (guint i = 0; i < family->processes->len; i++)
        most = MAX(most, ((const Process *)family->processes->pdata[i])->change[TALLY_CPU]);
    g_autoptr(GPtrArray) busy = g_ptr_array_new();
    for (guint i = 0; i < family->processes->len; i++) {
        Process *process = family->processes->pdata[i];
        if (process->change[TALLY_CPU] > most / 2)
            g_ptr_array_add(busy, process);
    }
    if (busy->len > 0)
        look_at(busy->pdata[turn % busy->len], topology);
}

double placement_sample(const Family *family, hwloc_topology_t topology, unsigned sample)
{
    if (sample % SAMPLES_BETWEEN_LOOKS == SAMPLES_BETWEEN_LOOKS / 2)
        look_at_next(family, topology, sample / SAMPLES_BETWEEN_LOOKS);
    double remote = 0, all = 0;
    for (guint i = 0; i < family->processes->len; i++) {
        const Process *process = family->processes->pdata[i];
        if (!isnan(process->remote_share)) {
            remote += process->remote_share * process->stat.resident_pages;
            all += process->stat.resident_pages;
        }
    }
    return all > 0 ? remote / all : NAN;
}
