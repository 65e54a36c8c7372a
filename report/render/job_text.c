/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The report for a terminal. What matters most comes first, and tables get the room that is left.
 */
#include "report/render/job.h"
#include "report/render/parts.h"
#include "report/render/table.h"
#include "report/render/wording.h"

enum {
    SCREEN_LINES = 40,
    FINDING_LINES = 13, /* a finding that would begin below this line is only named */
    MAX_NOTES = 3,
    MAX_OUTLIERS = 4,
    MAX_NOTE_WIDTH = 220,
    MAX_NAME_WIDTH = 24,
    MAX_TABLE_ROWS = 8,
    TABLE_FRAME = 3, /* lines beside the rows: a blank one, the headings, and what is left out */
    GAUGE_WIDTH = 24,
    LABEL_WIDTH = 19,
    VALUE_WIDTH = 17,
};

static void blank_line(Terminal *out)
{
    g_string_append_c(out->text, '\n');
}

static int lines_in(const Terminal *out)
{
    int lines = 0;
    for (const char *p = out->text->str; *p; p++)
        lines += *p == '\n';
    return lines;
}

static void append_name(GString *line, const char *before, const char *name, const char *after)
{
    if (!name || !*name)
        return;
    g_autofree char *shortened = text_shorten(name, MAX_NAME_WIDTH);
    g_string_append_printf(line, "%s%s%s", before, shortened, after);
}

static void write_heading(Terminal *out, const Summary *summary)
{
    g_autoptr(GString) line = g_string_new(NULL);
    append_name(line, "Job ", job_title(summary), "");
    append_name(line, " (", summary->name, ")");
    append_name(line, " of ", summary->user, "");
    append_name(line, ", ", local_time(summary->start).text, "");
    append_name(line, ", ", summary->state, "");
    terminal_wrap(out, TONE_STRONG, "", "%s", line->str);

    g_autofree char *size = job_size(summary);
    g_string_assign(line, size);
    append_name(line, ", ", summary->whole->machine ? summary->whole->machine->name : NULL, "");
    append_name(line, ", label ", summary->label, "");
    terminal_wrap(out, TONE_PLAIN, "", "%s", line->str);
}

static void write_finding(Terminal *out, const Finding *finding, const Finding *verdict)
{
    const char *lead = finding == verdict ? "" : "Also: ";
    const Tone tone = pattern_tone(finding->pattern);
    g_autofree char *tag = finding_tag(finding);
    g_autofree char *line = g_strconcat(lead, finding->pattern->title, " ", tag, NULL);
    if (text_width(line) <= TERMINAL_WIDTH) {
        terminal_line(out, tone, "", line);
    } else {
        terminal_wrap(out, tone, lead, "%s", finding->pattern->title);
        terminal_line(out, tone, "       ", tag);
    }
    if (*finding->evidence)
        terminal_wrap(out, TONE_PLAIN, "  Why: ", "%s", finding->evidence);
    g_autofree char *stakes = finding_stakes(finding);
    g_autofree char *advice = g_strjoin(" ", finding_advice(finding, verdict), stakes, NULL);
    if (*g_strstrip(advice))
        terminal_wrap(out, TONE_PLAIN, "  Do:  ", "%s", advice);
    if (finding->paste)
        terminal_line(out, TONE_STRONG, "       ", finding->paste);
}

static void write_findings(Terminal *out, const GArray *findings)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (i == 0 || lines_in(out) < FINDING_LINES)
            write_finding(out, finding, &g_array_index(findings, Finding, 0));
        else
            append_name(others, others->len ? ", " : "", finding->pattern->name, "");
    }
    if (others->len)
        terminal_wrap(out, TONE_PLAIN, "Also: ", "%s", others->str);
}

static void write_gauge(Terminal *out, const Part *part, Metric metric, const char *label)
{
    const double share = part_value(part, metric);
    if (!isfinite(share))
        return;
    g_autofree char *filled = g_strnfill(lround(CLAMP(share, 0, 1) * GAUGE_WIDTH), '#');
    g_string_append_printf(out->text, "  %-*s[%-*s] %s\n", LABEL_WIDTH, label, GAUGE_WIDTH, filled,
                           figure_text(part, metric).text);
}

static void write_figures(Terminal *out, const Part *part)
{
    int written = 0;
    bool estimates = false;
    for (size_t i = 0; i < HEADLINE_COUNT; i++) {
        const Metric metric = HEADLINES[i].metric;
        if (!isfinite(part_value(part, metric)))
            continue;
        const bool ends_line = written++ % 2 == 1;
        estimates |= part->figures[metric].origin == ORIGIN_SAMPLED;
        g_string_append_printf(out->text, "  %-*s%-*s%s", LABEL_WIDTH, HEADLINES[i].label,
                               ends_line ? 0 : VALUE_WIDTH, figure_text(part, metric).text,
                               ends_line ? "\n" : "");
    }
    if (written % 2 == 1) {
        g_string_truncate(out->text, strlen(g_strchomp(out->text->str)));
        blank_line(out);
    }
    write_gauge(out, part, METRIC_MEMORY_ROOF_SHARE, "Of peak bandwidth");
    write_gauge(out, part, METRIC_FLOP_ROOF_SHARE, "Of peak flop rate");
    write_gauge(out, part, METRIC_GPU_MEMORY_PEAK_SHARE, "GPU memory, theory");
    if (!part->kernels_only)
        write_gauge(out, part, METRIC_GPU_MEMORY_ROOF_SHARE, "GPU memory, stream");
    if (part->figures[METRIC_ENERGY].note)
        terminal_wrap(out, TONE_FAINT, "  ", "The energy is that %s.",
                      part->figures[METRIC_ENERGY].note);
    if (estimates)
        terminal_wrap(out, TONE_FAINT, "  ", "~ %s", origin_words(ORIGIN_SAMPLED));
}

static void write_gaps(Terminal *out, const Part *part)
{
    g_autoptr(GArray) gaps = part_gaps(part, true);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        if (strcmp(gap->reason, MISSING_NO_DEVICE) == 0)
            continue;
        for (int m = 0; m < gap->count; m++)
            g_string_append_printf(text, "%s%s", m > 0 ? ", " : " ", metric_label(gap->metrics[m]));
        g_autofree char *words = text_shorten(missing_words(gap->reason), TERMINAL_WIDTH);
        g_string_append_printf(text, " (%s).", words);
    }
    if (text->len)
        terminal_wrap(out, TONE_FAINT, "", "Not measured:%s", text->str);
}

static void write_notes(Terminal *out, const GPtrArray *notes)
{
    for (guint i = 0; i < MIN(notes->len, MAX_NOTES); i++) {
        g_autofree char *note = text_shorten(notes->pdata[i], MAX_NOTE_WIDTH);
        terminal_wrap(out, TONE_PLAIN, "Note: ", "%s", note);
    }
    if (notes->len > MAX_NOTES)
        terminal_wrap(out, TONE_FAINT, "", "The page has %s.",
                      counted((int)notes->len - MAX_NOTES, "more note").text);
}

static void write_members(Terminal *out, const GPtrArray *members)
{
    if (members->len == 0)
        return;
    const Spread time = parts_spread(members, METRIC_COUNT);
    g_autofree char *verdicts = parts_verdicts(members);
    g_autoptr(GString) outliers = g_string_new(NULL);
    for (guint i = 0, found = 0; i < members->len && found <= MAX_OUTLIERS; i++) {
        const Part *member = members->pdata[i];
        if (member->outlier)
            append_name(outliers, outliers->len ? ", " : " Outliers: ",
                        found++ < MAX_OUTLIERS ? member->name : "and more", "");
    }
    const Text least = duration(time.least), greatest = duration(time.greatest);
    g_autofree char *times = strcmp(least.text, greatest.text) == 0
                                 ? g_strconcat(least.text, " each", NULL)
                                 : g_strdup_printf("from %s to %s, median %s", least.text,
                                                   greatest.text, duration(time.median).text);
    terminal_wrap(out, TONE_PLAIN, "", "%s took %s: %s.%s", counted(members->len, "member").text,
                  times, verdicts, outliers->str);
}

static void write_parts(Terminal *out, const char *heading, const GPtrArray *parts, int rows)
{
    const TableColumn columns[] = {
        {.heading = heading, .width = 18},
        {.heading = "Time", .flags = COLUMN_NUMERIC},
        {.heading = "In use", .flags = COLUMN_NUMERIC | COLUMN_OPTIONAL},
        {.heading = "Flop rate", .flags = COLUMN_NUMERIC | COLUMN_OPTIONAL},
        {.heading = "Verdict"},
    };
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) chosen = parts_choose(parts, MIN(rows, MAX_TABLE_ROWS));
    for (guint i = 0; i < chosen->len; i++) {
        const Part *part = chosen->pdata[i];
        table_add_part(table, part);
        table_add_quantity(table, part->elapsed, "s");
        table_add_figure(table, part, METRIC_CPU_UTILIZATION);
        table_add_figure(table, part, METRIC_FLOP_RATE);
        table_add_pattern(table, part_verdict(part)->pattern);
    }
    blank_line(out);
    table_write_text(table, out, "  ");
    if (chosen->len < parts->len)
        terminal_wrap(out, TONE_FAINT, "  ", "and %u more", parts->len - chosen->len);
}

static void write_tables(Terminal *out, const Summary *summary, int last_line)
{
    const struct {
        const char *heading;
        const GPtrArray *parts;
        guint fewest; /* one step says no more than the job */
    } tables[] = {{"Member", summary->members, 1},
                  {"Region", summary->regions, 1},
                  {"Phase", summary->phases, 1},
                  {"Step", summary->steps, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const int rows = last_line - lines_in(out) - TABLE_FRAME;
        if (tables[i].parts->len >= tables[i].fewest && rows > 0)
            write_parts(out, tables[i].heading, tables[i].parts, rows);
    }
}

GString *render_text(const Summary *summary, bool colour)
{
    g_autoptr(GString) remarks = g_string_new("\n");
    Terminal end = {remarks, colour};
    write_members(&end, summary->members);
    if (!summary->whole->kernels_only)
        write_gaps(&end, summary->whole);
    write_notes(&end, summary->notes);
    terminal_line(&end, TONE_FAINT, "",
                  "For charts, and what each term means, add: -o report.html");

    Terminal out = {g_string_new(NULL), colour};
    write_heading(&out, summary);
    blank_line(&out);
    write_findings(&out, summary->whole->findings);
    blank_line(&out);
    write_figures(&out, summary->whole);
    write_tables(&out, summary, SCREEN_LINES - lines_in(&end));
    return g_string_append(out.text, remarks->str);
}
