/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From figures to findings. */
#pragma once

#include "report/analysis/figures.h"

/* What the classifier needs to know beyond the figures of one window. */
typedef struct {
    const Course *course;
    const Part *earlier; /* the busiest phase before this one; or NULL */
    bool last;           /* no phase follows */
    int cores;           /* that the job answers for */
} Context;

/* Gives the measured part its findings, the verdict first. */
void classify(const Analysis *analysis, const Context *context, const Measurement *measured);

/* Adds the findings that concern the job as a whole, such as those on its requests. */
void classify_job(const Analysis *analysis, const Context *context, const Measurement *measured);

/* Gives whole the findings of its phases or members (Part *), each weighed by its core-time. Where
 * none holds for enough of it, whole keeps those that it has. introduce makes the words that go
 * before a part's evidence. */
typedef const char *(*Introduce)(const Analysis *analysis, const Part *part);
void classify_by_parts(const Analysis *analysis, Part *whole, const GPtrArray *parts,
                       Introduce introduce);

/* NULL for an unknown name. */
const PatternInfo *pattern_find(const char *name);

/* Whether the pattern loses core-time for certain, rather than saying what the work is like. */
static inline bool pattern_is_fault(const PatternInfo *pattern)
{
    return pattern->kind == KIND_PARALLEL || pattern->kind == KIND_ALLOCATION;
}
