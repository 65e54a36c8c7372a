/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/node_state.h"

#include "common/error.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

/* hwloc's plugins find devices only, and loading them takes longer than all the rest. */
static bool init_without_plugins(Topology **topology)
{
    static const char variable[] = "HWLOC_PLUGINS_PATH";
    const bool was_set = g_getenv(variable) != NULL;
    g_setenv(variable, "", FALSE);
    const bool done = hwloc_topology_init(topology) == 0;
    if (!was_set)
        g_unsetenv(variable);
    return done;
}

Topology *node_load_topology(GError **error)
{
    Topology *topology;
    if (!init_without_plugins(&topology)) {
        error_set_errno(error, "cannot start hwloc");
        return NULL;
    }
    /* The x86 back end would run on every CPU in turn, other jobs' included. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(topology) != 0) {
        error_set_errno(error, "cannot read the node's topology");
        hwloc_topology_destroy(topology);
        return NULL;
    }
    return topology;
}

static int ancestor_index(Topology *topology, hwloc_obj_t pu, hwloc_obj_type_t type, int fallback)
{
    const struct hwloc_obj *ancestor = hwloc_get_ancestor_obj_by_type(topology, type, pu);
    return ancestor ? (int)ancestor->logical_index : fallback;
}

void node_add_cpus(Record *record, Topology *topology)
{
    for (hwloc_obj_t pu = NULL; (pu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, pu));) {
        if (pu->os_index >= RECORD_MAX_CPUS)
            continue;
        const int socket = ancestor_index(topology, pu, HWLOC_OBJ_PACKAGE, 0);
        const Cpu cpu = {
            .cpu = (int)pu->os_index,
            .core = ancestor_index(topology, pu, HWLOC_OBJ_CORE, (int)pu->logical_index),
            .l3 = ancestor_index(topology, pu, HWLOC_OBJ_L3CACHE, socket),
            .numa = MAX(hwloc_bitmap_first(pu->nodeset), 0),
            .socket = socket,
        };
        record_add_cpu(record, cpu);
    }
}

/* A one-line file of the kernel's; of a choice like "always [madvise] never", the chosen word. */
static char *read_setting(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    const char *bracket = strchr(text, '[');
    const char *value = bracket ? bracket + 1 : text;
    return g_strndup(value, strcspn(value, "]\n"));
}

static void set_settings(Record *record, int cpu)
{
    static const struct {
        const char *fact;
        const char *path; /* a relative one is in the CPU's folder */
        double scale;     /* to base units; 0 for text */
    } settings[] = {
        {"node.governor", "cpufreq/scaling_governor", 0},
        {"node.clock_min", "cpufreq/scaling_min_freq", 1e3},
        {"node.clock_max", "cpufreq/scaling_max_freq", 1e3},
        {"node.microcode", "microcode/version", 0},
        {"node.boost", CPU_FOLDER "/cpufreq/boost", 0},
        {"node.no_turbo", CPU_FOLDER "/intel_pstate/no_turbo", 0},
        {"node.huge_pages", "/sys/kernel/mm/transparent_hugepage/enabled", 0},
        {"node.numa_balancing", "/proc/sys/kernel/numa_balancing", 0},
    };
    g_autofree char *folder = g_strdup_printf(CPU_FOLDER "/cpu%d", cpu);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *path = g_canonicalize_filename(settings[i].path, folder);
        g_autofree char *value = read_setting(path);
        if (value && settings[i].scale > 0)
            record_set_number(record, settings[i].fact,
                              g_ascii_strtod(value, NULL) * settings[i].scale);
        else if (value)
            record_set_fact(record, settings[i].fact, value);
    }
}

static const char *cpu_info(Topology *topology, const char *name)
{
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    return hwloc_obj_get_info_by_name(package ? package : hwloc_get_root_obj(topology), name);
}

/* Arm's processors give only numbers. */
static char *cpu_model(Topology *topology)
{
    const char *model = cpu_info(topology, "CPUModel");
    const char *implementer = cpu_info(topology, "CPUImplementer");
    const char *part = cpu_info(topology, "CPUPart");
    if (!model && implementer && part)
        return g_strdup_printf("Arm implementer %s part %s", implementer, part);
    return g_strdup(model);
}

static void set_processor(Record *record, Topology *topology)
{
    g_autofree char *model = cpu_model(topology);
    if (model)
        record_set_fact(record, FACT_NODE_CPU_MODEL, model);
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    const int cores = (int)hwloc_get_nbobjs_by_depth(topology, depth);
    record_set_number(record, FACT_NODE_CORES, cores);
    record_set_fact(record, "node.smt",
                    hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU) > cores ? "on" : "off");
}

void node_set_facts(Record *record, Topology *topology, int cpu)
{
    struct utsname system;
    if (uname(&system) == 0) {
        record_set_fact(record, "node.kernel", system.release);
        if (!record_fact(record, FACT_NODE_NAME))
            record_set_fact(record, FACT_NODE_NAME, system.nodename);
    }
    record_set_number(record, FACT_NODE_MEMORY,
                      (double)sysconf(_SC_PHYS_PAGES) * (double)getpagesize());
    set_processor(record, topology);
    set_settings(record, cpu);
}
