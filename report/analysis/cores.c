/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/cores.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CPU_DIGITS = 5
};

CoreMap core_map_new(const Record *record, const Machine *machine)
{
    CoreMap map = {g_array_new(FALSE, TRUE, sizeof(Core)), machine, 0};
    g_autoptr(GHashTable) domains = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < record->cpus->len; i++) {
        const Cpu *cpu = &g_array_index(record->cpus, Cpu, i);
        g_array_set_size(map.by_cpu, MAX(map.by_cpu->len, (guint)cpu->cpu + 1));
        g_array_index(map.by_cpu, Core, cpu->cpu) = (Core){cpu->core, cpu->numa};
        g_hash_table_add(domains, GINT_TO_POINTER(cpu->numa));
    }
    map.domains = (int)g_hash_table_size(domains);
    if (map.domains == 0)
        map.domains = machine ? MAX(machine->numa_domains, 1) : 1;
    return map;
}

void core_map_clear(CoreMap *map)
{
    g_clear_pointer(&map->by_cpu, g_array_unref);
}

Core core_of_cpu(const CoreMap *map, int cpu)
{
    if ((guint)cpu < map->by_cpu->len)
        return g_array_index(map->by_cpu, Core, cpu);
    if (!map->machine || map->machine->cores < 1 || cpu < 0)
        return (Core){cpu, 0};
    const int core = cpu % map->machine->cores;
    return (Core){core, (int)((gint64)core * map->domains / map->machine->cores)};
}

/* hwloc alone would allocate a bit for every number up to the largest. */
bool parse_cpus(const char *list, hwloc_bitmap_t cpus)
{
    if (!list || list[strspn(list, "0123456789,-")] != '\0')
        return false;
    for (const char *c = list; *c; c++) {
        if (strspn(c, "0123456789") > MAX_CPU_DIGITS || (!g_ascii_isdigit(*c) && c[1] == '-'))
            return false;
    }
    return *list != '-' && hwloc_bitmap_list_sscanf(cpus, list) == 0 &&
           hwloc_bitmap_weight(cpus) > 0 && hwloc_bitmap_last(cpus) < RECORD_MAX_CPUS;
}

static int likely_cpu_count(const Record *record)
{
    const double candidates[] = {
        record_number(record, FACT_JOB_CPU_COUNT) / record_number(record, FACT_JOB_NODES),
        record_number(record, FACT_STEP_TASKS),
        record_number(record, FACT_NODE_CORES),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (candidates[i] >= 1 && candidates[i] <= RECORD_MAX_CPUS)
            return (int)candidates[i];
    }
    return 1;
}

static int compare_cores(const void *a, const void *b)
{
    return ((const Core *)a)->id - ((const Core *)b)->id;
}

static void sort_and_drop_repeats(GArray *cores)
{
    g_array_sort(cores, compare_cores);
    Core *all = (Core *)(void *)cores->data;
    guint kept = 0;
    for (guint i = 0; i < cores->len; i++) {
        if (kept == 0 || all[i].id != all[kept - 1].id)
            all[kept++] = all[i];
    }
    g_array_set_size(cores, kept);
}

CoreSet core_set_new(const Record *record, const char *fact, const CoreMap *map)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (!parse_cpus(record_fact(record, fact), cpus) &&
        !parse_cpus(record_fact(record, FACT_STEP_CPUS), cpus)) {
        hwloc_bitmap_zero(cpus);
        hwloc_bitmap_set_range(cpus, 0, likely_cpu_count(record) - 1);
    }
    const CoreSet set = {g_array_new(FALSE, FALSE, sizeof(Core)), hwloc_bitmap_weight(cpus)};
    for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu)) {
        const Core core = core_of_cpu(map, cpu);
        g_array_append_val(set.cores, core);
    }
    hwloc_bitmap_free(cpus);
    sort_and_drop_repeats(set.cores);
    return set;
}

void core_set_clear(CoreSet *set)
{
    g_clear_pointer(&set->cores, g_array_unref);
}

int core_set_find(const CoreSet *set, int id)
{
    guint place;
    return g_array_binary_search(set->cores, &(Core){.id = id}, compare_cores, &place) ? (int)place
                                                                                       : -1;
}

static guint count_shared(const CoreSet *a, const CoreSet *b)
{
    guint shared = 0;
    for (guint i = 0, j = 0; i < a->cores->len && j < b->cores->len;) {
        const int order =
            compare_cores(&g_array_index(a->cores, Core, i), &g_array_index(b->cores, Core, j));
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

void core_set_merge(CoreSet *set, const CoreSet *other)
{
    const guint added = other->cores->len - count_shared(set, other);
    set->cpu_count += (int)(added * other->cpu_count / other->cores->len);
    if (added == 0)
        return;
    g_array_append_vals(set->cores, other->cores->data, other->cores->len);
    sort_and_drop_repeats(set->cores);
}

bool core_sets_intersect(const CoreSet *a, const CoreSet *b)
{
    return count_shared(a, b) > 0;
}
