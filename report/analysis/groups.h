/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sorting digests into steps, nodes and regions. */
#pragma once

#include "report/analysis/digest.h"

typedef const char *(*DigestKey)(const Digest *digest);

const char *digest_step(const Digest *digest);
const char *digest_node(const Digest *digest);
const char *digest_region(const Digest *digest);

/* An array of arrays of the digests that have the same key. Both levels keep the order of the
 * input, and the digests stay the caller's. */
GPtrArray *digests_group(const GPtrArray *digests, DigestKey key);

void digests_sort_by_start(GPtrArray *digests);
