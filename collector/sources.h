/* SPDX-License-Identifier: GPL-3.0-or-later */
/* All sources of a step, driven as one. The calls are those of source.h. */
#pragma once

#include "collector/source.h"

typedef struct sources Sources;

Sources *sources_open(const Step *step);
void sources_start(Sources *sources);
void sources_sample(Sources *sources, double seconds);
void sources_close(Sources *sources);
