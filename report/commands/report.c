/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf report: one job. */
#include "common/error.h"
#include "report/analysis/analyzer.h"
#include "report/commands/command.h"
#include "report/render/job.h"

#include <string.h>

static gboolean brief;

static const GOptionEntry options[] = {
    {"brief", 0, 0, G_OPTION_ARG_NONE, &brief, "Only the verdict and its advice", NULL},
    G_OPTION_ENTRY_NULL,
};

static GString *render(const Summary *summary, const Invocation *invocation)
{
    if (brief) {
        /* By the time someone types the command, another job may be the last. */
        const bool is_last = strcmp(invocation->operands[0], "last") == 0;
        return render_brief(summary, invocation->config, invocation->machine,
                            is_last ? NULL : (const char *const *)invocation->operands);
    }
    if (invocation->format == FORMAT_TEXT)
        return render_text(summary, command_wants_colour(invocation));
    return command_render_document(invocation, invocation->format == FORMAT_HTML
                                                   ? render_page(summary)
                                                   : render_document(summary));
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count == 0) {
        error_set(error, "name a job: its id, \"last\" or a file; \"nperf list\" shows the ids");
        return EXIT_USAGE;
    }
    if (brief && invocation->format != FORMAT_TEXT) {
        error_set(error, "--brief writes text only");
        return EXIT_USAGE;
    }
    g_autoptr(Analyzer) analyzer = analyzer_new(invocation->config, invocation->machine, error);
    if (!analyzer)
        return EXIT_FAILURE;
    g_autoptr(Summary) summary =
        analyzer_summarize(analyzer, (const char *const *)invocation->operands, error);
    if (!summary)
        return EXIT_FAILURE;
    g_autoptr(GString) bytes = render(summary, invocation);
    return command_write(invocation, bytes, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command report_command = {
    .name = "report",
    .operands = "JOB...",
    .summary = "Say what limited a job, and what to change",
    .examples = "  nperf report last\n"
                "  nperf report 42 -o report.html\n"
                "  nperf report 42_3 --format json\n"
                "  nperf report --machine icelake-8360y mem_dp.txt l2.txt\n",
    .takes = TAKES_STORE | TAKES_MACHINE | TAKES_OUTPUT | TAKES_FORMAT,
    .options = options,
    .run = run,
};
