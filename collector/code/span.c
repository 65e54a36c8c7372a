/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/span.h"

static Span *span_at(GArray *array, size_t index)
{
    return (Span *)(array->data + index * g_array_get_element_size(array));
}

size_t spans_first_after(GArray *array, uint64_t place)
{
    size_t low = 0, high = array->len;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (span_at(array, middle)->start <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *spans_find(GArray *array, uint64_t place)
{
    const size_t after = spans_first_after(array, place);
    return after > 0 && span_holds(*span_at(array, after - 1), place) ? span_at(array, after - 1)
                                                                      : NULL;
}
