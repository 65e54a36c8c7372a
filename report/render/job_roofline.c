/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The roofline of a job's page, and the words that explain it. */
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/parts.h"
#include "report/render/roofline.h"
#include "report/render/wording.h"

enum {
    MAX_POINTS = 200, /* of each kind of part */
    MAX_LABELLED = 4,
    MAX_LABEL_WIDTH = 18,
};

/* Of the job's time. Briefer parts would only stretch the axes. */
static const double LEAST_SHARE = 0.005;

typedef struct {
    GArray *points;     /* RooflinePoint */
    GPtrArray *strings; /* what they point to */
    Node *legend;
} Cloud;

static const char *keep(Cloud *cloud, char *text)
{
    g_ptr_array_add(cloud->strings, text);
    return text;
}

static RooflinePoint point_of(const Part *part)
{
    return (RooflinePoint){
        .intensity = part_value(part, METRIC_INTENSITY),
        .flop_rate = part_value(part, METRIC_FLOP_RATE),
        .estimated = part->figures[METRIC_FLOP_RATE].origin == ORIGIN_SAMPLED ||
                     part->figures[METRIC_INTENSITY].origin == ORIGIN_SAMPLED,
    };
}

/* A part on fewer cores than the job has lower roofs, and would look slower than it is. */
static bool has_other_roofs(const Part *part, const Part *whole)
{
    const double tolerance = 0.2;
    return fabs(part->ceilings[CEILING_FLOPS_DP] / whole->ceilings[CEILING_FLOPS_DP] - 1) >
           tolerance;
}

static void add_parts(Cloud *cloud, const Summary *summary, const GPtrArray *parts,
                      const char *kind, const char *class)
{
    const guint before = cloud->points->len;
    g_autoptr(GPtrArray) chosen = parts_choose(parts, MAX_POINTS);
    g_autoptr(GPtrArray) labelled = parts_choose(parts, MAX_LABELLED);
    for (guint i = 0; i < chosen->len; i++) {
        const Part *part = chosen->pdata[i];
        RooflinePoint point = point_of(part);
        if (!roofline_can_place(&point) || part->elapsed < LEAST_SHARE * summary->whole->elapsed ||
            (parts != summary->regions && has_other_roofs(part, summary->whole)))
            continue;
        const char *name = keep(cloud, text_shorten(part->name, MAX_LABEL_WIDTH));
        point.name = keep(cloud, g_strjoin(" ", kind, name, NULL));
        if (parts != summary->steps && g_ptr_array_find(labelled, part, NULL))
            point.label = parts == summary->regions ? name : point.name;
        point.class = class;
        point.weight = parts == summary->regions ? part->elapsed : 0;
        g_array_append_val(cloud->points, point);
    }
    if (cloud->points->len > before)
        page_legend(cloud->legend, class, keep(cloud, g_strconcat(kind, "s", NULL)));
}

static CeilingKind peak_kind(const Part *part)
{
    const bool single =
        part_value(part, METRIC_FLOP_RATE_SP) > part_value(part, METRIC_FLOP_RATE) / 2;
    return single && isfinite(part->ceilings[CEILING_FLOPS_SP]) ? CEILING_FLOPS_SP
                                                                : CEILING_FLOPS_DP;
}

static bool has_roofs(const Part *part)
{
    return part->ceilings[CEILING_MEMORY] > 0 || part->ceilings[peak_kind(part)] > 0;
}

static void explain_place(Node *section, const Part *part)
{
    const RooflinePoint point = point_of(part);
    const double peak = part->ceilings[peak_kind(part)];
    const double fed = part->ceilings[CEILING_MEMORY] * point.intensity;
    if (!isfinite(peak) || !isfinite(fed))
        return;
    node_add_printf(section, "p", NULL,
                    "This job does %s flops for each byte, so %s it to %s. It reaches %s%s "
                    "of that.",
                    quantity(point.intensity, "1").text,
                    fed < peak ? "memory limits" : "its cores limit",
                    quantity(fmin(fed, peak), "flop/s").text, point.estimated ? "about " : "",
                    percent(point.flop_rate / fmin(fed, peak)).text);
}

static void explain_absence(Node *section, const Part *part)
{
    const char *no_flops = figure_missing(part, METRIC_FLOP_RATE);
    const char *no_traffic = figure_missing(part, METRIC_MEMORY_BANDWIDTH);
    if (no_flops || no_traffic)
        node_add_printf(section, "p", NULL, "The job has no point on the roofline. Its %s: %s.",
                        no_flops ? "flop rate is not known" : "memory traffic is not known",
                        missing_words(no_flops ? no_flops : no_traffic));
    else
        node_add_printf(section, "p", NULL, "The job has no point on the roofline: %s was seen.",
                        part_value(part, METRIC_FLOP_RATE) > 0 ? "too little memory traffic"
                                                               : "no floating-point arithmetic");
    if (has_roofs(part) &&
        (part_value(part, METRIC_FLOP_RATE) > 0 || part_value(part, METRIC_MEMORY_BANDWIDTH) > 0))
        node_append(section->last, " It lies somewhere on the blue dashed line.");
}

static void explain_roofs(Node *section, const Part *part)
{
    if (has_roofs(part)) {
        node_add_text(section, "p", "explain",
                      "A flop is one addition or multiplication. The thick line, the roof, is the "
                      "fastest that the cores in use can go. On the slope they wait for data; on "
                      "the flat they compute at full speed. A point near the roof uses the "
                      "hardware well.");
        return;
    }
    Node *paragraph =
        node_add_text(section, "p", "explain", "The limits of this hardware are not known. Run ");
    node_add_text(paragraph, "code", NULL, "nperf machine measure");
    node_append(paragraph, " on such a node, or name its type with ");
    node_add_text(paragraph, "code", NULL, "--machine");
    node_append(paragraph, ".");
}

static void draw(Node *parent, const Part *part, const GArray *points)
{
    const RooflinePoint own = point_of(part);
    const bool placed = roofline_can_place(&own);
    const CeilingKind peak = peak_kind(part);
    const Roof roofs[] = {
        {"Memory", part->ceilings[CEILING_MEMORY], true, ROOF_MAIN, NULL},
        {peak == CEILING_FLOPS_SP ? "Peak, single precision" : "Peak", part->ceilings[peak], false,
         ROOF_MAIN, NULL},
        {"Without vectors", part->ceilings[CEILING_FLOPS_SCALAR], false, ROOF_MINOR, NULL},
        {"This job", placed ? NAN : own.flop_rate, false, ROOF_LOCUS, NULL},
        {"This job", placed ? NAN : part_value(part, METRIC_MEMORY_BANDWIDTH), true, ROOF_LOCUS,
         NULL},
    };
    roofline_add(parent, roofs, G_N_ELEMENTS(roofs), (const RooflinePoint *)points->data,
                 points->len);
}

void add_roofline_section(Node *parent, const Summary *summary)
{
    Node *section = page_section(parent, "Roofline: how close to the hardware's limits?", NULL);
    Node *figure = node_add(section, "div", NULL);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(RooflinePoint));
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    Cloud cloud = {points, strings, node_add(section, "div", "legend")};

    if (summary->steps->len > 1)
        add_parts(&cloud, summary, summary->steps, "Step", series_class(4));
    add_parts(&cloud, summary, summary->phases, "Phase", series_class(2));
    add_parts(&cloud, summary, summary->regions, "Region", series_class(3));
    RooflinePoint own = point_of(summary->whole);
    own.label = own.name = "This job";
    own.emphasized = true;
    if (roofline_can_place(&own)) {
        g_array_append_val(points, own);
        explain_place(section, summary->whole);
    } else {
        explain_absence(section, summary->whole);
    }
    if (points->len > 0 && g_array_index(points, RooflinePoint, points->len - 1).estimated)
        page_legend(cloud.legend, "accent estimated", "Hollow: estimated from code samples");
    if (points->len > 0 || has_roofs(summary->whole))
        draw(figure, summary->whole, points);
    explain_roofs(section, summary->whole);
}
