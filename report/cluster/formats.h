/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A cluster report in each format. by is a dimension, BY_JOB or BY_NOTHING. */
#pragma once

#include "report/cluster/tables.h"

enum {
    MAX_DATA_ROWS = 10000 /* groups that programs get one by one */
};

GString *cluster_text(const Overview *overview, int by, bool colour);

/* What etc/cluster.xsd describes; for document_xml() and document_json(). */
Document *cluster_document(const Overview *overview, int by);

/* For document_html(). */
Document *cluster_page(const Overview *overview, int by);

/* The sections of the page that are plots. */
void cluster_add_trend(Node *parent, const Overview *overview);
void cluster_add_rooflines(Node *parent, const Overview *overview);
void cluster_add_requests(Node *parent, const Overview *overview);
