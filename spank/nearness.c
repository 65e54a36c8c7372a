/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "spank/nearness.h"

#include "spank/binding.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool read_near_cpus(const char *root, const char *address, hwloc_cpuset_t cpus)
{
    char path[PATH_MAX], list[4096];
    snprintf(path, sizeof path, "%s/sys/bus/pci/devices/%s/local_cpulist", root, address);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const bool read = fgets(list, sizeof list, file) != NULL;
    fclose(file);
    if (read)
        list[strcspn(list, "\n")] = '\0';
    return read && hwloc_bitmap_list_sscanf(cpus, list) == 0;
}

/* Sets near[task][mask] to the number of that mask's CPUs that are near the task's GPU. Slurm
 * numbers GPUs in the order of their PCI addresses, which is that of the driver's folders. */
static bool count_near(const char *root, const int gpus[], const hwloc_cpuset_t masks[], int tasks,
                       int near[][BINDING_MAX_GPUS])
{
    char pattern[PATH_MAX];
    glob_t devices = {0};
    snprintf(pattern, sizeof pattern, "%s/proc/driver/nvidia/gpus/*", root);
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc(), both = hwloc_bitmap_alloc();
    bool known = cpus && both && glob(pattern, 0, NULL, &devices) == 0;
    for (int task = 0; known && task < tasks; task++) {
        known = (size_t)gpus[task] < devices.gl_pathc &&
                read_near_cpus(root, basename(devices.gl_pathv[gpus[task]]), cpus);
        for (int mask = 0; known && mask < tasks; mask++) {
            hwloc_bitmap_and(both, cpus, masks[mask]);
            near[task][mask] = hwloc_bitmap_weight(both);
        }
    }
    globfree(&devices);
    hwloc_bitmap_free(both);
    hwloc_bitmap_free(cpus);
    return known;
}

void nearness_arrange(const char *root, const int gpus[], hwloc_cpuset_t masks[], int tasks)
{
    int near[BINDING_MAX_GPUS][BINDING_MAX_GPUS];
    int held[BINDING_MAX_GPUS]; /* the mask that each task has now, by its first place */
    if (tasks < 2 || tasks > BINDING_MAX_GPUS || !count_near(root, gpus, masks, tasks, near))
        return;
    for (int task = 0; task < tasks; task++)
        held[task] = task;
    for (bool gained = true; gained;) {
        gained = false;
        for (int pair = 0; pair < tasks * tasks; pair++) {
            const int a = pair / tasks, b = pair % tasks, of_a = held[a], of_b = held[b];
            if (near[a][of_b] + near[b][of_a] <= near[a][of_a] + near[b][of_b])
                continue;
            hwloc_cpuset_t mask = masks[a];
            masks[a] = masks[b];
            masks[b] = mask;
            held[a] = of_b;
            held[b] = of_a;
            gained = true;
        }
    }
}
