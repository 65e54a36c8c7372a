/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A job's summary in each format. */
#pragma once

#include "common/config.h"
#include "report/analysis/summary.h"
#include "report/render/markup.h"

/* One screen. */
GString *render_text(const Summary *summary, bool colour);

/* The few lines for the end of a job's standard error: the verdict, its advice, and the command
 * that gives the full report. That command takes the names (NULL: the job's id), and repeats the
 * machine (or NULL) and whatever of the configuration is not the default. */
GString *render_brief(const Summary *summary, const Config *config, const char *machine,
                      const char *const *names);

/* What etc/job.xsd describes; for document_xml() and document_json(). */
Document *render_document(const Summary *summary);

/* For document_html(). */
Document *render_page(const Summary *summary);
