/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/patterns/pattern.h"

/* The first part is left out: every program allocates at its start. */
enum {
    PARTS = 6
};

static double memory_in_part(const Case *c, int part)
{
    const int bins = c->course->bins;
    const Window window = {bins * part / PARTS, bins * (part + 1) / PARTS};
    return figure_read(c->analysis->thresholds, c->course, METRIC_MEMORY_USED, window).value;
}

static bool detect(Case *c, Finding *finding)
{
    if (c->course->bins < 2 * PARTS)
        return false;
    const double first = memory_in_part(c, 1), last = memory_in_part(c, PARTS - 1);
    const double growth = last - first;
    if (!(growth >= limit(c, "memory-growth.bytes") &&
          growth >= limit(c, "memory-growth.share") * first))
        return false;
    const double even_step = growth / (PARTS - 2);
    for (int part = 2; part < PARTS; part++) {
        if (!(memory_in_part(c, part) - memory_in_part(c, part - 1) >= even_step / 4))
            return false;
    }
    const double rate = even_step * PARTS / c->part->elapsed;
    const double room = c->analysis->summary->memory_limit - value(c, METRIC_MEMORY_NODE_PEAK);
    const double seconds_left = room / (rate / c->part->nodes);
    /* A job that would not survive being twice as long has much at stake. */
    finding->weight = seconds_left < c->part->elapsed ? 0.5 : 0;
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->evidence =
        say(c, "Its memory grew steadily from %s to %s.%s", quantity(first, "B").text,
            quantity(last, "B").text,
            seconds_left >= 0 ? say(c, " At that pace it had %s left.", duration(seconds_left).text)
                              : "");
    finding->advice = "Unless the program is meant to collect results in memory, this is a leak. "
                      "Find it with valgrind, heaptrack or -fsanitize=leak on a short run.";
    return true;
}

const Pattern memory_growth_pattern = {
    {"memory-growth", "The job's memory keeps growing.", KIND_ALLOCATION},
    JUDGE_JOB,
    detect,
};
