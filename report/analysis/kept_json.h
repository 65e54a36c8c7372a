/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A summary without its course over time, to and from JSON, to the last digit. */
#pragma once

#include "report/analysis/summary.h"

#include <jansson.h>

json_t *summary_to_json(const Summary *summary);

/* NULL unless the result keeps the promises of summary.h: users can write anything. Its machines go
 * into the table, which owns them (char * to Machine *). */
Summary *summary_from_json(const json_t *json, GHashTable *machines);
