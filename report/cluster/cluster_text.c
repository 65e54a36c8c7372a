/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/formats.h"

#include "report/cluster/phrases.h"
#include "report/render/wording.h"

enum {
    SHOWN_APPLICATIONS = 5,
    SHOWN_PERIODS = 9,
    SHOWN_JOBS = 10,
};

static void put_heading(Terminal *out, const char *heading)
{
    g_string_append_c(out->text, '\n');
    terminal_wrap(out, TONE_STRONG, "", "%s", heading);
}

/* It takes the table. */
static void put_table(Terminal *out, const char *heading, Table *table)
{
    if (table_rows(table) > 0) {
        put_heading(out, heading);
        table_write_text(table, out, "  ");
    }
    table_free(table);
}

/* It takes the text, which may be NULL. */
static void put_phrase(Terminal *out, Tone tone, const char *lead, char *text)
{
    if (text)
        terminal_wrap(out, tone, lead, "%s", text);
    g_free(text);
}

static void put_totals(Terminal *out, const Overview *overview)
{
    const Sums *sums = &overview->total->sums;
    put_phrase(out, TONE_STRONG, "", phrase_title(overview));
    put_phrase(out, TONE_PLAIN, "", phrase_scope(overview));
    g_string_append_c(out->text, '\n');
    if (sums->core_hours > 0)
        terminal_wrap(out, TONE_STRONG, "",
                      "%s core-hours: %s lost (%s), %s tunable (%s), %s at a limit of the hardware "
                      "(%s).",
                      amount(sums->core_hours).text, amount(sums->lost).text,
                      percent(sums->lost / sums->core_hours).text, amount(sums->tunable).text,
                      percent(sums->tunable / sums->core_hours).text,
                      amount(overview->at_limit).text,
                      percent(overview->at_limit / sums->core_hours).text);
    if (sums->gpu_hours > 0)
        terminal_wrap(out, TONE_STRONG, "", "%s GPU-hours: %s idle (%s).",
                      amount(sums->gpu_hours).text, amount(sums->idle_gpu_hours).text,
                      percent(sums->idle_gpu_hours / sums->gpu_hours).text);
    put_phrase(out, TONE_PLAIN, "", phrase_coverage(overview));
    put_phrase(out, TONE_PLAIN, "", phrase_requests(overview));
}

/* given has the advice that stands above already, each with the name that it was for. */
static void put_advice(Terminal *out, const Advice *advice, guint rank, GHashTable *given)
{
    static const char indent[] = "    ";
    const Run *first = advice->examples->pdata[0];
    const PatternInfo *pattern = advice->cause->pattern;
    g_autofree char *lead = g_strdup_printf("%2u. ", rank);
    g_autofree char *stakes = phrase_stakes(advice);
    const char *name = advice->group->name;
    terminal_wrap(out, pattern_tone(pattern), lead, "%s%s%s, %s", name, *name ? ": " : "",
                  pattern->name, stakes);
    put_phrase(out, TONE_PLAIN, indent, phrase_finding(advice));
    put_phrase(out, TONE_PLAIN, indent, phrase_evidence(advice));
    const char *earlier = g_hash_table_lookup(given, first->remedy->advice);
    if (earlier && *earlier) {
        terminal_wrap(out, TONE_PLAIN, indent, "The advice is the same as for %s.", earlier);
    } else {
        terminal_wrap(out, TONE_PLAIN, indent, "%s", first->remedy->advice);
        g_hash_table_insert(given, (char *)first->remedy->advice, (char *)name);
    }
    if (*first->remedy->paste)
        terminal_line(out, TONE_STRONG, "      ", first->remedy->paste);
    g_autoptr(GString) examples = g_string_new(NULL);
    for (guint e = 0; e < advice->examples->len; e++)
        g_string_append_printf(examples, "%s%s", e ? ", " : "",
                               run_title(advice->examples->pdata[e]));
    terminal_wrap(out, TONE_FAINT, indent, "Examples: %s", examples->str);
}

static void put_advice_list(Terminal *out, const char *heading, const GArray *list, guint limit,
                            GHashTable *given)
{
    for (guint a = 0; a < MIN(list->len, limit); a++) {
        if (a == 0)
            put_heading(out, heading);
        else
            g_string_append_c(out->text, '\n');
        put_advice(out, &g_array_index(list, Advice, a), a + 1, given);
    }
}

static void put_sections(Terminal *out, const Overview *overview)
{
    g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
    put_table(out, "Core-hours by verdict", groups_table(overview, BY_PATTERN, G_MAXINT, true));
    if (overview_reader(overview)) {
        put_advice_list(out, "What to change", overview->for_causes, MAX_ADVICE, given);
    } else {
        put_advice_list(out, "Users to talk to", overview->for_users, MAX_ADVICE, given);
        put_advice_list(out, "Applications to look at", overview->for_applications,
                        SHOWN_APPLICATIONS, given);
        put_table(out, "Nodes slower than their peers", slow_nodes_table(overview));
    }
    put_table(out, "Jobs, those with most to gain first", jobs_table(overview, SHOWN_JOBS, true));
    if (overview->trend->periods > 1)
        put_table(out, "Trend", periods_table(overview, SHOWN_PERIODS));
}

GString *cluster_text(const Overview *overview, int by, bool colour)
{
    Terminal out = {g_string_new(NULL), colour};
    put_totals(&out, overview);
    if (by == BY_NOTHING) {
        put_sections(&out, overview);
    } else {
        g_autofree char *heading = g_strconcat("By ", by_words(by), NULL);
        put_table(&out, heading, chosen_table(overview, by, MAX_DATA_ROWS, true));
    }
    g_string_append_c(out.text, '\n');
    if (overview->problem_count > 0)
        terminal_wrap(&out, TONE_WARNING, "", "%s could not be read in full.",
                      counted(overview->problem_count, "job").text);
    for (guint n = 0; n < overview->notes->len; n++)
        terminal_wrap(&out, TONE_WARNING, "", "%s", (char *)overview->notes->pdata[n]);
    if (overview->total->sums.jobs > 0)
        terminal_wrap(&out, TONE_FAINT, "", "%s %s For one job: nperf report JOB", LOST_MEANING,
                      TUNABLE_MEANING);
    return out.text;
}
