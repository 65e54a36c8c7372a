/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf scaling: one workload at several sizes. */
#include "common/error.h"
#include "report/commands/command.h"
#include "report/studies/scaling_report.h"

static char **labels;
static gboolean weak;

static const GOptionEntry options[] = {
    {"label", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels, "Your jobs with this label", "TEXT"},
    {"weak", 0, 0, G_OPTION_ARG_NONE, &weak, "Work that was not measured grew with the cores",
     NULL},
    G_OPTION_ENTRY_NULL,
};

static GString *render(const Scaling *scaling, const Invocation *invocation)
{
    if (invocation->format == FORMAT_CSV)
        return scaling_csv(scaling);
    g_autoptr(Outline) outline = scaling_outline(scaling);
    if (invocation->format == FORMAT_TEXT)
        return outline_text(outline, command_wants_colour(invocation));
    return command_render_document(invocation, invocation->format == FORMAT_HTML
                                                   ? scaling_page(scaling, outline)
                                                   : scaling_document(scaling, outline));
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count == 0 && !labels) {
        error_set(error, "name the runs of one workload: job ids, files or --label");
        return EXIT_USAGE;
    }
    g_autoptr(Trials) trials = trials_new(true);
    if (!trials_gather(trials, invocation->config, invocation->machine,
                       (const char *const *)invocation->operands, (const char *const *)labels,
                       error))
        return EXIT_FAILURE;
    for (guint i = 0; i < trials->left_out->len; i++)
        command_warn("left out: %s", (const char *)trials->left_out->pdata[i]);
    g_autoptr(Thresholds) thresholds = thresholds_load(invocation->config->thresholds, error);
    g_autoptr(Scaling) scaling = thresholds ? scaling_new(trials, weak, thresholds, error) : NULL;
    if (!scaling)
        return EXIT_FAILURE;
    g_autoptr(GString) bytes = render(scaling, invocation);
    return command_write(invocation, bytes, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command scaling_command = {
    .name = "scaling",
    .operands = "JOB...",
    .summary = "Show how one workload scales, and how many cores to give it",
    .examples = "  nperf scaling 41 42 43\n"
                "  nperf scaling --label cfd -o scaling.html\n"
                "  nperf scaling --machine icelake-8360y tealeaf-*.txt\n",
    .takes = TAKES_STORE | TAKES_MACHINE | TAKES_OUTPUT | TAKES_FORMAT | TAKES_CSV,
    .options = options,
    .run = run,
};
