/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/phrases.h"

#include "report/render/wording.h"

#include <string.h>

const char *known_name(const char *name)
{
    return *name ? name : "(unknown)";
}

char *phrase_title(const Overview *overview)
{
    const char *reader = overview_reader(overview);
    return reader ? g_strdup_printf("The jobs of %s", reader)
                  : g_strdup("Where the core-hours went");
}

char *phrase_scope(const Overview *overview)
{
    const Filter *filter = &overview->question->filter;
    GString *text = g_string_new(counted(overview->total->sums.jobs, "job").text);
    const double first = isnan(filter->since) ? overview->first : filter->since;
    const double last = isnan(filter->until) ? overview->last : filter->until;
    if (!isnan(first))
        g_string_append_printf(text, " from %s", local_time(first).text);
    if (!isnan(last))
        g_string_append_printf(text, " until %s", local_time(last).text);
    for (Dimension d = filter_only_user(filter) ? BY_USER + 1 : BY_USER; d < DIMENSION_COUNT; d++) {
        g_autofree char *names = filter->names[d] ? g_strjoinv(" or ", filter->names[d]) : NULL;
        if (names)
            g_string_append_printf(text, "; %s %s", dimension_name(d), names);
    }
    return g_string_free(text, FALSE);
}

char *phrase_coverage(const Overview *overview)
{
    const Question *question = overview->question;
    const Coverage *coverage = &overview->coverage;
    if (!question->accounting)
        return g_strdup_printf("Only jobs that were measured count here. Their share of all "
                               "core-hours is unknown without Slurm's accounting (%s).",
                               question->accounting_source);
    GString *text = g_string_new(NULL);
    if (coverage->core_hours > 0)
        g_string_printf(text,
                        "Measured jobs cover %s of the %s core-hours in Slurm's accounting (%s): "
                        "%s of %s.",
                        percent(coverage->measured / coverage->core_hours).text,
                        amount(coverage->core_hours).text, question->accounting_source,
                        amount(coverage->measured_jobs).text, counted(coverage->jobs, "job").text);
    else
        g_string_printf(text, "Slurm's accounting (%s) has no core-hours for this selection.",
                        question->accounting_source);
    if (coverage->uncharged_jobs > 0)
        g_string_append_printf(text, " It lacks %s of this report, counted here as measured.",
                               counted(coverage->uncharged_jobs, "job").text);
    return g_string_free(text, FALSE);
}

char *phrase_requests(const Overview *overview)
{
    const double memory = mean_value(overview->total->sums.memory_used);
    const double time = mean_value(overview->total->sums.time_used);
    if (isnan(memory) && isnan(time))
        return NULL;
    GString *text = g_string_new("Weighted by core-hours, the jobs used ");
    if (!isnan(memory))
        g_string_append_printf(text, "%s of the memory %s", percent(memory).text,
                               isnan(time) ? "" : "and ");
    if (!isnan(time))
        g_string_append_printf(text, "%s of the time ", percent(time).text);
    return g_string_free(g_string_append(text, "that they requested."), FALSE);
}

char *phrase_stakes(const Advice *advice)
{
    const Cause *cause = advice->cause;
    const Sums of_cause = {.core_hours = cause->core_hours, cause->lost, cause->tunable};
    const Sums *sums = *advice->group->name ? &advice->group->sums : &of_cause;
    const bool is_lost = sums->lost >= TUNABLE_WEIGHT * sums->tunable;
    const double hours = is_lost ? sums->lost : sums->tunable;
    return g_strdup_printf("%s of %s core-hours %s (%s)", amount(hours).text,
                           amount(sums->core_hours).text, is_lost ? "lost" : "tunable",
                           percent(hours / sums->core_hours).text);
}

char *phrase_finding(const Advice *advice)
{
    if (advice->group->sums.jobs == 1)
        return g_strdup(advice->cause->pattern->title);
    return g_strdup_printf("In %s of %s: %s", amount(advice->cause->jobs).text,
                           counted(advice->group->sums.jobs, "job").text,
                           advice->cause->pattern->title);
}

char *phrase_evidence(const Advice *advice)
{
    const Run *run = advice->examples->pdata[0];
    const char *application = run->names[BY_APPLICATION];
    const bool names_it = *application && strcmp(application, advice->group->name) != 0;
    const char *detail = names_it ? application : run->names[BY_USER];
    return g_strdup_printf("Job %s (%s): %s", run_title(run), detail, run->remedy->evidence);
}
