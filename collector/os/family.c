/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/family.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Orphans of a parent that ignores its children leave no other trace. */
    UPDATES_BETWEEN_ROLL_CALLS = 16,
    MAX_GENERATIONS = 1024,
};

/* More than the rounding of the kernel's totals for children. */
static const double NOTABLE_DEBT_SECONDS = 0.02;

static Process *find(const Family *family, pid_t pid)
{
    return g_hash_table_lookup(family->by_pid, GINT_TO_POINTER(pid));
}

static void add(Family *family, Process *process)
{
    g_ptr_array_add(family->processes, process);
    g_hash_table_insert(family->by_pid, GINT_TO_POINTER(process->pid), process);
}

static char *read_whole(pid_t pid, const char *name, gsize *length)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, length, NULL) ? text : g_strdup("");
}

static void find_launcher(Family *family, pid_t task)
{
    g_autofree char *text = read_whole(task, "stat", NULL);
    ProcStat stat;
    if (!proc_stat_parse(text, &stat))
        return;
    family->first_start_ticks = stat.start_ticks;
    family->launcher = stat.parent > 1 ? process_new(stat.parent, NO_TASK) : NULL;
    if (family->launcher) {
        process_read_times(family->launcher);
        process_settle(family->launcher);
    }
}

Family *family_new(const pid_t *tasks, int task_count, bool launcher_adopts, const GArray *mounts)
{
    Family *family = g_new0(Family, 1);
    family->processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    family->departed = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    family->by_pid = g_hash_table_new(NULL, NULL);
    family->mounts = mounts;
    family->task_count = task_count;
    family->launcher_adopts = launcher_adopts;
    family->first_membership = read_whole(tasks[0], "cgroup", NULL);
    find_launcher(family, tasks[0]);
    for (int task = 0; task < task_count; task++) {
        Process *process = process_new(tasks[task], task);
        if (process) {
            process->stat.parent = family->launcher ? family->launcher->pid : 0;
            add(family, process);
        }
    }
    return family;
}

void family_free(Family *family)
{
    g_ptr_array_unref(family->processes);
    g_ptr_array_unref(family->departed);
    g_hash_table_unref(family->by_pid);
    process_free(family->launcher);
    cgroup_free(family->cgroup);
    kernel_file_close(&family->loadavg_file);
    g_free(family->first_membership);
    g_free(family);
}

static Cgroup *find_cgroup(const Family *family)
{
    g_autofree char *of_collector = read_whole(getpid(), "cgroup", NULL);
    for (guint i = 0; i < family->processes->len; i++) {
        const Process *process = family->processes->pdata[i];
        g_autofree char *of_task = read_whole(process->pid, "cgroup", NULL);
        if (*of_task && process_thread_count(process) > 0)
            return cgroup_new(of_task, of_collector, family->mounts);
    }
    return cgroup_new(family->first_membership, of_collector, family->mounts);
}

/* The nearest ancestor that is still there, which has waited for those between. */
static Process *find_heir(const Family *family, const Process *process)
{
    for (int generation = 0; process && generation < MAX_GENERATIONS; generation++) {
        if (family->launcher && process->stat.parent == family->launcher->pid)
            return family->launcher;
        Process *parent = find(family, process->stat.parent);
        if (parent && !parent->gone)
            return parent;
        process = parent;
    }
    return family->launcher_adopts ? family->launcher : NULL;
}

static void remove_departed(Family *family)
{
    g_ptr_array_set_size(family->departed, 0);
    gsize count;
    g_autofree Process **processes = (Process **)g_ptr_array_steal(family->processes, &count);
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(processes[i]->gone ? family->departed : family->processes, processes[i]);
    for (guint i = 0; i < family->departed->len; i++) {
        Process *heir = find_heir(family, family->departed->pdata[i]);
        if (heir)
            process_bequeath(family->departed->pdata[i], heir);
    }
    for (guint i = 0; i < family->departed->len; i++) {
        const Process *process = family->departed->pdata[i];
        g_hash_table_remove(family->by_pid, GINT_TO_POINTER(process->pid));
    }
}

/* An orphan still has the environment that Slurm gave its task. */
static int task_of_orphan(const Family *family, pid_t pid)
{
    static const char variable[] = "SLURM_LOCALID=";
    if (family->task_count == 1)
        return 0;
    gsize length = 0;
    g_autofree char *text = read_whole(pid, "environ", &length);
    for (gsize at = 0; at < length; at += strlen(text + at) + 1) {
        guint64 task;
        if (g_str_has_prefix(text + at, variable) &&
            g_ascii_string_to_unsigned(text + at + strlen(variable), 10, 0,
                                       (guint64)family->task_count - 1, &task, NULL))
            return (int)task;
    }
    return NO_TASK;
}

static void adopt(Family *family, const GArray *pids)
{
    for (guint i = 0; i < pids->len; i++) {
        const pid_t pid = g_array_index(pids, pid_t, i);
        Process *process = find(family, pid) ? NULL : process_new(pid, NO_TASK);
        if (!process)
            continue;
        process_read(process);
        if (process->gone || process->stat.start_ticks < family->first_start_ticks) {
            process_free(process);
            continue;
        }
        const Process *parent = find(family, process->stat.parent);
        process->task = parent ? parent->task : task_of_orphan(family, pid);
        add(family, process);
    }
}

/* Of the processes from the given one on, including those that this adds. */
static void adopt_children(Family *family, guint first)
{
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint i = first; i < family->processes->len; i++) {
        const Process *process = family->processes->pdata[i];
        threads_list_children(&process->threads, family->newest_id, pids);
        adopt(family, pids);
        g_array_set_size(pids, 0);
    }
}

static void adopt_orphans(Family *family)
{
    const guint known = family->processes->len;
    g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_auto(KernelFile) file = {0};
    if (family->launcher_adopts && family->launcher)
        kernel_file_read_ids(&file, pids, "/proc/%d/task/%d/children", family->launcher->pid,
                             family->launcher->pid);
    cgroup_list_members(family->cgroup, pids);
    adopt(family, pids);
    adopt_children(family, known);
}

/* The last field of loadavg is the id that the kernel gave out last. */
static long read_newest_id(Family *family)
{
    FileText content;
    const char *field = kernel_file_read(&family->loadavg_file, &content, "/proc/loadavg")
                            ? strrchr(content.text, ' ')
                            : NULL;
    return field ? strtol(field, NULL, 10) : 0;
}

/* When a signal ends a parent before its child, the child's totals go to a subreaper above. */
static void pass_debt_up(const Family *family, Process *debtor)
{
    Process *payer = debtor;
    for (int generation = 0; generation < MAX_GENERATIONS; generation++) {
        if (debtor->old_debt[TALLY_CHILD_CPU] < NOTABLE_DEBT_SECONDS || payer == family->launcher ||
            !(payer = find_heir(family, payer)))
            return;
        process_collect_debt(debtor, payer);
    }
}

static void settle(const Family *family)
{
    if (family->launcher)
        process_settle(family->launcher);
    for (guint i = 0; i < family->processes->len; i++)
        process_settle(family->processes->pdata[i]);
    for (guint i = 0; i < family->processes->len; i++)
        pass_debt_up(family, family->processes->pdata[i]);
}

void family_update(Family *family)
{
    bool any_ran = false;
    bool any_reaped = false;
    if (family->launcher)
        process_read_times(family->launcher);
    for (guint i = 0; i < family->processes->len; i++) {
        Process *process = family->processes->pdata[i];
        process_read(process);
        any_ran |= process->ran;
        any_reaped |= process->reaped_child;
    }
    remove_departed(family);
    if (!family->cgroup)
        family->cgroup = find_cgroup(family);

    const bool roll_call = family->updates++ % UPDATES_BETWEEN_ROLL_CALLS == 0;
    if (any_ran) {
        /* A container's runtime may supply a loadavg of its own making. */
        family->newest_id = roll_call ? 0 : read_newest_id(family);
        adopt_children(family, 0);
    }
    if (any_reaped || family->departed->len > 0 || roll_call)
        adopt_orphans(family);
    settle(family);
}
