/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the flow of one iteration says about all of them. */
#pragma once

#include "collector/code/x86/flow.h"

/* Sets the loop's tracks, probes and what is known of its accesses, and may clear countable.
 * parent is the flow through the loop around it, as if no branch were taken, or NULL. */
void tracks_derive(Loop *loop, const Flow *flow, const Flow *parent);
