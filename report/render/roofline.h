/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A roofline: flop rate over intensity, with the limits of the hardware as lines. */
#pragma once

#include "report/render/markup.h"

#include <stddef.h>

typedef enum {
    ROOF_MAIN,  /* the first two, one of each slope, outline the shaded area */
    ROOF_MINOR, /* another limit, drawn thin */
    ROOF_LOCUS, /* no limit: the line on which a job lies, where only one coordinate is known */
} RoofRole;

typedef struct {
    const char *label; /* the value is added to it; NULL for a bare line */
    double value;      /* left out unless positive */
    bool is_bandwidth; /* B/s, and so a slope; otherwise flop/s */
    RoofRole role;
    const char *class; /* its colour; NULL for the usual one */
} Roof;

typedef struct {
    double intensity, flop_rate; /* left out unless both are positive */
    double weight;               /* its area, relative to the greatest; 0 for the usual size */
    const char *label;           /* beside it; or NULL */
    const char *name;            /* under the pointer, before its values; or NULL */
    const char *link;            /* a relative path; or NULL */
    const char *class;           /* its colour; NULL for the usual one */
    bool estimated;              /* drawn hollow */
    bool joined;                 /* to the point before it, as a trajectory */
    bool emphasized;             /* larger, with a line up to the main roof */
} RooflinePoint;

/* Points are drawn in order, so the last is on top, and its label wins where there is no room. */
void roofline_add(Node *parent, const Roof *roofs, size_t roof_count, const RooflinePoint *points,
                  size_t point_count);

bool roofline_can_place(const RooflinePoint *point);
