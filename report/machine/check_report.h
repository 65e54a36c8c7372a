/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A node check in each format. */
#pragma once

#include "machines/check.h"
#include "report/render/table.h"

/* node is the check's record, with its id and the node's state. */
GString *check_text(const Check *check, const Record *node, bool colour);
Document *check_document(const Check *check, const Record *node);
Document *check_page(const Check *check, const Record *node);

/* A row for each case, or only for those that are run on each number of cores or deviate. */
Table *check_table(const Check *check, bool all);

/* Sentences (char *): how the stencils in memory fared, and then each term that is off. */
GPtrArray *check_findings(const Check *check);

/* The names (borrowed) of the facts that are the node's state, in order. */
GList *check_state(const Record *node);
