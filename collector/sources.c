/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/sources.h"

static const Source *const table[] = {
    &os_source, &counters_source, &code_source, &gpu_source, &node_source,
};

struct sources {
    void *states[G_N_ELEMENTS(table)]; /* NULL for a source with nothing to measure */
};

Sources *sources_open(const Step *step)
{
    Sources *sources = g_new0(Sources, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        sources->states[i] = table[i]->open(step);
    return sources;
}

void sources_start(Sources *sources)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (sources->states[i] && table[i]->start)
            table[i]->start(sources->states[i]);
    }
}

void sources_sample(Sources *sources, double seconds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (sources->states[i])
            table[i]->sample(sources->states[i], seconds);
    }
}

void sources_close(Sources *sources)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (sources->states[i])
            table[i]->close(sources->states[i]);
    }
    g_free(sources);
}
