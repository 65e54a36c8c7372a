/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The sentences that all formats of a cluster report share. The caller frees each. */
#pragma once

#include "report/cluster/overview.h"
#include "report/render/wording.h"

#define LOST_MEANING                                                                               \
    "Lost core-hours were given to a job and not used for its work: its cores were idle, waited "  \
    "or got in each other's way. A job at a limit of the hardware loses none."
#define TUNABLE_MEANING                                                                            \
    "Tunable core-hours are the most that better code could save in busy jobs below the roofs."

/* A name for people, who would not see an empty one. */
const char *known_name(const char *name);

char *phrase_title(const Overview *overview);

/* When the jobs ran, and the filters. */
char *phrase_scope(const Overview *overview);

char *phrase_coverage(const Overview *overview);

/* NULL if nothing is known of them. */
char *phrase_requests(const Overview *overview);

/* "1,200 of 3,400 core-hours lost (35%)". */
char *phrase_stakes(const Advice *advice);

/* The pattern's sentence, after "In 12 of 40 jobs: " where there are several. */
char *phrase_finding(const Advice *advice);

/* "Job 42 (solver): " and the evidence of the first example. */
char *phrase_evidence(const Advice *advice);
