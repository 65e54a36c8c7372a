/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/kept_json.h"

#include "machines/machine_file.h"
#include "report/patterns/classify.h"

#include <string.h>

/* Enumerations go by name, so that a later release may renumber them. */
typedef enum {
    TEXT,       /* const char *, or NULL */
    NAME,       /* const char *, never NULL */
    NUMBER,     /* double */
    FLAG,       /* bool */
    COUNT,      /* int */
    CPU_NUMBER, /* int */
    ORIGIN,
    CONFIDENCE,
    PATTERN,
} FieldType;

/* A list of them ends with one that has no key. */
typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
} Field;

/* clang-format off */
#define FIELD(owner, member, type) {#member, type, offsetof(owner, member)}
static const Field SUMMARY_FIELDS[] = {
    FIELD(Summary, id, NAME), FIELD(Summary, alias, TEXT), FIELD(Summary, name, TEXT),
    FIELD(Summary, user, TEXT), FIELD(Summary, account, TEXT), FIELD(Summary, partition, TEXT),
    FIELD(Summary, cluster, TEXT), FIELD(Summary, label, TEXT), FIELD(Summary, application, TEXT),
    FIELD(Summary, origin, TEXT), FIELD(Summary, state, TEXT), FIELD(Summary, restart, COUNT),
    FIELD(Summary, start, NUMBER), FIELD(Summary, span, NUMBER), FIELD(Summary, core_hours, NUMBER),
    FIELD(Summary, memory_limit, NUMBER), FIELD(Summary, time_limit, NUMBER),
    FIELD(Summary, measured_nodes, COUNT), FIELD(Summary, placement.node, TEXT),
    FIELD(Summary, placement.step, TEXT), FIELD(Summary, placement.decision, TEXT),
    FIELD(Summary, placement.allocated, TEXT), {0}};
static const Field PART_FIELDS[] = {
    FIELD(Part, name, NAME), FIELD(Part, command, TEXT), FIELD(Part, start, NUMBER),
    FIELD(Part, elapsed, NUMBER), FIELD(Part, nodes, COUNT), FIELD(Part, cores, COUNT),
    FIELD(Part, tasks, COUNT), FIELD(Part, gpus, COUNT), FIELD(Part, kernels_only, FLAG), {0}};
static const Field FIGURE_FIELDS[] = {
    FIELD(Figure, value, NUMBER), FIELD(Figure, origin, ORIGIN), FIELD(Figure, missing, TEXT),
    FIELD(Figure, note, TEXT), {0}};
static const Field FINDING_FIELDS[] = {
    FIELD(Finding, pattern, PATTERN), FIELD(Finding, confidence, CONFIDENCE),
    FIELD(Finding, weight, NUMBER), FIELD(Finding, core_hours, NUMBER),
    FIELD(Finding, speedup, NUMBER), FIELD(Finding, evidence, NAME), FIELD(Finding, advice, NAME),
    FIELD(Finding, paste, TEXT), {0}};
static const Field CPU_FIELDS[] = {
    FIELD(Cpu, cpu, CPU_NUMBER), FIELD(Cpu, core, CPU_NUMBER), FIELD(Cpu, l3, CPU_NUMBER),
    FIELD(Cpu, numa, CPU_NUMBER), FIELD(Cpu, socket, CPU_NUMBER), {0}};
static const Field FUNCTION_FIELDS[] = {
    FIELD(FunctionShare, name, NAME), FIELD(FunctionShare, share, NUMBER), {0}};
static const Field GPU_FIELDS[] = {
    FIELD(GpuUse, node, NAME), FIELD(GpuUse, name, NAME),
    {"utilization", NUMBER, offsetof(GpuUse, values[GPU_FIGURE_UTILIZATION])},
    {"memory", NUMBER, offsetof(GpuUse, values[GPU_FIGURE_MEMORY])},
    {"bandwidth", NUMBER, offsetof(GpuUse, values[GPU_FIGURE_BANDWIDTH])},
    {"power", NUMBER, offsetof(GpuUse, values[GPU_FIGURE_POWER])}, {0}};
static const Field FACT_FIELDS[] = {FIELD(Fact, name, NAME), FIELD(Fact, value, NAME), {0}};
static const Field SPEED_FIELDS[] = {
    FIELD(NodeSpeed, name, NAME), FIELD(NodeSpeed, speed, NUMBER), {0}};
/* clang-format on */

typedef struct {
    Summary *summary;
    GHashTable *machines;
} Reader;

/* NULL, which Jansson leaves out, for what is not known. */
static json_t *field_to_json(FieldType type, const void *place)
{
    switch (type) {
    case NUMBER:
        return json_real(*(const double *)place);
    case FLAG:
        return json_boolean(*(const bool *)place);
    case COUNT:
    case CPU_NUMBER:
        return json_integer(*(const int *)place);
    case ORIGIN:
        return json_string(origin_name(*(const Origin *)place));
    case CONFIDENCE:
        return json_string(confidence_name(*(const Confidence *)place));
    case PATTERN:
        return json_string((*(const PatternInfo *const *)place)->name);
    default:
        return json_string(*(const char *const *)place);
    }
}

static bool find_confidence(const char *name, Confidence *confidence)
{
    for (*confidence = CONFIDENCE_LOW; *confidence <= CONFIDENCE_HIGH; ++*confidence) {
        if (g_strcmp0(name, confidence_name(*confidence)) == 0)
            return true;
    }
    return false;
}

static double number_from_json(const json_t *json)
{
    return json_is_number(json) ? json_number_value(json) : NAN;
}

static bool field_from_json(const Reader *reader, FieldType type, const json_t *json, void *place)
{
    const char *text = json_string_value(json);
    const json_int_t count = json_integer_value(json);
    switch (type) {
    case NUMBER:
        *(double *)place = number_from_json(json);
        return true;
    case FLAG:
        *(bool *)place = json_is_true(json);
        return true;
    case COUNT:
    case CPU_NUMBER:
        *(int *)place = (int)count;
        return count >= 0 && count <= (type == COUNT ? G_MAXINT : RECORD_MAX_CPUS - 1);
    case ORIGIN:
        return text && origin_from_name(text, place);
    case CONFIDENCE:
        return find_confidence(text, place);
    case PATTERN:
        *(const PatternInfo **)place = text ? pattern_find(text) : NULL;
        return *(const PatternInfo **)place != NULL;
    default:
        *(const char **)place = summary_keep(reader->summary, text);
        return text || type == TEXT;
    }
}

static json_t *fields_to_json(const Field *fields, const void *owner)
{
    json_t *object = json_object();
    for (const Field *field = fields; field->key; field++)
        json_object_set_new(object, field->key,
                            field_to_json(field->type, (const char *)owner + field->offset));
    return object;
}

static bool fields_from_json(const Reader *reader, const Field *fields, const json_t *object,
                             void *owner)
{
    for (const Field *field = fields; field->key; field++) {
        if (!field_from_json(reader, field->type, json_object_get(object, field->key),
                             (char *)owner + field->offset))
            return false;
    }
    return true;
}

static void put_array(json_t *object, const char *key, const Field *fields, GArray *array)
{
    json_t *list = json_array();
    const size_t size = g_array_get_element_size(array);
    for (guint i = 0; i < array->len; i++)
        json_array_append_new(list, fields_to_json(fields, array->data + i * size));
    json_object_set_new(object, key, list);
}

static bool get_array(const Reader *reader, const json_t *object, const char *key,
                      const Field *fields, GArray *array)
{
    const json_t *list = json_object_get(object, key);
    const size_t size = g_array_get_element_size(array);
    g_array_set_size(array, json_array_size(list));
    for (guint i = 0; i < array->len; i++) {
        if (!fields_from_json(reader, fields, json_array_get(list, i), array->data + i * size))
            return false;
    }
    return true;
}

static void put_strings(json_t *object, const char *key, const GPtrArray *strings)
{
    json_t *list = json_array();
    for (guint i = 0; i < strings->len; i++)
        json_array_append_new(list, json_string(strings->pdata[i]));
    json_object_set_new(object, key, list);
}

static bool get_strings(const Reader *reader, const json_t *object, const char *key,
                        GPtrArray *strings)
{
    const json_t *list = json_object_get(object, key);
    g_ptr_array_set_size(strings, (int)json_array_size(list));
    for (guint i = 0; i < strings->len; i++) {
        if (!field_from_json(reader, NAME, json_array_get(list, i), &strings->pdata[i]))
            return false;
    }
    return true;
}

/* The ceilings of a whole node are all that is drawn of a machine. */
static json_t *machine_to_json(const Machine *machine)
{
    json_t *json = json_pack("{ss si sb}", "name", machine->name, "cores", machine->cores,
                             "measured", machine->measured);
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        json_object_set_new(json, ceiling_name(kind),
                            json_real(machine_ceiling(machine, kind, machine->cores)));
    return json;
}

static const Machine *machine_from_json(const Reader *reader, json_t *json)
{
    const char *name;
    int cores, measured;
    if (json_unpack(json, "{ss si sb}", "name", &name, "cores", &cores, "measured", &measured) ||
        cores < 1 || cores > MACHINE_MAX_CORES)
        return NULL;
    g_autofree char *key = json_dumps(json, JSON_COMPACT);
    Machine *machine = g_hash_table_lookup(reader->machines, key);
    if (machine)
        return machine;
    machine = machine_new(name);
    machine->cores = cores;
    machine->sockets = machine->numa_domains = 1;
    machine->measured = measured;
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        const double value = number_from_json(json_object_get(json, ceiling_name(kind)));
        if (value > 0)
            machine_add_ceiling(machine, kind, cores, value, "the job's summary");
    }
    g_hash_table_insert(reader->machines, g_steal_pointer(&key), machine);
    return machine;
}

static json_t *ceilings_to_json(const double *ceilings)
{
    json_t *json = json_object();
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        json_object_set_new(json, ceiling_name(kind), json_real(ceilings[kind]));
    return json;
}

static void ceilings_from_json(const json_t *json, double *ceilings)
{
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++)
        ceilings[kind] = number_from_json(json_object_get(json, ceiling_name(kind)));
}

static json_t *part_to_json(const Part *part)
{
    json_t *json = fields_to_json(PART_FIELDS, part);
    json_t *figures = json_object();
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const Figure *figure = &part->figures[metric];
        if (!isnan(figure->value) || figure->missing || figure->note)
            json_object_set_new(figures, metric_info(metric)->name,
                                fields_to_json(FIGURE_FIELDS, figure));
    }
    json_object_set_new(json, "machine", part->machine ? machine_to_json(part->machine) : NULL);
    json_object_set_new(json, "ceilings", ceilings_to_json(part->ceilings));
    json_object_set_new(json, "gpu", part->gpu ? machine_to_json(part->gpu) : NULL);
    json_object_set_new(json, "gpu_ceilings", ceilings_to_json(part->gpu_ceilings));
    json_object_set_new(json, "figures", figures);
    put_array(json, "findings", FINDING_FIELDS, part->findings);
    return json;
}

static bool part_from_json(const Reader *reader, const json_t *json, Part *part)
{
    const json_t *figures = json_object_get(json, "figures");
    part->machine = machine_from_json(reader, json_object_get(json, "machine"));
    part->gpu = machine_from_json(reader, json_object_get(json, "gpu"));
    ceilings_from_json(json_object_get(json, "ceilings"), part->ceilings);
    ceilings_from_json(json_object_get(json, "gpu_ceilings"), part->gpu_ceilings);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const json_t *figure = json_object_get(figures, metric_info(metric)->name);
        if (figure && !fields_from_json(reader, FIGURE_FIELDS, figure, &part->figures[metric]))
            return false;
    }
    return fields_from_json(reader, PART_FIELDS, json, part) &&
           get_array(reader, json, "findings", FINDING_FIELDS, part->findings) &&
           part->findings->len > 0;
}

static void put_parts(json_t *object, const char *key, const GPtrArray *parts)
{
    json_t *list = json_array();
    for (guint i = 0; i < parts->len; i++)
        json_array_append_new(list, part_to_json(parts->pdata[i]));
    json_object_set_new(object, key, list);
}

static bool get_parts(const Reader *reader, const json_t *object, const char *key, GPtrArray *parts)
{
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_ptr_array_add(parts, part_new(NULL));
        if (!part_from_json(reader, json_array_get(list, i), parts->pdata[i]))
            return false;
    }
    return true;
}

json_t *summary_to_json(const Summary *summary)
{
    json_t *json = fields_to_json(SUMMARY_FIELDS, summary);
    json_object_set_new(json, "whole", part_to_json(summary->whole));
    put_parts(json, "steps", summary->steps);
    put_parts(json, "regions", summary->regions);
    put_parts(json, "phases", summary->phases);
    put_array(json, "functions", FUNCTION_FIELDS, summary->functions);
    put_array(json, "gpus", GPU_FIELDS, summary->gpus);
    put_array(json, "node_state", FACT_FIELDS, summary->node_state);
    put_array(json, "node_speeds", SPEED_FIELDS, summary->node_speeds);
    put_array(json, "placement.cpus", CPU_FIELDS, summary->placement.cpus);
    put_strings(json, "placement.plan", summary->placement.plan);
    put_strings(json, "placement.seen", summary->placement.seen);
    put_strings(json, "notes", summary->notes);
    return json;
}

Summary *summary_from_json(const json_t *json, GHashTable *machines)
{
    g_autoptr(Summary) summary = summary_new();
    const Reader reader = {summary, machines};
    const bool sound =
        fields_from_json(&reader, SUMMARY_FIELDS, json, summary) &&
        part_from_json(&reader, json_object_get(json, "whole"), summary->whole) &&
        get_parts(&reader, json, "steps", summary->steps) &&
        get_parts(&reader, json, "regions", summary->regions) &&
        get_parts(&reader, json, "phases", summary->phases) &&
        get_array(&reader, json, "functions", FUNCTION_FIELDS, summary->functions) &&
        get_array(&reader, json, "gpus", GPU_FIELDS, summary->gpus) &&
        get_array(&reader, json, "node_state", FACT_FIELDS, summary->node_state) &&
        get_array(&reader, json, "node_speeds", SPEED_FIELDS, summary->node_speeds) &&
        get_array(&reader, json, "placement.cpus", CPU_FIELDS, summary->placement.cpus) &&
        get_strings(&reader, json, "placement.plan", summary->placement.plan) &&
        get_strings(&reader, json, "placement.seen", summary->placement.seen) &&
        get_strings(&reader, json, "notes", summary->notes);
    return sound ? g_steal_pointer(&summary) : NULL;
}
