/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The bytes are EntryNumbers, a float for each node, the texts, and the nodes' names. */
#include "report/cluster/entry.h"

#include "report/patterns/classify.h"

#include <string.h>

enum {
    MAX_NAME = 255, /* characters */
    MAX_PROSE = 2000,
    MAX_NODES = 1 << 16,
};

static const double MAX_TIME = G_MAXUINT32, MAX_CORE_HOURS = 1e12, MAX_VALUE = 1e20;

typedef struct {
    double lost, tunable; /* core-hours */
    const Finding *cause;
} Stakes;

/* A job at a limit of the hardware does what the hardware can, whatever else is found in it. */
static Stakes find_stakes(const Part *whole)
{
    Stakes stakes = {.cause = part_verdict(whole)};
    double most = 0;
    for (guint f = 0; f < whole->findings->len && part_verdict(whole)->pattern->kind != KIND_LIMIT;
         f++) {
        const Finding *finding = &g_array_index(whole->findings, Finding, f);
        const bool is_fault = pattern_is_fault(finding->pattern);
        if (!(finding->weight > 0 && finding->core_hours > 0) ||
            (!is_fault && finding->pattern->kind != KIND_BELOW_ROOF))
            continue;
        *(is_fault ? &stakes.lost : &stakes.tunable) += finding->core_hours;
        const double stake = finding->core_hours * (is_fault ? 1 : TUNABLE_WEIGHT);
        if (stake > most) {
            most = stake;
            stakes.cause = finding;
        }
    }
    return stakes;
}

static char *find_requests(const Part *whole)
{
    GString *names = g_string_new(NULL);
    for (guint f = 0; f < whole->findings->len; f++) {
        const Finding *finding = &g_array_index(whole->findings, Finding, f);
        if (finding->pattern->kind == KIND_ALLOCATION && finding->weight == 0)
            g_string_append_printf(names, "%s ", finding->pattern->name);
    }
    return g_string_free(names, FALSE);
}

static void set_roofline(EntryNumbers *numbers, const Part *whole)
{
    static const CeilingKind kinds[ROOF_COUNT] = {CEILING_FLOPS_DP, CEILING_FLOPS_SP,
                                                  CEILING_FLOPS_SCALAR, CEILING_MEMORY};
    float *values = numbers->values;
    const Machine *machine = whole->machine;
    const double intensity = part_value(whole, METRIC_INTENSITY);
    const double roof =
        fmin(whole->ceilings[CEILING_FLOPS_DP], whole->ceilings[CEILING_MEMORY] * intensity);
    values[VALUE_INTENSITY] = (float)intensity;
    values[VALUE_ROOF_SHARE] = (float)(part_value(whole, METRIC_FLOP_RATE) / roof);
    for (NodeRoof r = 0; r < ROOF_COUNT; r++)
        values[VALUE_ROOFS + r] =
            machine ? (float)machine_ceiling(machine, kinds[r], machine->cores) : NAN;
    numbers->estimated = whole->figures[METRIC_FLOP_RATE].origin == ORIGIN_SAMPLED ||
                         whole->figures[METRIC_MEMORY_BANDWIDTH].origin == ORIGIN_SAMPLED;
}

static void set_numbers(EntryNumbers *numbers, const Summary *summary, Stakes stakes)
{
    const Part *whole = summary->whole;
    const double nodes = MAX(summary->measured_nodes, 1);
    const double lost = stakes.lost > 0 ? fmin(stakes.lost / summary->core_hours, 1) : 0;
    const double values[VALUE_COUNT] = {
        [VALUE_SPAN] = summary->span,
        [VALUE_ELAPSED] = whole->elapsed,
        [VALUE_TIME_LIMIT] = summary->time_limit,
        [VALUE_NODES] = whole->nodes,
        [VALUE_CORES] = whole->cores,
        [VALUE_GPUS] = whole->gpus,
        [VALUE_MEMORY_LIMIT] = summary->memory_limit,
        [VALUE_MEMORY_PEAK] = part_value(whole, METRIC_MEMORY_NODE_PEAK),
        [VALUE_FLOP_RATE] = part_value(whole, METRIC_FLOP_RATE) / nodes,
        [VALUE_BANDWIDTH] = part_value(whole, METRIC_MEMORY_BANDWIDTH) / nodes,
        [VALUE_BANDWIDTH_CEILING] = whole->ceilings[CEILING_MEMORY] / nodes,
        [VALUE_CPU_UTILIZATION] = part_value(whole, METRIC_CPU_UTILIZATION),
        [VALUE_GPU_UTILIZATION] = part_value(whole, METRIC_GPU_UTILIZATION),
        [VALUE_LOST] = lost,
        [VALUE_TUNABLE] =
            stakes.tunable > 0 ? fmin(stakes.tunable / summary->core_hours, 1 - lost) : 0,
    };
    for (Value v = 0; v < VALUE_COUNT; v++)
        numbers->values[v] = (float)values[v];
    numbers->start = summary->start;
    numbers->core_hours = summary->core_hours;
    numbers->node_count = MIN(summary->node_speeds->len, MAX_NODES);
    numbers->by_slurm = g_strcmp0(summary->origin, "slurm") == 0;
    set_roofline(numbers, whole);
}

static char *shortened(const char *text, glong characters)
{
    return text ? g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), characters))
                : g_strdup("");
}

static void append_name(GByteArray *bytes, const char *name)
{
    g_autofree char *text = shortened(name, MAX_NAME);
    g_byte_array_append(bytes, (const guint8 *)text, strlen(text) + 1);
}

static void append_texts(GByteArray *bytes, const Summary *summary, const Finding *cause)
{
    const Part *whole = summary->whole;
    g_autofree char *requests = find_requests(whole);
    g_autofree char *state = g_ascii_strup(summary->state ? summary->state : "", -1);
    const char *const texts[TEXT_COUNT] = {
        [TEXT_ID] = summary->id,
        [TEXT_ALIAS] = summary->alias,
        [TEXT_NAME] = summary->name,
        [TEXT_USER] = summary->user,
        [TEXT_ACCOUNT] = summary->account,
        [TEXT_PARTITION] = summary->partition,
        [TEXT_APPLICATION] = summary->application,
        [TEXT_MACHINE] = whole->machine ? whole->machine->name : NULL,
        [TEXT_STATE] = state,
        [TEXT_VERDICT] = part_verdict(whole)->pattern->name,
        [TEXT_CAUSE] = cause->pattern->name,
        [TEXT_REQUESTS] = requests,
    };
    for (EntryText t = 0; t < TEXT_COUNT; t++)
        append_name(bytes, texts[t]);
}

GVariant *entry_encode(const Summary *summary)
{
    const Stakes stakes = find_stakes(summary->whole);
    const NodeSpeed *nodes = (const NodeSpeed *)(void *)summary->node_speeds->data;
    EntryNumbers numbers;
    memset(&numbers, 0, sizeof numbers);
    set_numbers(&numbers, summary, stakes);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)&numbers, sizeof numbers);
    for (guint32 n = 0; n < numbers.node_count; n++)
        g_byte_array_append(bytes, (const guint8 *)&(float){(float)nodes[n].speed}, sizeof(float));
    append_texts(bytes, summary, stakes.cause);
    for (guint32 n = 0; n < numbers.node_count; n++)
        append_name(bytes, nodes[n].name);

    g_autofree char *evidence = shortened(stakes.cause->evidence, MAX_PROSE);
    g_autofree char *advice = shortened(stakes.cause->advice, MAX_PROSE);
    g_autofree char *paste = shortened(stakes.cause->paste, MAX_PROSE);
    return g_variant_new("(@ay(sss))",
                         g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes->data, bytes->len, 1),
                         evidence, advice, paste);
}

static double plausible(double value, double most)
{
    return value >= 0 && value <= most ? value : NAN;
}

static void drop_implausible(EntryNumbers *numbers)
{
    numbers->start = plausible(numbers->start, MAX_TIME);
    numbers->core_hours = plausible(numbers->core_hours, MAX_CORE_HOURS);
    for (Value v = 0; v < VALUE_COUNT; v++) {
        const double value =
            plausible(numbers->values[v], v <= VALUE_TIME_LIMIT ? MAX_TIME : MAX_VALUE);
        numbers->values[v] = (float)(v >= VALUE_CPU_UTILIZATION && value > 1 ? 1 : value);
    }
}

/* Returns what follows the string, or NULL if it does not end in time. */
static const char *skip_name(const char *name, const char *end)
{
    const size_t most_bytes = 4 * (size_t)MAX_NAME + 1;
    const char *last = name ? memchr(name, '\0', MIN((size_t)(end - name), most_bytes)) : NULL;
    return last ? last + 1 : NULL;
}

bool entry_decode(const void *bytes, size_t size, Entry *entry)
{
    EntryNumbers *numbers = &entry->numbers;
    if (size < sizeof *numbers)
        return false;
    memcpy(numbers, bytes, sizeof *numbers);
    if (numbers->node_count > MIN(MAX_NODES, (size - sizeof *numbers) / sizeof(float)))
        return false;
    drop_implausible(numbers);
    entry->speeds = (const char *)bytes + sizeof *numbers;
    const char *end = (const char *)bytes + size;
    const char *next = entry->speeds + numbers->node_count * sizeof(float);
    for (EntryText t = 0; t < TEXT_COUNT; t++) {
        entry->texts[t] = next;
        next = skip_name(next, end);
    }
    entry->node_names = next;
    for (guint32 n = 0; n < numbers->node_count; n++)
        next = skip_name(next, end);
    if (next != end)
        return false;
    entry->verdict = pattern_find(entry->texts[TEXT_VERDICT]);
    entry->cause = strcmp(entry->texts[TEXT_CAUSE], entry->texts[TEXT_VERDICT]) == 0
                       ? entry->verdict
                       : pattern_find(entry->texts[TEXT_CAUSE]);
    return entry->verdict && entry->cause;
}

void entry_next_node(const Entry *entry, guint32 n, NodeSpeed *node)
{
    float speed;
    memcpy(&speed, entry->speeds + n * sizeof speed, sizeof speed);
    node->name = node->name ? node->name + strlen(node->name) + 1 : entry->node_names;
    node->speed = plausible(speed, MAX_VALUE);
}
