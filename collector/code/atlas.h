/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The loops that have been found in one image, so that no code is decoded over and over. */
#pragma once

#include "collector/code/pace.h"

typedef struct atlas Atlas;

Atlas *atlas_new(void);
void atlas_free(Atlas *atlas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Atlas, atlas_free)

/* Gives the pace of the innermost loop around the place, or NULL if there is none. The atlas owns
 * it, and may let it go in the next atlas_explore(). */
Pace *atlas_explore(Atlas *atlas, const Code *code, uint64_t place);

/* The same without the code; false if the place has yet to be explored. */
bool atlas_recall(const Atlas *atlas, uint64_t place, Pace **pace);
