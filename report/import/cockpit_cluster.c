/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/cockpit_cluster.h"

#include <string.h>

const json_t *cockpit_find_named(const json_t *list, const char *name)
{
    size_t i;
    const json_t *item;
    json_array_foreach(list, i, item)
    {
        if (name && g_strcmp0(text_of(item, "name"), name) == 0)
            return item;
    }
    return NULL;
}

double cockpit_unit_factor(const json_t *unit)
{
    static const char prefixes[] = "KMGTPE";
    const char *text =
        json_string_value(json_is_object(unit) ? json_object_get(unit, "prefix") : unit);
    const char *prefix = text && *text ? strchr(prefixes, text[0] == 'k' ? 'K' : text[0]) : NULL;
    if (prefix)
        return pow(text[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return g_strcmp0(text, "m") == 0 || g_strcmp0(text, "mW") == 0 ? 1e-3 : 1;
}

/* Whether the host's name ends in a number of a list like "01-12,15]". */
static bool in_ranges(const char *ranges, const char *digits)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT32, &number, NULL))
        return false;
    for (char *end;; ranges = end + 1) {
        const guint64 first = g_ascii_strtoull(ranges, &end, 10);
        const guint64 last = *end == '-' ? g_ascii_strtoull(end + 1, &end, 10) : first;
        if (number >= first && number <= last)
            return true;
        if (*end != ',')
            return false;
    }
}

/* The list is like "login,f01[01-88],f02[01-12,15]". */
static bool lists_host(const char *list, const char *host)
{
    while (list && *(list += strspn(list, ", "))) {
        const size_t length = strcspn(list, ",[");
        const bool has_ranges = list[length] == '[';
        if (strncmp(list, host, length) == 0 &&
            (has_ranges ? in_ranges(list + length + 1, host + length) : !host[length]))
            return true;
        list = strchr(has_ranges ? list + strcspn(list, "]") : list, ',');
    }
    return false;
}

/* The oldest layout calls them partitions. */
const json_t *cockpit_node_type(const json_t *cluster, const json_t *meta)
{
    const json_t *types = json_object_get(cluster, "subClusters");
    const char *name = text_of(meta, types ? "subCluster" : "partition");
    if (!types)
        types = json_object_get(cluster, "partitions");
    const json_t *type = cockpit_find_named(types, name);
    const char *host = text_of(json_array_get(json_object_get(meta, "resources"), 0), "hostname");
    for (size_t i = 0; !type && i < json_array_size(types); i++) {
        const json_t *candidate = json_array_get(types, i);
        if (json_array_size(types) == 1 || lists_host(text_of(candidate, "nodes"), host))
            type = candidate;
    }
    return type;
}

bool cockpit_is_cpu(const json_t *json)
{
    return json_is_number(json) && json_number_value(json) >= 0 &&
           json_number_value(json) < RECORD_MAX_CPUS;
}

/* Maps each CPU to the number of the list that holds it. */
static GHashTable *number_groups(const json_t *topology, const char *level)
{
    GHashTable *numbers = g_hash_table_new(NULL, NULL);
    const json_t *groups = json_object_get(topology, level);
    for (size_t i = 0; i < MIN(json_array_size(groups), RECORD_MAX_CPUS); i++) {
        size_t j;
        const json_t *cpu;
        json_array_foreach(json_array_get(groups, i), j, cpu)
        {
            if (cockpit_is_cpu(cpu))
                g_hash_table_insert(numbers, GINT_TO_POINTER((int)json_number_value(cpu)),
                                    GSIZE_TO_POINTER(i));
        }
    }
    return numbers;
}

GArray *cockpit_topology(const json_t *node_type)
{
    const json_t *topology = json_object_get(node_type, "topology");
    g_autoptr(GHashTable) cores = number_groups(topology, "core");
    g_autoptr(GHashTable) domains = number_groups(topology, "memoryDomain");
    g_autoptr(GHashTable) sockets = number_groups(topology, "socket");
    GArray *cpus = g_array_new(FALSE, FALSE, sizeof(Cpu));
    for (int number = 0; cpus->len < g_hash_table_size(cores); number++) {
        const void *key = GINT_TO_POINTER(number);
        if (!g_hash_table_contains(cores, key))
            continue;
        const int socket = GPOINTER_TO_INT(g_hash_table_lookup(sockets, key));
        const int numa = g_hash_table_contains(domains, key)
                             ? GPOINTER_TO_INT(g_hash_table_lookup(domains, key))
                             : socket;
        const Cpu cpu = {number, GPOINTER_TO_INT(g_hash_table_lookup(cores, key)), numa, numa,
                         socket};
        g_array_append_val(cpus, cpu);
    }
    return cpus;
}

/* The older layout has bare numbers, in GF/s and GB/s. */
static void set_ceiling(Record *record, const char *fact, const json_t *figure, double share)
{
    const double value =
        json_is_object(figure)
            ? number_of(figure, "value") * cockpit_unit_factor(json_object_get(figure, "unit"))
            : json_number_value(figure) * 1e9;
    if (value > 0)
        record_set_number(record, fact, value * share);
}

void cockpit_describe_node(Record *record, const json_t *cluster, const json_t *type)
{
    const char *cluster_name = text_of(cluster, "name"), *type_name = text_of(type, "name");
    const double cores = number_of(type, "socketsPerNode") * number_of(type, "coresPerSocket");
    if (!type)
        record_set_fact(record, FACT_NOTE "cluster",
                        "No cluster.json above the job's folder describes its nodes.");
    if (cluster_name && type_name) {
        g_autofree char *name = g_strconcat(cluster_name, "-", type_name, NULL);
        record_set_fact(record, FACT_NODE_TYPE, name);
    }
    if (text_of(type, "processorType"))
        record_set_fact(record, FACT_NODE_CPU_MODEL, text_of(type, "processorType"));
    if (cores >= 1 && cores <= RECORD_MAX_CPUS)
        record_set_number(record, FACT_NODE_CORES, cores);
    /* ClusterCockpit counts a double-precision flop twice, so its peak is the single one. */
    const json_t *simd = json_object_get(type, "flopRateSimd");
    set_ceiling(record, FACT_CEILING "flops_sp", simd, 1);
    set_ceiling(record, FACT_CEILING "flops_dp", simd, 0.5);
    set_ceiling(record, FACT_CEILING "flops_scalar", json_object_get(type, "flopRateScalar"), 1);
    set_ceiling(record, FACT_CEILING "memory", json_object_get(type, "memoryBandwidth"), 1);
}
