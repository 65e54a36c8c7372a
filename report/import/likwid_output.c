/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/likwid_output.h"

#include "common/error.h"
#include "report/import/importer.h"

#include <stdlib.h>
#include <string.h>

/* Besides LIKWID's own two, those of a CSV file that a spreadsheet saved again. */
#define SEPARATORS "|,;\t"

enum {
    MAX_ROWS = 1024, /* of one table */
    /* The rules after a banner that lead up to the results of the run that it announced. */
    RULES_AROUND_OUTPUT = 2,
};

/* The line before a table that says what it is about, in the spellings of LIKWID 3 to 5. */
static const char heading_pattern[] =
    "(?J)^(?:"
    "\"?TABLE\"?[,;\\s]+\"?(?:Region (?<region>.*?)\"?[,;\\t][,;\\s]*\"?)?"
    "Group (?<group>\\d{1,6}) (?:Raw|Metric)\"?"
    "[,;\\t].*?[,;\\t] *\"?(?<rows>\\d{1,6})[,;\\s\"]*"
    "|(?:Region (?<region>.*), )?Group (?<group>\\d{1,6}): (?:Region (?<region>.*)|\\S*)"
    "|Region[:,] ?(?<region>.*?),*"
    "|Group[:,] ?(?<following_group>\\d{1,6}),*"
    ")$";

typedef struct {
    char *region;
    int group;
    unsigned rows; /* of the table that follows; 0 if not announced */
    unsigned line;
} Heading;

/* The table whose rows come now. */
typedef struct {
    GArray *rows; /* NULL between tables, and in those that are of no use */
    char separator;
    unsigned names;        /* columns before the values */
    unsigned missing_rows; /* of those announced */
    unsigned rules;        /* drawn since its header */
} Table;

typedef struct {
    Input *input;
    GRegex *heading_regex;
    GPtrArray *fields;
    GArray *spacers; /* unsigned: the table's columns without a title */
    GPtrArray *runs;
    GHashTable *seen; /* the groups and regions of the last run */
    LikwidRun banner;
    int rules_after_banner; /* -1 once results have followed it */
    Heading heading;
    LikwidBlock *block;
    Table table;
} Parser;

static void clear_row(void *row)
{
    g_free(((LikwidRow *)row)->values);
}

static GArray *new_rows(void)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LikwidRow));
    g_array_set_clear_func(rows, clear_row);
    return rows;
}

static void free_block(void *data)
{
    LikwidBlock *block = data;
    g_free(block->region);
    g_array_unref(block->threads);
    g_array_unref(block->events);
    g_array_unref(block->derived);
    g_free(block);
}

static void free_run(void *data)
{
    LikwidRun *run = data;
    g_ptr_array_unref(run->blocks);
    g_free(run);
}

const double *likwid_find_row(const GArray *rows, const char *name)
{
    for (unsigned i = 0; i < rows->len; i++) {
        if (g_ascii_strcasecmp(g_array_index(rows, LikwidRow, i).name, name) == 0)
            return g_array_index(rows, LikwidRow, i).values;
    }
    return NULL;
}

static bool begins_with(const char *text, const char *word)
{
    return g_ascii_strncasecmp(text, word, strlen(word)) == 0;
}

/* The separator after the line's first field if that is the word, or else NUL. */
static char separator_after(const char *line, const char *word)
{
    line += strspn(line, "| \"");
    if (!begins_with(line, word))
        return '\0';
    line += strlen(word);
    line += strspn(line, " \"");
    return strchr(SEPARATORS, *line) ? *line : '\0';
}

bool likwid_has_table(const char *text)
{
    for (const char *at = text; (at = strcasestr(at, "Event")); at++) {
        const char *next = at + strlen("Event");
        next += strspn(next, " \"" SEPARATORS);
        if (separator_after(at, "Event") &&
            (separator_after(next, "Counter") || begins_with(next, "core ")))
            return true;
    }
    return false;
}

static bool parse_index(const char *text, int limit, int *index)
{
    guint64 number = 0;
    const bool valid = g_ascii_string_to_unsigned(text, 10, 0, (guint64)limit - 1, &number, NULL);
    *index = (int)number;
    return valid;
}

/* "HWThread 3", "Core 3" or "host:rank:3". */
static bool parse_thread(char *title, LikwidThread *thread)
{
    *thread = (LikwidThread){.host = ""};
    if (begins_with(title, "HWThread ") || begins_with(title, "Core "))
        return parse_index(strchr(title, ' ') + 1, RECORD_MAX_CPUS, &thread->cpu);
    char *rank = strchr(title, ':'), *cpu = strrchr(title, ':');
    if (rank == cpu)
        return false;
    *rank = *cpu = '\0';
    thread->host = title;
    return parse_index(rank + 1, G_MAXINT, &thread->rank) &&
           parse_index(cpu + 1, RECORD_MAX_CPUS, &thread->cpu);
}

/* Finds none in a table of statistics or of GPUs. */
static bool parse_threads(const Parser *parser, unsigned first, GArray *threads, GError **error)
{
    const char *stranger = NULL;
    for (unsigned i = first; i < parser->fields->len; i++) {
        LikwidThread thread;
        if (parse_thread(parser->fields->pdata[i], &thread))
            g_array_append_val(threads, thread);
        else
            stranger = parser->fields->pdata[i];
    }
    return !stranger || threads->len == 0 ||
           input_fail(parser->input, error, "the column '%.40s' is no CPU from 0 to %d", stranger,
                      RECORD_MAX_CPUS - 1);
}

/* A run ends where a program has run again, or where its results begin to repeat. */
static LikwidRun *run_of(Parser *parser, const LikwidBlock *block)
{
    char *key = g_strdup_printf("%d %s", block->group, block->region ? block->region : "");
    LikwidRun *run = parser->runs->len > 0 ? parser->runs->pdata[parser->runs->len - 1] : NULL;
    if (!run || parser->rules_after_banner >= RULES_AROUND_OUTPUT ||
        g_hash_table_contains(parser->seen, key) ||
        !block->region != !((LikwidBlock *)run->blocks->pdata[0])->region) {
        run = g_memdup2(&parser->banner, sizeof *run);
        run->blocks = g_ptr_array_new_with_free_func(free_block);
        g_ptr_array_add(parser->runs, run);
        g_hash_table_remove_all(parser->seen);
    }
    parser->rules_after_banner = -1;
    g_hash_table_add(parser->seen, key);
    return run;
}

static void start_block(Parser *parser, GArray *threads)
{
    LikwidBlock *block = g_new(LikwidBlock, 1);
    *block = (LikwidBlock){.region = g_steal_pointer(&parser->heading.region),
                           .group = parser->heading.group,
                           .line = parser->input->line,
                           .threads = g_array_ref(threads),
                           .events = new_rows(),
                           .derived = new_rows()};
    g_ptr_array_add(run_of(parser, block)->blocks, block);
    parser->block = block;
}

static bool end_table(Parser *parser, GError **error)
{
    const Table *table = &parser->table;
    const bool whole = table->separator == '|' ? table->rules == 2 : table->missing_rows == 0;
    if (table->rows && !whole)
        return input_fail(parser->input, error, "LIKWID's table is cut short or lacks a row");
    parser->table = (Table){0};
    return true;
}

static void split_row(Parser *parser, char *line, char separator)
{
    split_fields(line + (separator == '|' && *line == '|'), separator, parser->fields);
}

/* Empty columns come from editing in a spreadsheet. */
static void find_spacers(Parser *parser)
{
    g_array_set_size(parser->spacers, 0);
    for (unsigned i = 0; i < parser->fields->len; i++) {
        if (!*(const char *)parser->fields->pdata[i])
            g_array_append_val(parser->spacers, i);
    }
}

static void drop_spacers(Parser *parser)
{
    GPtrArray *fields = parser->fields;
    int kept = 0;
    for (unsigned i = 0, next = 0; i < fields->len; i++) {
        if (next < parser->spacers->len && g_array_index(parser->spacers, unsigned, next) == i)
            next++;
        else
            fields->pdata[kept++] = fields->pdata[i];
    }
    g_ptr_array_set_size(fields, kept);
}

typedef enum {
    TABLE_REGION,
    TABLE_EVENTS,
    TABLE_METRICS,
    TABLE_KINDS
} TableKind;

static bool start_table(Parser *parser, char *line, TableKind kind, char separator, GError **error)
{
    if (!end_table(parser, error))
        return false;
    split_row(parser, line, separator);
    find_spacers(parser);
    drop_spacers(parser);
    const GPtrArray *fields = parser->fields;
    const unsigned names = fields->len > 1 && begins_with(fields->pdata[1], "Counter") ? 2 : 1;
    g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(LikwidThread));
    if (!parse_threads(parser, names, threads, error))
        return false;
    if (threads->len == 0 || (kind == TABLE_METRICS && !parser->block))
        return true;
    if (kind == TABLE_REGION ||
        (kind == TABLE_EVENTS && (!parser->block || parser->block->events->len > 0)))
        start_block(parser, threads);
    LikwidBlock *block = parser->block;
    if (threads->len != block->threads->len)
        return input_fail(parser->input, error, "the table has %u CPUs, that of line %u has %u",
                          threads->len, block->line, block->threads->len);
    parser->table = (Table){.rows = kind == TABLE_EVENTS ? block->events : block->derived,
                            .separator = separator,
                            .names = names};
    if (kind != TABLE_REGION) {
        parser->table.missing_rows = parser->heading.rows;
        parser->heading.rows = 0;
    }
    return true;
}

static bool parse_cell(char *cell, char separator, double *value)
{
    *value = NAN;
    if (separator == ';')
        g_strdelimit(cell, ",", '.');
    return strcmp(cell, "-") == 0 || strcmp(cell, "nil") == 0 || parse_number(cell, value);
}

/* A CSV table whose length was not announced ends at the first line that is none of its rows. */
static bool reject_row(Parser *parser, bool is_damage, GError **error, const char *cause)
{
    if (is_damage)
        return input_fail(parser->input, error, "%s", cause);
    return parser->table.missing_rows > 0 || parser->fields->len == 0 || end_table(parser, error);
}

/* Other output can fall between a table's rows. The values are counted from the right, since a
 * name can hold the separator ("L3|MEM evict bandwidth"). */
static bool read_row(Parser *parser, char *line, GError **error)
{
    Table *table = &parser->table;
    const bool drawn = table->separator == '|';
    if (drawn && *line != '|')
        return true;
    const bool cut = drawn ? !g_str_has_suffix(line, "|")
                           : parser->input->unended && table->rows == parser->block->events;
    split_row(parser, line, table->separator);
    drop_spacers(parser);
    const unsigned count = parser->block->threads->len;
    char **fields = (char **)parser->fields->pdata;
    if (!cut && table->rows->len == 0 && parser->fields->len + 1 == count + table->names &&
        parser->fields->len > 1)
        return input_fail(parser->input, error, "the row's first or last column is empty");
    if (cut || parser->fields->len < count + table->names)
        return reject_row(parser, drawn || cut, error, "the row is cut short");
    g_autofree double *values = g_new(double, count);
    char **cells = fields + parser->fields->len - count;
    for (unsigned i = 0; i < count; i++) {
        if (!parse_cell(cells[i], table->separator, &values[i]))
            return reject_row(
                parser, drawn || table->missing_rows > 0 || table->rows->len == 0, error,
                *cells[i] ? "a value in the row is no number" : "a column of the row is empty");
    }
    if (table->rows->len == MAX_ROWS)
        return input_fail(parser->input, error, "the table has more than %d rows", MAX_ROWS);
    const LikwidRow row = {fields[0], table->names > 1 ? cells[-1] : "", g_steal_pointer(&values)};
    const bool is_event = strcmp(row.counter, "TSC") != 0 && strcmp(row.counter, "CTR") != 0;
    g_array_append_val(is_event ? table->rows : parser->block->derived, row);
    const bool was_last = table->missing_rows > 0 && --table->missing_rows == 0;
    return !was_last || end_table(parser, error);
}

static char *fetch_part(const GMatchInfo *match, const char *name)
{
    g_autofree char *part = g_match_info_fetch_named(match, name);
    return part && *g_strstrip(part) ? g_steal_pointer(&part) : NULL;
}

static bool read_heading(Parser *parser, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(parser->heading_regex, line, 0, &match))
        return false;
    g_autofree char *group = fetch_part(match, "group");
    g_autofree char *following = fetch_part(match, "following_group");
    g_autofree char *rows = fetch_part(match, "rows");
    Heading *heading = &parser->heading;
    if (!following || heading->line + 2 < parser->input->line) {
        g_free(heading->region);
        heading->region = fetch_part(match, "region");
    }
    heading->line = parser->input->line;
    heading->group = (int)strtol(group ? group : following ? following : "1", NULL, 10);
    heading->rows = rows ? (unsigned)strtoul(rows, NULL, 10) : 0;
    return true;
}

/* What follows the label in "CPU name:<tab>..." or "CPU name:,...,,", or NULL. */
static char *banner_value(char *line, const char *label)
{
    line += *line == '"';
    if (!begins_with(line, label))
        return NULL;
    char *value = line + strlen(label);
    value += strspn(value, " \"" SEPARATORS);
    for (char *end = value + strlen(value); end > value && strchr(" \"" SEPARATORS, end[-1]);)
        *--end = '\0';
    return value;
}

static void read_banner(Parser *parser, char *line)
{
    const bool printed_first = g_str_has_prefix(line, "CPU type:\t");
    char *value;
    if ((value = banner_value(line, "CPU name:"))) {
        parser->banner.cpu_name = *value ? value : NULL;
    } else if ((value = banner_value(line, "CPU type:"))) {
        parser->banner.cpu_type = *value ? value : NULL;
        if (printed_first)
            parser->rules_after_banner = 0;
    } else if ((value = banner_value(line, "CPU clock:"))) {
        /* LIKWID cannot time the clock of some Arm processors, and prints next to nothing. */
        const double gigahertz = g_ascii_strtod(g_strdelimit(value, ",", '.'), NULL);
        parser->banner.clock = gigahertz > 0.1 && gigahertz < 100 ? gigahertz * 1e9 : NAN;
    } else if (g_str_has_prefix(line, "--------") && parser->rules_after_banner >= 0) {
        parser->rules_after_banner++;
    }
}

static bool read_line(Parser *parser, char *line, GError **error)
{
    static const char *const headers[TABLE_KINDS] = {"Region Info", "Event", "Metric"};
    Table *table = &parser->table;
    for (TableKind kind = 0; kind < TABLE_KINDS; kind++) {
        const char separator = separator_after(line, headers[kind]);
        if (separator)
            return start_table(parser, line, kind, separator, error);
    }
    if (table->separator == '|' && g_str_has_prefix(line, "+-"))
        return ++table->rules < 2 || end_table(parser, error);
    const char *word = line + (*line == '"');
    const bool may_be_heading =
        begins_with(word, "TABLE") || begins_with(word, "Group") || begins_with(word, "Region");
    if ((may_be_heading && read_heading(parser, line)) || separator_after(line, "TABLE") ||
        separator_after(line, "STRUCT") || begins_with(word, "CPU name:")) {
        if (!end_table(parser, error))
            return false;
    }
    if (table->rows && strchr(line, table->separator))
        return read_row(parser, line, error);
    read_banner(parser, line);
    return true;
}

static const double *find_any_row(const GArray *rows, const char *const *names)
{
    const double *values = NULL;
    for (; *names && !values; names++)
        values = likwid_find_row(rows, *names);
    return values;
}

static bool finish_block(LikwidBlock *block, const char *path, GError **error)
{
    static const char *const times[] = {"RDTSC Runtime [s]", "Runtime (RDTSC) [s]", "Runtime [s]",
                                        NULL};
    static const char *const calls[] = {"call count", "Region calls", NULL};
    block->seconds = find_any_row(block->derived, times);
    block->calls = find_any_row(block->derived, calls);
    if (!block->seconds || block->events->len == 0)
        return fail(error, "%s, line %u: LIKWID's results are cut short; they lack %s", path,
                    block->line, block->seconds ? "the counts" : "the run time");
    for (unsigned i = 0; i < block->threads->len; i++) {
        if (!(block->seconds[i] >= 0 && block->seconds[i] <= IMPORT_MAX_SECONDS))
            return fail(error, "%s, line %u: the results have an impossible run time, %g s", path,
                        block->line, block->seconds[i]);
    }
    return true;
}

static bool read_lines(Parser *parser, GError **error)
{
    for (char *line; (line = input_next_line(parser->input));) {
        if (!read_line(parser, g_strstrip(line + strspn(line, ",;")), error))
            return false;
    }
    if (!end_table(parser, error))
        return false;
    for (unsigned r = 0; r < parser->runs->len; r++) {
        const GPtrArray *blocks = ((LikwidRun *)parser->runs->pdata[r])->blocks;
        for (unsigned b = 0; b < blocks->len; b++) {
            if (!finish_block(blocks->pdata[b], parser->input->path, error))
                return false;
        }
    }
    return parser->runs->len > 0 ||
           fail(error, "%s: none of LIKWID's tables has counts by CPU", parser->input->path);
}

GPtrArray *likwid_parse(Input *input, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(heading_pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GArray) spacers = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_run);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {
        input, regex, fields, spacers, runs, seen, .banner.clock = NAN, .rules_after_banner = -1};
    const bool done = read_lines(&parser, error);
    g_free(parser.heading.region);
    return done ? g_steal_pointer(&runs) : NULL;
}
