/* SPDX-License-Identifier: GPL-3.0-or-later */
/* render-sample SAMPLE FORMAT: writes a made-up summary, so that the formats can be tested with
 * what no single job has: every section at its greatest size, hostile text in every string, numbers
 * at the edge of their range, or nothing at all. */
#include "report/render/job.h"

#include <stdio.h>
#include <string.h>

static const char HOSTILE[] =
    "=1+1</title></style></script><script>document.title='run'</script>"
    "<img src=x onerror=alert(1)>\"'&amp;&{a};]]><!-- %s%n \033[31m\a\r\n\t\xc2\x9b\xff\xfe"
    "\xef\xbf\xbf\xe2\x80\xae \xe8\xae\xa1\xe7\xae\x97 "
    "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW";

static const PatternInfo PATTERNS[] = {
    {"memory-bandwidth", "The job runs as fast as memory can feed it.", KIND_LIMIT},
    {"scalar-code", "The job computes on one number at a time.", KIND_BELOW_ROOF},
    {"load-imbalance", "Some tasks have much more work than others.", KIND_PARALLEL},
    {"stall", "The job stopped working, and kept its cores.", KIND_ALLOCATION},
    {"unclassified", "The data does not say what limits the job.", KIND_NONE},
};

typedef struct {
    const char *name;
    int parts; /* of each kind */
    int heat_rows;
    bool hostile; /* text */
    bool extreme; /* numbers */
} Sample;

static const Sample SAMPLES[] = {
    {"bare", .parts = 0},
    {"usual", .parts = 4, .heat_rows = 16},
    {"large", .parts = 1000, .heat_rows = HEATMAP_MAX_ROWS},
    {"hostile", .parts = 3, .heat_rows = 3, .hostile = true},
    {"extreme", .parts = 30, .heat_rows = 1, .extreme = true},
};

typedef struct {
    const Sample *sample;
    Summary *summary;
    GRand *random;
} Maker;

static const char *text(const Maker *maker, const char *usual)
{
    return maker->sample->hostile ? HOSTILE : summary_keep(maker->summary, usual);
}

static const char *numbered(const Maker *maker, const char *prefix, int number)
{
    return text(maker, summary_printf(maker->summary, "%s%d", prefix, number));
}

static double up_to(const Maker *maker, double greatest)
{
    static const double edges[] = {0, -1, 1e-300, 1e-30, 1e30, 1e300, INFINITY, NAN};
    if (maker->sample->extreme && g_rand_boolean(maker->random))
        return edges[g_rand_int_range(maker->random, 0, G_N_ELEMENTS(edges))];
    return greatest * g_rand_double_range(maker->random, 0.1, 1);
}

static double some_value(const Maker *maker, Metric metric)
{
    const char *unit = metric_info(metric)->unit;
    return up_to(maker, g_str_has_suffix(unit, "/s") || strcmp(unit, "B") == 0 ? 2e11 : 1);
}

static void add_finding(const Maker *maker, Part *part, size_t pattern)
{
    const Finding finding = {
        &PATTERNS[pattern % G_N_ELEMENTS(PATTERNS)],
        CONFIDENCE_HIGH,
        .weight = 0.5,
        .core_hours = up_to(maker, 100),
        .speedup = up_to(maker, 4),
        .evidence = text(maker, "It moves 283 GB/s, which is 93% of what its 72 cores can draw."),
        .advice = text(maker, "Half of the cores would draw as much, for half of the core-hours."),
        .paste = text(maker, "--ntasks-per-socket=18"),
    };
    g_array_append_val(part->findings, finding);
}

static void fill_part(const Maker *maker, Part *part, int index)
{
    static const double ceilings[CEILING_COUNT] = {5e12, 1e13, 7e11, 2e13, 8e12, 3e12, 3e11};
    part->start = maker->summary->span * index / maker->sample->parts;
    part->elapsed = up_to(maker, maker->summary->span);
    part->nodes = 1;
    part->cores = part->tasks = 72;
    part->command = text(maker, "./solver input.dat");
    memcpy(part->ceilings, ceilings, sizeof ceilings);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        part->figures[metric] =
            (Figure){some_value(maker, metric), .origin = (metric + index) % ORIGIN_COUNT};
    part->figures[METRIC_IPC].note = text(maker, "of the busy cores");
    part->figures[METRIC_ENERGY] = (Figure){NAN, .missing = text(maker, MISSING_NO_PERMISSION)};
    add_finding(maker, part, index);
}

static void add_parts(const Maker *maker, GPtrArray *parts, const char *prefix, int count)
{
    for (int i = 0; i < count; i++) {
        Part *part = part_new(numbered(maker, prefix, i));
        fill_part(maker, part, i);
        part->outlier = parts == maker->summary->members && i == count - 1;
        g_ptr_array_add(parts, part);
    }
}

static void add_course(const Maker *maker)
{
    Summary *summary = maker->summary;
    summary->bins = TIMELINE_MAX_BINS;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Timeline timeline = {metric, .origin = metric % ORIGIN_COUNT};
        for (int bin = 0; bin < summary->bins; bin++)
            timeline.values[bin] = bin / 10 == 12 ? NAN : some_value(maker, metric);
        g_array_append_val(summary->timelines, timeline);
    }
    for (int i = 0; i < maker->sample->heat_rows; i++) {
        HeatRow row = {.name = numbered(maker, "n", i)};
        for (int bin = 0; bin < summary->bins; bin++)
            row.values[bin] = bin / 10 == 12 ? NAN : up_to(maker, 1);
        g_array_append_val(summary->heatmap, row);
    }
}

static void add_details(const Maker *maker)
{
    Summary *summary = maker->summary;
    Placement *placement = &summary->placement;
    placement->node = text(maker, "n1");
    placement->step = text(maker, "0");
    placement->decision = text(maker, "each task bound to its own cores");
    placement->allocated = text(maker, "0-23,32-55");
    for (int cpu = 0; cpu < 64; cpu++) {
        const int core = cpu % 32;
        g_array_append_vals(placement->cpus, &(Cpu){cpu, core, core / 8, core / 8, core / 16}, 1);
    }
    for (int i = 0; i < maker->sample->parts; i++) {
        const char *cpus = text(maker, summary_printf(summary, "%d-%d", 4 * i, 4 * i + 4));
        g_ptr_array_add(placement->plan, (char *)cpus);
        g_ptr_array_add(summary->notes, (char *)numbered(maker, "A sample was dropped on n", i));
        g_array_append_vals(summary->node_speeds,
                            &(NodeSpeed){numbered(maker, "n", i), up_to(maker, 1.2)}, 1);
        g_array_append_vals(summary->functions,
                            &(FunctionShare){numbered(maker, "solve_", i), 0.5 / (i + 1)}, 1);
    }
    g_array_append_vals(summary->node_state,
                        &(Fact){text(maker, "governor"), text(maker, "performance")}, 1);
}

static void fill_summary(const Maker *maker)
{
    Summary *summary = maker->summary;
    summary->id = text(maker, "42");
    summary->name = summary->label = summary->application = text(maker, "cfd");
    summary->user = summary->account = text(maker, "u1");
    summary->cluster = summary->partition = text(maker, "work");
    summary->state = text(maker, "completed");
    summary->start = maker->sample->extreme ? 1e300 : 1798884000;
    summary->span = 86400;
    summary->core_hours = up_to(maker, 1728);
    fill_part(maker, summary->whole, 0);
    for (size_t pattern = 1; pattern < G_N_ELEMENTS(PATTERNS); pattern++)
        add_finding(maker, summary->whole, pattern);
    const int parts = maker->sample->parts;
    add_parts(maker, summary->steps, "", parts);
    add_parts(maker, summary->regions, "kernel_", parts);
    add_parts(maker, summary->phases, "", MIN(parts, 30));
    add_parts(maker, summary->members, "42_", parts);
    add_course(maker);
    add_details(maker);
}

static GString *render(const Summary *summary, const char *format)
{
    if (strcmp(format, "text") == 0 || strcmp(format, "colour") == 0)
        return render_text(summary, strcmp(format, "colour") == 0);
    if (strcmp(format, "html") == 0) {
        g_autoptr(Document) page = render_page(summary);
        return document_html(page);
    }
    g_autoptr(Document) document = render_document(summary);
    return strcmp(format, "json") == 0 ? document_json(document) : document_xml(document);
}

int main(int argc, char **argv)
{
    const Sample *sample = SAMPLES;
    while (argc == 3 && sample < SAMPLES + G_N_ELEMENTS(SAMPLES) &&
           strcmp(sample->name, argv[1]) != 0)
        sample++;
    if (argc != 3 || sample == SAMPLES + G_N_ELEMENTS(SAMPLES)) {
        fputs("usage: render-sample bare|usual|large|hostile|extreme text|colour|xml|json|html\n",
              stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(Summary) summary = summary_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const Maker maker = {sample, summary, random};
    if (sample->parts > 0)
        fill_summary(&maker);
    else
        add_finding(&maker, summary->whole, G_N_ELEMENTS(PATTERNS) - 1);
    g_autoptr(GString) bytes = render(summary, argv[2]);
    return fputs(bytes->str, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
