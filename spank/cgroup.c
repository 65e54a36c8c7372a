/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/cgroup.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Where slurmstepd is when a step begins, and how far that is below Slurm's own top. */
static const struct {
    const char *pattern;
    const char *mount;
    int depth;
} TRACKERS[] = {
    {"0::/*/step_*/slurm\n", "/sys/fs/cgroup", 3},
    {"*:freezer:/*uid_*/job_*\n", "/sys/fs/cgroup/freezer", 2},
};

bool cgroup_find_refuge(const char *line, char folder[PATH_MAX])
{
    for (size_t i = 0; i < sizeof TRACKERS / sizeof *TRACKERS; i++) {
        if (fnmatch(TRACKERS[i].pattern, line, 0) != 0)
            continue;
        const char *path = strchr(line, '/');
        const char *end = path + strlen(path);
        for (int level = 0; level < TRACKERS[i].depth; level++)
            end = memrchr(path, '/', end - path);
        return snprintf(folder, PATH_MAX, "%s%.*s/nperf", TRACKERS[i].mount, (int)(end - path),
                        path) < PATH_MAX;
    }
    return false;
}

bool cgroup_make_refuge(char procs[PATH_MAX])
{
    char line[PATH_MAX];
    char folder[PATH_MAX];
    bool found = false;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return false;
    while (!found && fgets(line, sizeof line, file))
        found = cgroup_find_refuge(line, folder);
    fclose(file);
    return found && (mkdir(folder, 0755) == 0 || errno == EEXIST) &&
           snprintf(procs, PATH_MAX, "%s/cgroup.procs", folder) < PATH_MAX;
}
