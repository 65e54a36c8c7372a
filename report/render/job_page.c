/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/render/job.h"
#include "report/render/page.h"
#include "report/render/wording.h"

Document *render_page(const Summary *summary)
{
    Node *body;
    Document *page = page_new(job_title(summary), NULL, &body);
    const Finding *verdict = part_verdict(summary->whole);
    page_section(body, verdict->pattern->title, verdict->advice);
    return page;
}
