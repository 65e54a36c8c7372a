/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The step's memory: from its cgroup where it has one, or else from its processes. */
#pragma once

#include "collector/os/family.h"

/* All zeros is a step that has not been sampled yet. */
typedef struct {
    CgroupMemory cgroup; /* at the last reading */
    bool from_cgroup;
    bool started;
    unsigned samples;
    double quiet_seconds; /* since the processes last touched memory */

    double high_water, most_files; /* of any one process */
    double walked_sum;             /* of the processes' resident memory, at the last page walk */
    double walked_share;           /* of that sum which was left with each page counted once */
    double walk_debt;              /* seconds */
} Memory;

/* Bytes; NAN where not known. */
typedef struct {
    double used; /* the most that is known of the interval */
    double cache;
} MemoryLevel;

/* file_bytes were read and written in the interval. */
MemoryLevel memory_sample(Memory *memory, const Family *family, double file_bytes, double seconds);

/* What the resident peak of the largest process, as wait() reports it, shows to have been in use
 * unseen; NAN if it shows nothing new. */
double memory_missed_peak(const Memory *memory, double most_resident);
