/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ranges of addresses or places, and ordered arrays of things that begin with one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The end is not included. */
typedef struct {
    uint64_t start, end;
} Span;

static inline bool span_holds(Span span, uint64_t place)
{
    return place >= span.start && place < span.end;
}

/* The index of the first element that starts after the place, or the array's length. */
size_t spans_first_after(GArray *array, uint64_t place);

/* The element before that one if it holds the place, or NULL. */
void *spans_find(GArray *array, uint64_t place);
