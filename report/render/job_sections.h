/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The larger sections of a job's page. Each adds nothing if the summary has nothing for it. */
#pragma once

#include "report/analysis/summary.h"
#include "report/render/markup.h"

void add_roofline_section(Node *parent, const Summary *summary);
void add_gpu_section(Node *parent, const Summary *summary);
void add_course_sections(Node *parent, const Summary *summary);
void add_time_sections(Node *parent, const Summary *summary);
void add_placement_section(Node *parent, const Placement *placement);
void add_part_sections(Node *parent, const Summary *summary);

/* False if the GPUs have no point on it. */
bool add_gpu_roofline_section(Node *parent, const Summary *summary);

/* A finding's evidence and advice. */
void add_finding_text(Node *parent, const Finding *finding);
