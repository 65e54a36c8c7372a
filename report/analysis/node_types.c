/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/node_types.h"

#include <fnmatch.h>
#include <string.h>

struct node_types {
    Catalog *catalog;
    const Machine *forced;
    GHashTable *imported; /* their description to Machine */
    char *last_key;       /* records come in long runs from one kind of node */
    const Machine *last_match;
};

NodeTypes *node_types_new(const Config *config, const char *forced, GError **error)
{
    NodeTypes *types = g_new0(NodeTypes, 1);
    types->catalog = catalog_new(config);
    types->imported =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)machine_free);
    if (forced && !(types->forced = catalog_get(types->catalog, forced, error)))
        g_clear_pointer(&types, node_types_free);
    return types;
}

void node_types_free(NodeTypes *types)
{
    if (!types)
        return;
    catalog_free(types->catalog);
    g_hash_table_unref(types->imported);
    g_free(types->last_key);
    g_free(types);
}

Catalog *node_types_catalog(const NodeTypes *types)
{
    return types->catalog;
}

static int node_cores(const Record *record)
{
    return (int)fmin(fmax(record_number(record, FACT_NODE_CORES), 0), RECORD_MAX_CPUS);
}

static const Machine *from_own_ceilings(NodeTypes *types, const Record *record)
{
    const char *type = record_fact(record, FACT_NODE_TYPE);
    g_autoptr(Machine) machine = machine_new(type ? type : "imported");
    g_autoptr(GString) key = g_string_new(machine->name);
    machine->cores = node_cores(record);
    machine->sockets = machine->numa_domains = 1;
    for (CeilingKind kind = 0; kind < CEILING_COUNT && machine->cores > 0; kind++) {
        g_autofree char *name = g_strconcat(FACT_CEILING, ceiling_name(kind), NULL);
        const double value = record_number(record, name);
        if (value > 0) {
            machine_add_ceiling(machine, kind, machine->cores, value, "the imported data");
            g_string_append_printf(key, " %d %d %a", kind, machine->cores, value);
        }
    }
    if (machine->ceilings->len == 0)
        return NULL;
    if (!g_hash_table_contains(types->imported, key->str))
        g_hash_table_insert(types->imported, g_strdup(key->str), g_steal_pointer(&machine));
    return g_hash_table_lookup(types->imported, key->str);
}

/* By name only: a path in a user's record must not make us read a file. */
static const Machine *from_name(NodeTypes *types, const char *name)
{
    const GPtrArray *all = name ? catalog_all(types->catalog, NULL) : NULL;
    for (guint m = 0; all && m < all->len; m++) {
        if (strcmp(((const Machine *)all->pdata[m])->name, name) == 0)
            return all->pdata[m];
    }
    return NULL;
}

static const Machine *from_cpu(NodeTypes *types, const Record *record, GError **error)
{
    const char *model = record_fact(record, FACT_NODE_CPU_MODEL);
    if (!model)
        return NULL;
    g_autofree char *key = g_strdup_printf("%d %s", node_cores(record), model);
    if (g_strcmp0(key, types->last_key) != 0) {
        types->last_match = catalog_match(types->catalog, model, node_cores(record), error);
        g_free(types->last_key);
        types->last_key = g_steal_pointer(&key);
    }
    return types->last_match;
}

const Machine *node_types_find(NodeTypes *types, const Record *record, GError **error)
{
    if (types->forced && !types->forced->gpu_model)
        return types->forced;
    const Machine *machine = from_own_ceilings(types, record);
    if (!machine)
        machine = from_name(types, record_fact(record, FACT_NODE_TYPE));
    return machine && !machine->gpu_model ? machine : from_cpu(types, record, error);
}

const Machine *node_types_find_gpu(NodeTypes *types, const Record *record)
{
    const bool kernels_only = record_number(record, FACT_STEP_KERNELS) == 1;
    if (types->forced && (types->forced->gpu_model || (kernels_only && !types->forced->cpu_model)))
        return types->forced;
    const Machine *named = from_name(types, record_fact(record, FACT_NODE_TYPE));
    if (named && named->gpu_model)
        return named;
    const char *model = record_fact(record, FACT_NODE_GPU_MODEL);
    /* A slice has only a part of its device's ceilings. */
    const GPtrArray *all =
        model && !strstr(model, "MIG") ? catalog_all(types->catalog, NULL) : NULL;
    for (guint m = 0; all && m < all->len; m++) {
        const Machine *type = all->pdata[m];
        if (type->gpu_model && fnmatch(type->gpu_model, model, FNM_CASEFOLD) == 0)
            return type;
    }
    return NULL;
}
