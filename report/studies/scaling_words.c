/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The sentences of a scaling study. */
#include "report/render/wording.h"
#include "report/studies/scaling_report.h"

#include <string.h>

enum {
    MAX_STRETCHES = 8, /* beyond that many, only falls are told */
    MAX_STATEMENTS = 16,
};

/* Bandwidth within this share of the plateau has reached it. */
static const double PLATEAU = 0.9;

static const struct {
    const char *name, *headline, *advice;
} SHAPES[SHAPE_COUNT] = {
    [SHAPE_IDEAL] = {"ideal", "It scales ideally.", ""},
    [SHAPE_GAINING_CACHE] = {"gaining-cache", "It scales better than linearly, by gaining cache.",
                             "More of the data fits the caches."},
    [SHAPE_SATURATING] = {"saturating", "Memory bandwidth saturates.", "Move fewer bytes."},
    [SHAPE_LOSING_LOCALITY] = {"losing-locality", "It loses locality as it grows.",
                               "Shared caches, halos or replicated data add traffic."},
    [SHAPE_LOSING_OCCUPANCY] =
        {"losing-occupancy", "The GPU loses occupancy.",
         "Launch more blocks, or use fewer registers and less shared memory."},
    [SHAPE_DIVERGING] = {"poor-warp-efficiency", "Poor warp efficiency holds it down.",
                         "The threads of a warp branch apart, or blocks do not fill their warps."},
    [SHAPE_SYNCHRONIZATION] = {"synchronization", "Synchronization limits its scaling.",
                               "Look for uneven work and frequent barriers or messages."},
    [SHAPE_SERIAL] = {"serial", "A serial part limits its scaling.",
                      "Check that it starts a thread or task for each core, and what runs on one."},
    [SHAPE_UNEXPLAINED] = {"unexplained", "It scales less than linearly.",
                           "The figures do not say why: a serial part, waiting, latency or a "
                           "lower clock can all do this."},
    [SHAPE_FALLING] = {"falling", "It gets slower at some larger sizes.",
                       "Avoid this size: the work may divide badly, or contention outweighs the "
                       "gain."},
};

const char *shape_name(Shape shape)
{
    return SHAPES[shape].name;
}

Tone shape_tone(Shape shape)
{
    return shape_is_good(shape) ? TONE_GOOD : shape == SHAPE_FALLING ? TONE_BAD : TONE_WARNING;
}

Text scaling_size(const Scaling *scaling, const Stage *stage)
{
    Text text = counted((int)stage->concurrency, scaling->unit);
    if (scaling->same_hardware)
        g_snprintf(text.text, sizeof text.text, "%s %.0f", scaling->unit, stage->concurrency);
    return text;
}

static void tell_plateau(GString *text, const Scaling *scaling, const Stage *from, const Stage *to)
{
    const double bandwidth = stage_value(to, TRAIT_BANDWIDTH);
    const double share = bandwidth / stage_value(to, TRAIT_MEMORY_ROOF);
    if (isnan(bandwidth))
        return;
    g_string_append_printf(text, " Memory bandwidth saturates at %s",
                           quantity(bandwidth, "B/s").text);
    if (!isnan(share))
        g_string_append_printf(text, ", %s of the ceiling", percent(share).text);
    if (stage_is_in_one_domain(to))
        g_string_append(text, ", within the first NUMA domain");
    while (stage_value(from, TRAIT_BANDWIDTH) < PLATEAU * bandwidth)
        from++;
    if (from < to && !isnan(stage_value(from, TRAIT_BANDWIDTH)))
        g_string_append_printf(text, "; %s of that is reached with %s",
                               percent(stage_ratio(to, from, TRAIT_BANDWIDTH)).text,
                               scaling_size(scaling, from).text);
    g_string_append_c(text, '.');
}

static const char *advice_for(const Stage *stage)
{
    if (stage->shape == SHAPE_SATURATING && !trial_is_on_gpus(stage->trial))
        return "Spread fewer tasks over more NUMA domains, or move fewer bytes.";
    return SHAPES[stage->shape].advice;
}

static void tell_change(GString *text, const char *what, const Stage *from, const Stage *to,
                        Trait share)
{
    const Text before = percent(stage_value(from, share)), after = percent(stage_value(to, share));
    if (fabs(stage_value(to, share) - stage_value(from, share)) >= 0.05)
        g_string_append_printf(text, " %s goes from %s to %s.", what, before.text, after.text);
}

static void tell_waiting(GString *text, const Stage *from, const Stage *to)
{
    tell_change(text, "Waiting", from, to, TRAIT_WAIT_SHARE);
    tell_change(text, "The share of the cores in use", from, to, TRAIT_UTILIZATION);
    if (isnan(stage_value(to, TRAIT_WAIT_SHARE)) && stage_inflation(from, to) >= 1.05)
        g_string_append_printf(text,
                               " The same work takes %s the instructions, as when cores spin.",
                               times(stage_inflation(from, to)).text);
}

static void tell_evidence(GString *text, const Scaling *scaling, const Stage *from, const Stage *to)
{
    const double traffic = stage_ratio(from, to, TRAIT_BANDWIDTH) * from->speedup / to->speedup;
    switch (to->shape) {
    case SHAPE_IDEAL:
        if (from->shape == SHAPE_SATURATING && !stage_is_in_one_domain(to) &&
            !trial_is_on_gpus(to->trial))
            g_string_append(text, " It scales across NUMA domains, as each adds its bandwidth.");
        break;
    case SHAPE_LOSING_OCCUPANCY:
        tell_change(text, "Occupancy", from, to, TRAIT_OCCUPANCY);
        break;
    case SHAPE_DIVERGING:
        tell_change(text, "Warp efficiency", from, to, TRAIT_WARP_EFFICIENCY);
        break;
    case SHAPE_SATURATING:
        tell_plateau(text, scaling, from, to);
        break;
    case SHAPE_GAINING_CACHE:
    case SHAPE_LOSING_LOCALITY:
        g_string_append_printf(text, " The same work moves %s the bytes.", times(traffic).text);
        break;
    default:
        tell_waiting(text, from, to);
    }
}

static void tell_stretch(Outline *outline, const Scaling *scaling, const Stage *from,
                         const Stage *to)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const double gain = to->speedup / from->speedup;
    g_string_printf(text, "From %s to %s ",
                    scaling->same_hardware ? scaling_size(scaling, from).text
                                           : quantity(from->concurrency, "1").text,
                    scaling_size(scaling, to).text);
    if (to->gain < 1 && gain < 1 && !shape_is_good(to->shape))
        g_string_append_printf(text, "the speed falls by %s.", percent(1 - gain).text);
    else if (scaling->same_hardware)
        g_string_append_printf(text, "the speed-up is %s.", times(gain).text);
    else
        g_string_append_printf(text, "the speed-up is %s for %s the %ss.", times(gain).text,
                               times(to->concurrency / from->concurrency).text, scaling->unit);
    tell_evidence(text, scaling, from, to);
    if (*advice_for(to))
        g_string_append_printf(text, " %s", advice_for(to));
    outline_say(outline, shape_name(to->shape), to->shape == SHAPE_FALLING ? TONE_BAD : TONE_PLAIN,
                "%s", text->str);
}

/* Steps of one shape are told together, and each fall by itself. */
static void tell_course(Outline *outline, const Scaling *scaling)
{
    const Trajectory *whole = scaling->whole;
    const Stage *from = trajectory_stage(whole, 0), *last = trajectory_last(whole);
    for (const Stage *to = from + 1; to <= last; to++) {
        const bool falls = to->shape == SHAPE_FALLING;
        if (to < last && !falls && to[1].shape == to->shape)
            continue;
        if (!falls && from->shape == SHAPE_FALLING)
            from = MIN(from, trajectory_stage(whole, from[1].reference));
        if (outline->statements->len < (falls ? MAX_STATEMENTS : MAX_STRETCHES))
            tell_stretch(outline, scaling, from, to);
        from = to;
    }
}

static void tell_allocation(Outline *outline, const Scaling *scaling)
{
    const Trajectory *whole = scaling->whole;
    g_autoptr(GString) text = g_string_new(NULL);
    if (whole->limit == trajectory_last(whole))
        g_string_printf(text, "It still gains at %s, the largest size, with an efficiency of %s.",
                        scaling_size(scaling, whole->limit).text,
                        percent(whole->limit->efficiency).text);
    else
        g_string_printf(text, "Use at most %s: more are wasted.",
                        scaling_size(scaling, whole->limit).text);
    if (whole->filled && whole->filled != whole->limit)
        g_string_append_printf(text, " Within a NUMA domain, more than %s are wasted.",
                               scaling_size(scaling, whole->filled).text);
    if (whole->efficient != whole->limit && whole->efficient != trajectory_stage(whole, 0))
        g_string_append_printf(text, " To save %s use %s, with an efficiency of %s.",
                               trial_is_on_gpus(whole->efficient->trial) ? "GPU time"
                                                                         : "core-hours",
                               scaling_size(scaling, whole->efficient).text,
                               percent(whole->efficient->efficiency).text);
    if (whole->frugal)
        g_string_append_printf(text, " The work takes least energy on %s: %s%s.",
                               scaling_size(scaling, whole->frugal).text,
                               quantity(stage_energy(whole->frugal), "J").text,
                               whole->frugal->work != 1 ? " for that of the smallest run" : "");
    outline_say(outline, "allocation", TONE_STRONG, "%s", text->str);
}

static void tell_caveats(Outline *outline, const Scaling *scaling)
{
    const Trajectory *whole = scaling->whole;
    const Stage *first = trajectory_stage(whole, 0), *last = trajectory_last(whole);
    if (whole->shape == SHAPE_DIVERGING)
        outline_say(outline, shape_name(whole->shape), TONE_PLAIN,
                    "With %s, only %s of a warp's threads are active.",
                    scaling_size(scaling, last).text,
                    percent(stage_value(last, TRAIT_WARP_EFFICIENCY)).text);
    if (scaling->same_hardware)
        outline_say(
            outline, "note", TONE_PLAIN,
            "The runs have the same hardware, so they stand in order of %s, and a steady speed "
            "is ideal.",
            strcmp(scaling->unit, "size") == 0 ? "size" : "the command line");
    if (whole->mode == MODE_ASSUMED)
        outline_say(outline, "note", TONE_PLAIN,
                    "Without a flop rate at each size, the work is taken to be the same. If it "
                    "grew with the %ss, add --weak.",
                    scaling->unit);
    if (whole->mode == MODE_MIXED && !scaling->same_hardware)
        outline_say(outline, "note", TONE_PLAIN,
                    "The work neither stays the same nor grows with the %ss. Where it changes, "
                    "the speed-up is that of the flop rate.",
                    scaling->unit);
    if (stage_value(last, TRAIT_BANDWIDTH) > 0 && isnan(stage_value(last, TRAIT_MEMORY_ROOF)))
        outline_say(outline, "note", TONE_PLAIN,
                    "The ceilings are not known. --machine names a node type that has them.");
    for (const Stage *stage = first; stage <= last; stage++) {
        const char *machine = stage->trial->machine;
        if (machine && first->trial->machine && machine != first->trial->machine) {
            outline_say(outline, "note", TONE_BAD,
                        "The runs were on different machines: %s and %s.", first->trial->machine,
                        machine);
            break;
        }
    }
}

/* The label, or what the names of the smallest and the largest run begin with. */
static char *workload_name(const Trajectory *whole)
{
    const Trial *one = trajectory_stage(whole, 0)->trial, *other = trajectory_last(whole)->trial;
    if (one->label && one->label == other->label)
        return g_strdup(one->label);
    if (!one->name || !other->name || one->name == other->name)
        return g_strdup(one->name ? one->name : "a workload");
    size_t length = 0;
    while (one->name[length] == other->name[length])
        length++;
    while (length > 0 && !g_ascii_isalpha(one->name[length - 1]))
        length--;
    return length > 0 ? g_strndup(one->name, length) : g_strdup("a workload");
}

void scaling_describe(const Scaling *scaling, Outline *outline)
{
    static const char *const titles[] = {"Strong scaling", "Weak scaling", "Scaling", "Scaling"};
    const Trajectory *whole = scaling->whole;
    const Stage *first = trajectory_stage(whole, 0), *last = trajectory_last(whole);
    const char *machine = last->trial->machine;
    g_autofree char *name = workload_name(whole);
    outline->title = g_strdup_printf(
        "%s of %s", titles[scaling->same_hardware ? MODE_MIXED : whole->mode], name);
    outline->subtitle =
        g_strdup_printf("%s, from %s to %s%s%s", counted((int)scaling->runs, "run").text,
                        scaling_size(scaling, first).text, scaling_size(scaling, last).text,
                        machine ? ", on " : "", machine ? machine : "");
    outline->headline = g_strdup(scaling->same_hardware && shape_is_good(whole->shape)
                                     ? "It loses no speed from one to the next."
                                     : SHAPES[whole->shape].headline);
    outline->tone = shape_tone(whole->shape);
    if (!scaling->same_hardware)
        tell_allocation(outline, scaling);
    tell_course(outline, scaling);
    tell_caveats(outline, scaling);
}
