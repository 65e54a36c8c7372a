/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/formats.h"

#include "report/cluster/phrases.h"
#include "report/patterns/classify.h"
#include "report/render/page.h"
#include "report/render/plot.h"
#include "report/render/roofline.h"
#include "report/render/wording.h"

#include <string.h>

enum {
    SHADES = 3, /* of each kind's colour; page.css has them */
    DATE_LABELS = 4,
};

static const double BAR_GAP = 0.06; /* of a bar's place, on each side */

/* One layer of the trend's bars. */
typedef struct {
    guint pattern; /* its place in the trend */
    const char *name;
    char class[sizeof "warning shade0"];
} Layer;

/* Layer: from good to bad, in the colours that verdicts have everywhere. */
static GArray *choose_layers(const GPtrArray *patterns)
{
    static const char *const colours[] = {[KIND_LIMIT] = "good",
                                          [KIND_BELOW_ROOF] = "warning",
                                          [KIND_PARALLEL] = "s3",
                                          [KIND_ALLOCATION] = "bad",
                                          [KIND_NONE] = "neutral"};
    GArray *layers = g_array_new(FALSE, FALSE, sizeof(Layer));
    for (PatternKind kind = KIND_LIMIT; kind <= KIND_NONE; kind++) {
        for (guint p = 0, shade = 0; p < patterns->len; p++) {
            Layer layer = {.pattern = p, .name = ((const Group *)patterns->pdata[p])->name};
            if (pattern_find(layer.name)->kind != kind)
                continue;
            g_snprintf(layer.class, sizeof layer.class, "%s shade%u", colours[kind],
                       MIN(shade, SHADES));
            shade++;
            g_array_append_val(layers, layer);
        }
    }
    return layers;
}

/* "2027-01-02" for a day or longer, and otherwise "01-02 10:00". */
static Text period_label(const Trend *trend, guint period)
{
    const Text full = local_time(trend_edge(trend, period));
    const bool is_short = trend_edge(trend, 1) - trend_edge(trend, 0) <= 3600;
    Text label;
    g_snprintf(label.text, sizeof label.text, "%.*s", is_short ? 11 : 10,
               full.text + (is_short && *full.text ? strlen("2027-") : 0));
    return label;
}

static Plot add_calendar(Node *parent, const Trend *trend, PlotShape shape, Axis y)
{
    const Plot plot = plot_add(parent, shape, y.title, (Axis){.high = trend->periods}, y);
    const guint stride = (trend->periods + DATE_LABELS - 1) / DATE_LABELS;
    for (guint period = stride / 2; period < trend->periods; period += stride)
        plot_label(&plot, (Point){period + 0.5, 0}, (Point){0, 16}, 0, "middle",
                   period_label(trend, period).text);
    return plot;
}

static void add_bar(const Plot *plot, Point from, Point to, const char *class, char *tooltip)
{
    const double gap = BAR_GAP * (to.x - from.x);
    if (to.y > from.y)
        plot_tooltip(
            plot_bar(plot, (Point){from.x + gap, from.y}, (Point){to.x - gap, to.y}, class),
            tooltip);
    g_free(tooltip);
}

static void add_stack(const Plot *plot, const Trend *trend, const GArray *layers, guint period)
{
    double below = 0;
    for (guint l = 0; l < layers->len; l++) {
        const Layer *layer = &g_array_index(layers, Layer, l);
        const double hours = trend->core_hours[period * trend->patterns + layer->pattern];
        add_bar(plot, (Point){period, below}, (Point){period + 1, below + hours}, layer->class,
                g_strdup_printf("%s, %s: %s core-hours", period_label(trend, period).text,
                                layer->name, amount(hours).text));
        below += hours;
    }
}

static void add_lost_shares(Node *section, const Trend *trend)
{
    g_autofree double *shares = g_new(double, trend->periods);
    double most = 0;
    for (guint period = 0; period < trend->periods; period++) {
        shares[period] =
            trend_sum(trend, trend->lost, period) / trend_sum(trend, trend->core_hours, period);
        most = fmax(most, shares[period]);
    }
    const Plot plot =
        add_calendar(section, trend, PLOT_STRIP, axis_linear(most, "%", "Share lost"));
    for (guint period = 0; period < trend->periods; period++)
        add_bar(&plot, (Point){period, 0}, (Point){period + 1, shares[period]}, "bad",
                g_strdup_printf("%s: %s lost", period_label(trend, period).text,
                                percent(shares[period]).text));
}

/* Axes read "1.5 M" rather than 1500000. */
static Axis hours_axis(double most, const char *title)
{
    return axis_linear(most, most >= 1000 ? "" : "1", title);
}

void cluster_add_trend(Node *parent, const Overview *overview)
{
    const Trend *trend = overview->trend;
    if (trend->periods < 2)
        return;
    double most = 0;
    for (guint period = 0; period < trend->periods; period++)
        most = fmax(most, trend_sum(trend, trend->core_hours, period));
    Node *section = page_section(parent, "Trend", NULL);
    g_autofree char *title = g_strdup_printf("Core-hours every %s, by verdict", trend->unit);
    const Plot plot = add_calendar(section, trend, PLOT_PANEL, hours_axis(most, title));
    g_autoptr(GArray) layers = choose_layers(overview->groups[BY_PATTERN]);
    for (guint period = 0; period < trend->periods; period++)
        add_stack(&plot, trend, layers, period);
    Node *legend = node_add(section, "div", "legend");
    for (guint l = 0; l < layers->len; l++)
        page_legend(legend, g_array_index(layers, Layer, l).class,
                    g_array_index(layers, Layer, l).name);
    node_add(section, "p", NULL);
    add_lost_shares(section, trend);
}

static char *speck_name(const Speck *speck)
{
    const Run *run = speck->example;
    GString *name = g_string_new(NULL);
    if (speck->jobs > 1 || !run)
        g_string_printf(name, "%s%s", counted(speck->jobs, "job").text, run ? ", such as " : "");
    if (run)
        g_string_append_printf(name, "%s of %s", run_title(run), run->names[BY_USER]);
    g_string_append_printf(name, " (%s), %s core-hours", speck->pattern->name,
                           amount(speck->core_hours).text);
    return g_string_free(name, FALSE);
}

static void add_cloud(Node *parent, const Cloud *cloud)
{
    g_autofree char *heading = g_strconcat("Roofline of ", cloud->machine, NULL);
    g_autofree char *words = g_strdup_printf(
        "%s with %s core-hours, each scaled to one whole node. The nearer a dot is to the thick "
        "line, the better the hardware was used. Its area shows its core-hours.",
        counted(cloud->jobs, "job").text, amount(cloud->core_hours).text);
    Node *section = page_section(parent, heading, words);
    const Roof roofs[] = {
        {"Memory", cloud->roofs[ROOF_MEMORY], true, ROOF_MAIN, NULL},
        {"Peak", cloud->roofs[ROOF_FLOPS_DP], false, ROOF_MAIN, NULL},
        {"Without vectors", cloud->roofs[ROOF_FLOPS_SCALAR], false, ROOF_MINOR, NULL},
    };
    g_autofree RooflinePoint *points = g_new(RooflinePoint, cloud->specks->len);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint s = 0; s < cloud->specks->len; s++) {
        const Speck *speck = &g_array_index(cloud->specks, Speck, s);
        g_ptr_array_add(names, speck_name(speck));
        points[s] = (RooflinePoint){
            .intensity = speck->intensity,
            .flop_rate = speck->flop_rate,
            .weight = fmax(speck->core_hours, DBL_MIN),
            .name = names->pdata[s],
            .link = speck->example ? speck->example->page : NULL,
            .class = tone_class(pattern_tone(speck->pattern)),
            .estimated =
                speck->example && speck->jobs == 1 && speck->example->row.entry.numbers.estimated,
        };
    }
    roofline_add(section, roofs, G_N_ELEMENTS(roofs), points, cloud->specks->len);
    Node *legend = node_add(section, "div", "legend");
    page_legend(legend, "good", "at a limit");
    page_legend(legend, "warning", "busy, below the roofs");
    page_legend(legend, "bad", "loses core-hours");
}

void cluster_add_rooflines(Node *parent, const Overview *overview)
{
    Node *columns = node_add(parent, "div", overview->clouds->len > 1 ? "pairs" : "columns");
    double placed = 0;
    for (guint c = 0; c < overview->clouds->len; c++) {
        add_cloud(columns, overview->clouds->pdata[c]);
        placed += ((const Cloud *)overview->clouds->pdata[c])->jobs;
    }
    if (placed < overview->total->sums.jobs)
        node_add_printf(parent, "p", "explain",
                        "On no roofline: %s. A place there needs a flop rate, memory traffic and "
                        "the ceilings of one of the commonest node types.",
                        counted(overview->total->sums.jobs - placed, "job").text);
}

static void add_use(Node *parent, const char *what, const double *bins, Mean mean)
{
    if (isnan(mean_value(mean)))
        return;
    g_autofree char *heading = g_strdup_printf("%s: requested and used", what);
    g_autofree char *words = g_strdup_printf(
        "Weighted by core-hours, finished jobs used %s of their request. Closer requests let Slurm "
        "start jobs sooner and fill gaps.",
        percent(mean_value(mean)).text);
    double most = 0;
    for (int bin = 0; bin < USE_BINS; bin++)
        most = fmax(most, bins[bin]);
    const Plot plot =
        plot_add(page_section(parent, heading, words), PLOT_PANEL, heading,
                 (Axis){.high = 1, .unit = "%", .title = "Share of the request that was used"},
                 hours_axis(most, "Core-hours"));
    for (int bin = 0; bin < USE_BINS; bin++)
        add_bar(&plot, (Point){(double)bin / USE_BINS, 0},
                (Point){(bin + 1.0) / USE_BINS, bins[bin]}, "accent",
                g_strdup_printf("%s core-hours", amount(bins[bin]).text));
}

void cluster_add_requests(Node *parent, const Overview *overview)
{
    Node *columns = node_add(parent, "div", "columns");
    add_use(columns, "Memory", overview->memory_use, overview->total->sums.memory_used);
    add_use(columns, "Time", overview->time_use, overview->total->sums.time_used);
}
