/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Machines as people and programs read them. */
#pragma once

#include "machines/machine.h"
#include "report/render/table.h"

/* A row for each machine (const Machine *); this_node, which may be NULL, is marked. */
Table *machines_table(const GPtrArray *machines, const Machine *this_node);

/* A row for each ceiling as the file gives it, with its source. */
Table *ceilings_table(const Machine *machine);

/* "AMD EPYC 7763: 2 sockets, 128 cores, 8 NUMA domains, 2.45 GHz". The caller frees it. */
char *machine_words(const Machine *machine);

/* The ceilings over the number of cores and, if wanted, their sources and the ECM levels. */
GString *machine_text(const Machine *machine, bool with_details, bool colour);

Document *machine_document(const Machine *machine);
Document *machine_page(const Machine *machine);
