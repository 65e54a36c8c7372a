/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tables of a cluster report. A narrow one shows people only what fits a terminal. */
#pragma once

#include "report/cluster/overview.h"
#include "report/render/table.h"

/* What --by takes: a dimension, or one of these. */
enum {
    BY_JOB = DIMENSION_COUNT,
    BY_NOTHING,
};

const char *by_name(int by);
const char *by_words(int by); /* for a heading */

/* At most limit groups, and then one row with the sums of the rest. */
Table *groups_table(const Overview *overview, Dimension dimension, guint limit, bool narrow);

Table *jobs_table(const Overview *overview, guint limit, bool narrow);

/* The one that --by asks for. */
Table *chosen_table(const Overview *overview, int by, guint limit, bool narrow);

/* The whole trend in at most that many rows. */
Table *periods_table(const Overview *overview, guint rows);

/* A row for each period and pattern that has core-hours. */
Table *trend_table(const Overview *overview);

Table *use_table(const Overview *overview);
Table *slow_nodes_table(const Overview *overview);
Table *problems_table(const Overview *overview);
