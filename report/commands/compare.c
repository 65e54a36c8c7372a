/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf compare: variants or machines side by side. */
#include "common/error.h"
#include "report/commands/command.h"
#include "report/studies/compare_report.h"

enum {
    EXIT_SLOWER = 3
};

static char **labels;
static char *baseline;
static gboolean fail_slower;

static const GOptionEntry options[] = {
    {"label", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &labels, "Your jobs with this label", "TEXT"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
     "The variant, job or file to compare with (the first)", "NAME"},
    {"fail-slower", 0, 0, G_OPTION_ARG_NONE, &fail_slower,
     "Exit with 3 if anything is significantly slower", NULL},
    G_OPTION_ENTRY_NULL,
};

static GString *render(const Comparison *comparison, const Invocation *invocation)
{
    const Format format = invocation->format;
    if (format == FORMAT_CSV)
        return comparison_csv(comparison);
    g_autoptr(Outline) outline =
        comparison_outline(comparison, format == FORMAT_XML || format == FORMAT_JSON);
    if (format == FORMAT_TEXT)
        return outline_text(outline, command_wants_colour(invocation));
    return command_render_document(invocation, format == FORMAT_HTML
                                                   ? comparison_page(comparison, outline)
                                                   : comparison_document(comparison, outline));
}

static void fail_baseline(const GPtrArray *variants, guint matches, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint v = 0; v < MIN(variants->len, SHOWN_VARIANTS); v++)
        g_string_append_printf(names, "%s'%s'", v ? ", " : "",
                               ((const Variant *)variants->pdata[v])->name);
    error_set(error, "the baseline '%s' fits %s of the variants: %s", baseline,
              matches ? "several" : "none", names->str);
}

/* A baseline that is not among the operands is gathered like one. */
static GPtrArray *find_variants(Trials *trials, const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) variants = variants_find(trials);
    guint index = 0, matches = baseline ? variants_match(variants, baseline, &index) : 1;
    const guint before = trials->list->len;
    if (matches == 0 &&
        trials_gather(trials, invocation->config, invocation->machine,
                      (const char *const[]){baseline, NULL}, NULL, NULL) &&
        trials->list->len > before) {
        g_ptr_array_insert(trials->list, 0, g_ptr_array_steal_index(trials->list, before));
        g_ptr_array_unref(variants);
        variants = variants_find(trials);
        matches = 1;
    }
    for (guint i = 0; i < trials->left_out->len; i++)
        command_warn("left out: %s", (const char *)trials->left_out->pdata[i]);
    if (matches != 1)
        fail_baseline(variants, matches, error);
    else if (variants->len < 2)
        error_set(error, "a comparison needs two runs or more, and there is %s",
                  variants->len ? "only one" : "none");
    if (matches != 1 || variants->len < 2)
        return NULL;
    g_ptr_array_insert(variants, 0, g_ptr_array_steal_index(variants, index));
    return g_steal_pointer(&variants);
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count == 0 && !labels) {
        error_set(error, "name what to compare: job ids, files, folders or --label");
        return EXIT_USAGE;
    }
    g_autoptr(Trials) trials = trials_new(false);
    if (!trials_gather(trials, invocation->config, invocation->machine,
                       (const char *const *)invocation->operands, (const char *const *)labels,
                       error))
        return EXIT_FAILURE;
    g_autoptr(Thresholds) thresholds = thresholds_load(invocation->config->thresholds, error);
    g_autoptr(GPtrArray) variants = thresholds ? find_variants(trials, invocation, error) : NULL;
    if (!variants)
        return EXIT_FAILURE;
    g_autoptr(Comparison) comparison = comparison_new(trials, variants, thresholds);
    g_autoptr(GString) bytes = render(comparison, invocation);
    if (!command_write(invocation, bytes, error))
        return EXIT_FAILURE;
    if (fail_slower && comparison_has_slowdown(comparison))
        return EXIT_SLOWER;
    /* A run that crashed after an update must not pass for one that kept its speed. */
    if (fail_slower && trials->left_out->len > 0) {
        error_set(error, "--fail-slower cannot vouch for the runs that were left out");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

const Command compare_command = {
    .name = "compare",
    .operands = "JOB...",
    .summary = "Set variants or machines side by side",
    .examples = "  nperf compare 41 42\n"
                "  nperf compare --baseline O2 *.cali -o compilers.html\n"
                "  nperf compare --label before --label after --fail-slower\n",
    .takes = TAKES_STORE | TAKES_MACHINE | TAKES_OUTPUT | TAKES_FORMAT | TAKES_CSV,
    .options = options,
    .run = run,
};
