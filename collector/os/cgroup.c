/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/cgroup.h"

#include <fts.h>
#include <math.h>
#include <string.h>

typedef struct {
    char *folder; /* NULL if not used */
    bool unified;
} Controller;

struct cgroup {
    Controller freezer, cpu, memory;
    KernelFile frozen, cpu_usage, memory_stat, memory_charged, memory_peak;
};

/* From lines like "4:cpu,cpuacct:/path". The unified hierarchy has the name "". */
static char *group_of(const char *membership, const char *name)
{
    g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) != 3)
            continue;
        g_auto(GStrv) names = g_strsplit(fields[1], ",", -1);
        if (*name ? g_strv_contains((const char *const *)names, name) : !*fields[1])
            return g_strdup(fields[2]);
    }
    return NULL;
}

/* What lies above step_N differs with Slurm's version and build. In the unified hierarchy,
 * step_N/slurm holds slurmstepd, with the tasks until they start, and step_N/user the tasks. */
static char *step_group(const char *group)
{
    const char *step = g_strrstr(group, "/step_");
    if (!step)
        return NULL;
    const char *end = strchrnul(step + 1, '/');
    const bool divided = path_is_within(end, "/user") || path_is_within(end, "/slurm");
    return g_strdup_printf("%.*s%s", (int)(end - group), group, divided ? "/user" : "");
}

static char *mounted_folder(const char *group, const char *name, const GArray *mounts)
{
    for (guint i = mounts->len; i-- > 0;) {
        const Mount *mount = &g_array_index(mounts, Mount, i);
        if (g_str_equal(mount->type, *name ? "cgroup" : "cgroup2") &&
            (!*name || g_strv_contains((const char *const *)mount->options, name)) &&
            path_is_within(group, mount->root))
            return g_build_filename(mount->point, group + strlen(mount->root), NULL);
    }
    return NULL;
}

static Controller find_controller(const char *name, const char *of_task, const char *of_collector,
                                  const GArray *mounts)
{
    g_autofree char *separate = group_of(of_task, name);
    if (!separate)
        name = "";
    g_autofree char *group = group_of(of_task, name);
    g_autofree char *own = group_of(of_collector, name);
    g_autofree char *step = group ? step_group(group) : NULL;
    if (!step || !own || path_is_within(own, step))
        return (Controller){0};
    return (Controller){mounted_folder(step, name, mounts), !separate};
}

Cgroup *cgroup_new(const char *of_task, const char *of_collector, const GArray *mounts)
{
    Cgroup *cgroup = g_new0(Cgroup, 1);
    cgroup->freezer = find_controller("freezer", of_task, of_collector, mounts);
    cgroup->cpu = find_controller("cpuacct", of_task, of_collector, mounts);
    cgroup->memory = find_controller("memory", of_task, of_collector, mounts);
    return cgroup;
}

void cgroup_free(Cgroup *cgroup)
{
    if (!cgroup)
        return;
    kernel_file_close(&cgroup->frozen);
    kernel_file_close(&cgroup->cpu_usage);
    kernel_file_close(&cgroup->memory_stat);
    kernel_file_close(&cgroup->memory_charged);
    kernel_file_close(&cgroup->memory_peak);
    g_free(cgroup->freezer.folder);
    g_free(cgroup->cpu.folder);
    g_free(cgroup->memory.folder);
    g_free(cgroup);
}

void cgroup_list_members(const Cgroup *cgroup, GArray *pids)
{
    char *const roots[] = {cgroup->freezer.folder, NULL};
    FTS *walk = roots[0] ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        g_auto(KernelFile) file = {0};
        if (entry->fts_info == FTS_D)
            kernel_file_read_ids(&file, pids, "%s/cgroup.procs", entry->fts_path);
    }
    fts_close(walk);
}

static bool read_file(const Controller *controller, KernelFile *file, const char *version1,
                      const char *version2, FileText *content)
{
    return controller->folder && kernel_file_read(file, content, "%s/%s", controller->folder,
                                                  controller->unified ? version2 : version1);
}

double cgroup_cpu_seconds(Cgroup *cgroup)
{
    FileText content;
    if (!read_file(&cgroup->cpu, &cgroup->cpu_usage, "cpuacct.usage", "cpu.stat", &content))
        return NAN;
    return cgroup->cpu.unified ? 1e-6 * keyed_number(content.text, "usage_usec")
                               : 1e-9 * g_ascii_strtod(content.text, NULL);
}

bool cgroup_is_frozen(Cgroup *cgroup)
{
    FileText content;
    if (!read_file(&cgroup->freezer, &cgroup->frozen, "freezer.state", "cgroup.events", &content))
        return false;
    return cgroup->freezer.unified ? keyed_number(content.text, "frozen") == 1
                                   : !g_str_has_prefix(content.text, "THAWED");
}

static double read_bytes(const Controller *controller, KernelFile *file, const char *version1,
                         const char *version2)
{
    FileText content;
    return read_file(controller, file, version1, version2, &content)
               ? g_ascii_strtod(content.text, NULL)
               : NAN;
}

bool cgroup_read_memory(Cgroup *cgroup, CgroupMemory *memory)
{
    const Controller *controller = &cgroup->memory;
    /* The peak comes first, so that growth between the reads does not look like one. */
    memory->peak =
        read_bytes(controller, &cgroup->memory_peak, "memory.max_usage_in_bytes", "memory.peak");
    FileText content;
    if (!read_file(controller, &cgroup->memory_stat, "memory.stat", "memory.stat", &content))
        return false;
    const bool unified = controller->unified;
    /* The kernel counts shared memory and tmpfs as files, though it cannot drop them. */
    const double shared = keyed_number(content.text, unified ? "shmem" : "total_shmem");
    const double reserved = keyed_number(content.text, "hugetlb");
    memory->used = keyed_number(content.text, unified ? "anon" : "total_rss") + shared +
                   (isnan(reserved) ? 0 : reserved);
    memory->cache = fdim(keyed_number(content.text, unified ? "file" : "total_cache"), shared);
    memory->charged =
        read_bytes(controller, &cgroup->memory_charged, "memory.usage_in_bytes", "memory.current");
    /* The statistics may lag behind memory that was freed, and the charge does not. */
    if (memory->used > memory->charged)
        memory->used = memory->charged;
    return !isnan(memory->used);
}
