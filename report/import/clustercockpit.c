/* SPDX-License-Identifier: GPL-3.0-or-later */
/* ClusterCockpit's job archive: CLUSTER/cluster.json, and for each job a folder three levels below
 * it with meta.json and data.json or data.json.gz. */
#include "common/error.h"
#include "report/import/cockpit_job.h"
#include "report/import/importer.h"

#include <stdlib.h>
#include <string.h>

#define ORIGIN "clustercockpit"

enum {
    LEVELS_BELOW_CLUSTER = 3,
    MAX_ID_PREFIX = 32,
};

/* The cluster.json that was read last; an archive's jobs come cluster by cluster. */
typedef struct {
    char *path;
    json_t *cluster;
} ClusterCache;

static json_t *parse_json(const Input *input, GError **error)
{
    json_error_t cause;
    json_t *json = json_loadb(input->text, input->size, JSON_DECODE_INT_AS_REAL, &cause);
    if (!json)
        error_set(error, "%s, line %d: %s", input->path, cause.line, cause.text);
    return json;
}

static json_t *load_json(const char *path, GError **error)
{
    g_autoptr(Input) input = input_load(path, error);
    return input ? parse_json(input, error) : NULL;
}

static json_t *load_data(const char *folder, GError **error)
{
    g_autofree char *plain = g_build_filename(folder, "data.json", NULL);
    g_autofree char *packed = g_strconcat(plain, ".gz", NULL);
    return load_json(g_file_test(packed, G_FILE_TEST_EXISTS) ? packed : plain, error);
}

/* Leaves the cache empty for a job that was copied out of its archive. */
static bool load_cluster(ClusterCache *cache, const char *job_folder, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(job_folder, NULL);
    for (int level = 0; level <= LEVELS_BELOW_CLUSTER; level++) {
        g_autofree char *path = g_build_filename(folder, "cluster.json", NULL);
        if (cache->cluster && strcmp(path, cache->path) == 0)
            return true;
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            json_decref(cache->cluster);
            g_free(cache->path);
            cache->cluster = load_json(path, error);
            cache->path = g_steal_pointer(&path);
            return cache->cluster;
        }
        char *parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
    json_decref(g_steal_pointer(&cache->cluster));
    return true;
}

static void copy_text(Record *record, const char *fact, const json_t *object, const char *key)
{
    const char *text = text_of(object, key);
    if (text && *text)
        record_set_fact(record, fact, text);
}

static void describe_job(Record *record, const json_t *meta)
{
    copy_text(record, FACT_JOB_CLUSTER, meta, "cluster");
    copy_text(record, FACT_JOB_USER, meta, "user");
    copy_text(record, FACT_JOB_ACCOUNT, meta, "project");
    copy_text(record, FACT_JOB_PARTITION, meta, "partition");
    copy_text(record, FACT_JOB_NAME, json_object_get(meta, "metaData"), "jobName");
    record_set_number(record, FACT_JOB_ALIAS, number_of(meta, "jobId"));
    record_set_number(record, FACT_STEP_START, number_of(meta, "startTime"));
    record_set_number(record, FACT_JOB_NODES,
                      (double)json_array_size(json_object_get(meta, "resources")));
    if (text_of(meta, "jobState")) {
        g_autofree char *state = g_ascii_strup(text_of(meta, "jobState"), -1);
        record_set_fact(record, FACT_JOB_STATE, state);
    }
    if (number_of(meta, "arrayJobId") > 0)
        record_set_number(record, FACT_JOB_ARRAY, number_of(meta, "arrayJobId"));
    /* A job can outlast its limit a little. Where it did by far, the field holds something else. */
    if (number_of(meta, "walltime") > number_of(meta, "duration") / 2)
        record_set_number(record, FACT_JOB_TIME_LIMIT, number_of(meta, "walltime"));
}

/* "shared" has replaced "exclusive", which is 1 for a job that has its nodes to itself. */
static bool shares_nodes(const json_t *meta)
{
    if (text_of(meta, "shared"))
        return strcmp(text_of(meta, "shared"), "none") != 0;
    return json_object_get(meta, "exclusive") && number_of(meta, "exclusive") != 1;
}

/* The most threads or cores that any metric of a node has a series for. */
static double count_measured_cpus(json_t *node_series)
{
    size_t most = 0;
    const char *metric;
    json_t *scopes;
    json_object_foreach(node_series, metric, scopes)
    {
        most = MAX(most, json_array_size(json_object_get(scopes, "hwthread")));
        most = MAX(most, json_array_size(json_object_get(scopes, "core")));
    }
    return (double)most;
}

/* The job's CPUs on one node: those listed, or all of a node of its own, or else as many as its
 * share of the job's or as were measured. */
static Bitmap *read_job_cpus(const json_t *meta, const json_t *resource, const GArray *topology,
                             json_t *node_series)
{
    Bitmap *cpus = hwloc_bitmap_alloc();
    size_t i;
    const json_t *listed;
    json_array_foreach(json_object_get(resource, "hwthreads"), i, listed)
    {
        if (cockpit_is_cpu(listed))
            hwloc_bitmap_set(cpus, (unsigned)json_number_value(listed));
    }
    for (unsigned c = 0; c < topology->len && !shares_nodes(meta); c++)
        hwloc_bitmap_set(cpus, (unsigned)g_array_index(topology, Cpu, c).cpu);
    const size_t nodes = json_array_size(json_object_get(meta, "resources"));
    const double share = number_of(meta, "numHwthreads") / (double)nodes;
    const double count = share >= 1 ? share : count_measured_cpus(node_series);
    if (hwloc_bitmap_iszero(cpus) && count >= 1)
        hwloc_bitmap_set_range(cpus, 0, (int)MIN(count, RECORD_MAX_CPUS) - 1);
    return cpus;
}

/* The member of that name, which is made if there is none. */
static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

/* Regroups data.json by host, then metric, then scope, so that no node searches all series. */
static json_t *series_by_host(json_t *data)
{
    json_t *hosts = json_object();
    const char *metric, *scope;
    json_t *scopes, *block, *series;
    size_t i;
    json_object_foreach(data, metric, scopes)
    {
        json_object_foreach(scopes, scope, block)
        {
            json_array_foreach(json_object_get(block, "series"), i, series)
            {
                json_t *host = member(hosts, text_of(series, "hostname"), json_object);
                json_array_append(member(member(host, metric, json_object), scope, json_array),
                                  series);
            }
        }
    }
    return hosts;
}

/* Clusters number their jobs independently, of each other and of the one that the store serves. */
static char *make_id(const json_t *meta)
{
    const char *cluster = text_of(meta, "cluster");
    g_autofree char *prefix = g_strndup(cluster && *cluster ? cluster : ORIGIN, MAX_ID_PREFIX);
    g_strcanon(prefix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    return g_strdup_printf("%s-%.0f", prefix, number_of(meta, "jobId"));
}

static void add_job(GPtrArray *records, const json_t *meta, json_t *data, const json_t *cluster)
{
    const json_t *type = cockpit_node_type(cluster, meta);
    const CockpitJob job = {data, json_object_get(cluster, "metricConfig"),
                            number_of(meta, "duration")};
    g_autoptr(GArray) topology = cockpit_topology(type);
    g_autoptr(json_t) hosts = series_by_host(data);
    g_autofree char *id = make_id(meta);
    double cpu_count = 0;
    size_t i;
    const json_t *resource;
    json_array_foreach(json_object_get(meta, "resources"), i, resource)
    {
        const char *host = text_of(resource, "hostname");
        Record *record = importer_add_record(records, ORIGIN, id, 0);
        record_set_fact(record, FACT_NODE_NAME, host);
        describe_job(record, meta);
        cockpit_describe_node(record, cluster, type);
        for (unsigned c = 0; c < topology->len; c++)
            record_add_cpu(record, g_array_index(topology, Cpu, c));
        json_t *series = json_object_get(hosts, host);
        g_autoptr(Bitmap) cpus = read_job_cpus(meta, resource, topology, series);
        importer_set_cpus(record, FACT_JOB_CPUS, cpus);
        importer_set_cpus(record, FACT_STEP_CPUS, cpus);
        cpu_count += hwloc_bitmap_weight(cpus);
        const bool shared = shares_nodes(meta);
        const bool known = !shared || json_array_size(json_object_get(resource, "hwthreads")) > 0;
        cockpit_add_series(&job, &(CockpitNode){record, cpus, known, shared, series});
    }
    for (unsigned r = 0; r < records->len && cpu_count > 0; r++)
        record_set_number(records->pdata[r], FACT_JOB_CPU_COUNT, cpu_count);
}

static bool check_meta(const json_t *meta, const char *path, GError **error)
{
    static const struct {
        const char *key;
        double limit;
    } numbers[] = {{"jobId", 1e15}, {"startTime", 1e11}, {"duration", IMPORT_MAX_SECONDS}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const double value = number_of(meta, numbers[i].key);
        if (value < 1 || value > numbers[i].limit)
            return fail(error, "%s: \"%s\" is missing or impossible", path, numbers[i].key);
    }
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t i;
    const json_t *resource;
    json_array_foreach(json_object_get(meta, "resources"), i, resource)
    {
        const char *host = text_of(resource, "hostname");
        if (!host || !g_hash_table_add(hosts, (char *)host))
            return fail(error, "%s: resource %zu has no \"hostname\" of its own", path, i + 1);
    }
    return g_hash_table_size(hosts) > 0 || fail(error, "%s: \"resources\" lists no node", path);
}

static bool read_job(void *state, Input *input, GPtrArray *jobs, GError **error)
{
    ClusterCache *cache = state;
    g_autofree char *folder = g_path_get_dirname(input->path);
    g_autoptr(json_t) meta = parse_json(input, error);
    if (!meta || !check_meta(meta, input->path, error) || !load_cluster(cache, folder, error))
        return false;
    g_autoptr(json_t) data = load_data(folder, error);
    if (!data)
        return false;
    if (!json_is_object(data))
        return fail(error, "%s: data.json holds no metrics by name", folder);
    add_job(importer_add_job(jobs), meta, data, cache->cluster);
    return true;
}

/* The name counts too, or a job whose meta.json was emptied would vanish without a word. */
static bool is_meta(const Input *input)
{
    g_autofree char *name = g_path_get_basename(input->path);
    return strcmp(name, clustercockpit_importer.folder_file) == 0 ||
           (input->text[strspn(input->text, " \t\r\n")] == '{' &&
            strstr(input->text, "\"jobId\"") && strstr(input->text, "\"resources\""));
}

static void *new_cache(void)
{
    return g_new0(ClusterCache, 1);
}

static void free_cache(void *state)
{
    ClusterCache *cache = state;
    json_decref(cache->cluster);
    g_free(cache->path);
    g_free(cache);
}

const Importer clustercockpit_importer = {
    .title = "ClusterCockpit job",
    .folder_file = "meta.json",
    .recognizes = is_meta,
    .read = read_job,
    .new_state = new_cache,
    .free_state = free_cache,
};
