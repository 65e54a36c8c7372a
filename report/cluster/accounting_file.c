/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The output of "sacct -P", with whatever columns a site has saved. */
#include "report/cluster/accounting.h"

#include "common/error.h"
#include "report/cluster/times.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LINES_ABOVE_HEADER = 100,
    MAX_LINES_A_ROW = 100,
};

typedef enum {
    FIELD_RAW_ID,
    FIELD_ID,
    FIELD_USER,
    FIELD_ACCOUNT,
    FIELD_PARTITION,
    FIELD_STATE,
    FIELD_START,
    FIELD_END,
    FIELD_RAW_ELAPSED,
    FIELD_ELAPSED,
    FIELD_RAW_CPU_TIME,
    FIELD_CPU_TIME,
    FIELD_ALLOCATED_CPUS,
    FIELD_CPUS,
    FIELD_RAW_LIMIT,
    FIELD_LIMIT,
    FIELD_COUNT
} Field;

static const char *const HEADINGS[FIELD_COUNT] = {
    "JobIDRaw",  "JobID", "User",         "Account",   "Partition",  "State",
    "Start",     "End",   "ElapsedRaw",   "Elapsed",   "CPUTimeRAW", "CPUTime",
    "AllocCPUS", "NCPUS", "TimelimitRaw", "Timelimit",
};

/* sacct prints these as users typed them, with any "|" and line end in them. */
static const char *const FREE_TEXT[] = {"jobname",       "comment",     "admincomment",
                                        "systemcomment", "constraints", "submitline",
                                        "workdir",       "extra",       NULL};

typedef struct {
    Input *input;
    Accounting *accounting;
    GTimeZone *zone;
    char separator;
    bool is_raw;              /* as sacct wrote it, not saved again by a spreadsheet */
    int columns[FIELD_COUNT]; /* -1 for one that the file lacks */
    int width, needed;        /* columns in all, and up to the last that we read */
    GArray *free_columns;     /* int */
    GPtrArray *cells;
    int surplus, surplus_column; /* cells too many, and the column that is taken to hold them */
} Parser;

/* Appends the line's cells. sacct knows no quotes, but a spreadsheet does. */
static void split(Parser *parser, char *line)
{
    if (!parser->is_raw) {
        split_fields(line, parser->separator, parser->cells);
        if (parser->cells->len > 0 && (int)parser->cells->len < parser->width)
            g_ptr_array_set_size(parser->cells, parser->width);
        return;
    }
    for (char *start = line, *end; start; start = end ? end + 1 : NULL) {
        end = strchr(start, '|');
        if (end)
            *end = '\0';
        const bool is_padded = *start == ' ' || !end || (end > start && end[-1] == ' ');
        g_ptr_array_add(parser->cells, is_padded ? g_strstrip(start) : start);
    }
}

static bool has(const Parser *parser, Field field)
{
    return parser->columns[field] >= 0;
}

static const char *cell(const Parser *parser, Field field)
{
    const int column = parser->columns[field];
    const guint place = column + (column > parser->surplus_column ? parser->surplus : 0);
    const char *text = column >= 0 && place < parser->cells->len ? parser->cells->pdata[place] : "";
    return text ? text : "";
}

static bool try_header(Parser *parser, char *line)
{
    const char *separator = strchr(line, '|') ? "|" : strpbrk(line, "\t;,");
    parser->separator = *(separator ? separator : "|");
    parser->is_raw = parser->separator == '|' && *line != '"';
    g_ptr_array_set_size(parser->cells, 0);
    split(parser, line);
    g_array_set_size(parser->free_columns, 0);
    memset(parser->columns, -1, sizeof parser->columns);
    for (int column = 0; column < (int)parser->cells->len; column++) {
        g_autofree char *heading = g_ascii_strdown(parser->cells->pdata[column], -1);
        if (g_strv_contains(FREE_TEXT, heading))
            g_array_append_val(parser->free_columns, column);
        for (Field field = 0; field < FIELD_COUNT; field++) {
            if (g_ascii_strcasecmp(heading, HEADINGS[field]) == 0) {
                parser->columns[field] = column;
                parser->needed = column + 1;
            }
        }
    }
    return (has(parser, FIELD_RAW_ID) || has(parser, FIELD_ID)) && parser->cells->len > 1;
}

static bool read_header(Parser *parser, GError **error)
{
    char *line;
    while ((line = input_next_line(parser->input)) && !try_header(parser, line) &&
           parser->input->line < MAX_LINES_ABOVE_HEADER)
        continue;
    if (!line || parser->input->line >= MAX_LINES_ABOVE_HEADER)
        return fail(error, "%s has no header with JobID; save it with 'sacct -P' and without -n",
                    parser->input->path);
    parser->width = (int)parser->cells->len;
    parser->accounting->has_aliases = !has(parser, FIELD_RAW_ID);
    const bool has_time = has(parser, FIELD_RAW_ELAPSED) || has(parser, FIELD_ELAPSED) ||
                          (has(parser, FIELD_START) && has(parser, FIELD_END));
    const bool has_cpus = has(parser, FIELD_ALLOCATED_CPUS) || has(parser, FIELD_CPUS);
    return has(parser, FIELD_RAW_CPU_TIME) || has(parser, FIELD_CPU_TIME) ||
           (has_time && has_cpus) ||
           input_fail(parser->input, error,
                      "core-hours need the columns AllocCPUS and Elapsed, or CPUTime");
}

static bool is_unknown(const char *text)
{
    static const char *const words[] = {"",          "Unknown",         "None",
                                        "UNLIMITED", "Partition_Limit", "INVALID"};
    for (size_t w = 0; w < G_N_ELEMENTS(words) && !g_ascii_isdigit(*text); w++) {
        if (g_ascii_strcasecmp(text, words[w]) == 0)
            return true;
    }
    return false;
}

/* sacct shortens 2560 to "2.50K". Any other fraction is a separator of thousands. */
static bool parse_count(const char *text, double *count)
{
    char *end;
    const bool is_short = g_str_has_suffix(text, "K");
    *count =
        is_short ? g_ascii_strtod(text, &end) * 1024 : (double)g_ascii_strtoull(text, &end, 10);
    return g_ascii_isdigit(*text) && isfinite(*count) && strcmp(end, is_short ? "K" : "") == 0;
}

/* NAN if the cell is empty or holds a word for "not known". Sets *error, once, if it is wrong. */
static double number(const Parser *parser, Field field, GError **error)
{
    if (!has(parser, field))
        return NAN;
    const char *text = cell(parser, field);
    const bool is_time = field == FIELD_START || field == FIELD_END;
    const bool is_span = field == FIELD_ELAPSED || field == FIELD_CPU_TIME || field == FIELD_LIMIT;
    double value;
    if (*error || is_unknown(text))
        return NAN;
    if (is_time   ? time_parse_stamp(text, parser->zone, &value)
        : is_span ? elapsed_parse(text, &value)
                  : parse_count(text, &value))
        return value;
    input_error(parser->input, error, "%s should be like %s, not '%.40s'", HEADINGS[field],
                is_time   ? "2027-01-31T08:00:00"
                : is_span ? "1-08:00:00"
                          : "64",
                text);
    return NAN;
}

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

static GQuark name(const Parser *parser, Field field)
{
    const char *text = cell(parser, field);
    return *text ? g_quark_from_string(text) : 0;
}

/* "CANCELLED by 1000" is CANCELLED. */
static GQuark state(const Parser *parser)
{
    const char *text = cell(parser, FIELD_STATE);
    g_autofree char *word = g_ascii_strup(text, (gssize)strcspn(text, " +"));
    return *word ? g_quark_from_string(word) : 0;
}

static const char *job_id(const Parser *parser)
{
    return cell(parser, has(parser, FIELD_RAW_ID) ? FIELD_RAW_ID : FIELD_ID);
}

static void skip_line(const Parser *parser)
{
    if (parser->accounting->skipped_lines++ == 0)
        parser->accounting->first_skipped = parser->input->line;
}

static bool add_charge(Parser *parser, GError **error)
{
    const double start = number(parser, FIELD_START, error), end = number(parser, FIELD_END, error);
    double elapsed = number(parser, FIELD_RAW_ELAPSED, error);
    elapsed = either(elapsed, either(number(parser, FIELD_ELAPSED, error), end - start));
    double cpus = number(parser, FIELD_ALLOCATED_CPUS, error);
    cpus = either(cpus, number(parser, FIELD_CPUS, error));
    double cpu_time = number(parser, FIELD_RAW_CPU_TIME, error);
    cpu_time = either(cpu_time, either(number(parser, FIELD_CPU_TIME, error), cpus * elapsed));
    double limit = 60 * number(parser, FIELD_RAW_LIMIT, error);
    limit = either(limit, number(parser, FIELD_LIMIT, error));
    if (*error)
        return false;
    const Charge charge = {
        .key = charge_key(job_id(parser)),
        .start = start,
        .core_hours = cpu_time / 3600,
        .span = (float)either(end - start, elapsed),
        .elapsed = (float)elapsed,
        .time_limit = (float)limit,
        .user = name(parser, FIELD_USER),
        .account = name(parser, FIELD_ACCOUNT),
        .partition = name(parser, FIELD_PARTITION),
        .state = state(parser),
    };
    if (charge.key && (cpu_time > 0 || (cpu_time == 0 && cpus != 0 && !isnan(start))))
        g_array_append_val(parser->accounting->charges, charge);
    else if (isnan(cpu_time) && !isnan(start))
        skip_line(parser);
    return true;
}

/* A line end in a job's name cuts its row short, and the next line goes on inside that cell. */
static void complete_row(Parser *parser)
{
    GPtrArray *cells = parser->cells;
    for (int lines = 1; lines < MAX_LINES_A_ROW && (int)cells->len < parser->needed; lines++) {
        bool ends_in_free_text = false;
        for (guint f = 0; f < parser->free_columns->len; f++)
            ends_in_free_text |= g_array_index(parser->free_columns, int, f) < (int)cells->len;
        char *line = ends_in_free_text ? input_next_line(parser->input) : NULL;
        if (!line)
            return;
        g_ptr_array_set_size(cells, (int)cells->len - 1);
        split(parser, line);
    }
}

/* Surplus cells come from a "|" in free text: in the first such column that lets the row be read.
 */
static bool read_cells(Parser *parser, GError **error)
{
    const GArray *free = parser->free_columns;
    const int surplus = (int)parser->cells->len - parser->width;
    for (guint f = 0; surplus > 0 && parser->is_raw && f < free->len; f++) {
        g_autoptr(GError) misfit = NULL;
        parser->surplus = surplus;
        parser->surplus_column = g_array_index(free, int, f);
        if (add_charge(parser, &misfit))
            return true;
    }
    parser->surplus = 0;
    return add_charge(parser, error);
}

static bool is_blank(const GPtrArray *cells)
{
    for (guint c = 0; c < cells->len; c++) {
        if (cells->pdata[c] && *(const char *)cells->pdata[c])
            return false;
    }
    return true;
}

static bool read_row(Parser *parser, char *line, GError **error)
{
    g_ptr_array_set_size(parser->cells, 0);
    split(parser, line);
    parser->surplus = 0;
    const char *id = job_id(parser);
    if (is_blank(parser->cells) || g_ascii_strncasecmp(id, "JobID", strlen("JobID")) == 0)
        return true;
    if (!*id || g_ascii_isdigit(*id))
        complete_row(parser);
    id = job_id(parser);
    if (g_ascii_isdigit(*id) && (int)parser->cells->len >= parser->needed)
        return strchr(id, '.') || read_cells(parser, error);
    skip_line(parser);
    return true;
}

Accounting *accounting_parse(Input *input, GError **error)
{
    g_autoptr(Accounting) accounting = accounting_new();
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GArray) free_columns = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GError) problem = NULL;
    Parser parser = {input, accounting, zone, .free_columns = free_columns, .cells = cells};
    bool sound = read_header(&parser, &problem);
    for (char *line; sound && (line = input_next_line(input));)
        sound = read_row(&parser, line, &problem);
    if (!sound) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    accounting_sort(accounting);
    return g_steal_pointer(&accounting);
}
