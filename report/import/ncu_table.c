/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/import/ncu_table.h"

#include "common/error.h"

#include <math.h>
#include <string.h>

typedef enum {
    FIELD_ID,
    FIELD_KERNEL,
    FIELD_PROGRAM,
    FIELD_HOST,
    FIELD_CAPABILITY,
    FIELD_METRIC,
    FIELD_UNIT,
    FIELD_VALUE,
    FIELD_COUNT
} Field;

static const char *const headings[FIELD_COUNT] = {"ID",          "Kernel Name", "Process Name",
                                                  "Host Name",   "CC",          "Metric Name",
                                                  "Metric Unit", "Metric Value"};

typedef struct {
    unsigned tables; /* begun so far */
    char separator;
    guint places[FIELD_COUNT]; /* G_MAXUINT for a column that is absent */
    GPtrArray *header, *units;
    NcuLookup lookup;
    GHashTable *quantities; /* what it has answered, by name */
} Layout;

/* Whether the text holds a header, whose separator it then sets. */
static bool find_header(const char *text, char *separator)
{
    for (const char *name = text; (name = strcasestr(name, headings[FIELD_KERNEL]));) {
        name += strlen(headings[FIELD_KERNEL]);
        const char next = name[strspn(name, "\" ")];
        if (next && strchr(",;\t", next)) {
            *separator = next;
            return true;
        }
    }
    return false;
}

bool ncu_table_recognizes(const Input *input)
{
    char separator;
    return find_header(input->text, &separator) &&
           (strcasestr(input->text, headings[FIELD_VALUE]) || strstr(input->text, "__"));
}

static const char *cell(const GPtrArray *row, guint place)
{
    return place < row->len ? row->pdata[place] : "";
}

static gboolean equal_in_any_case(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static bool has(const Layout *layout, Field field)
{
    return layout->places[field] != G_MAXUINT;
}

static bool read_header(const Input *input, char *line, Layout *layout, GError **error)
{
    layout->tables++;
    g_ptr_array_set_size(layout->units, 0);
    split_fields(line, layout->separator, layout->header);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!g_ptr_array_find_with_equal_func(layout->header, headings[field], equal_in_any_case,
                                              &layout->places[field]))
            layout->places[field] = G_MAXUINT;
    }
    const bool by_rows =
        has(layout, FIELD_METRIC) || has(layout, FIELD_UNIT) || has(layout, FIELD_VALUE);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!has(layout, field) && (field <= FIELD_KERNEL || (by_rows && field >= FIELD_METRIC)))
            return input_fail(input, error, "the column \"%s\" is missing", headings[field]);
    }
    return true;
}

static bool is_absent(const char *text)
{
    static const char *const words[] = {"", "n/a", "nan", "-nan", "no data"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (equal_in_any_case(text, words[i]))
            return true;
    }
    return false;
}

static void add_value(const Layout *layout, GArray *values, NcuValue value)
{
    void *quantity;
    if (!g_hash_table_lookup_extended(layout->quantities, value.metric, NULL, &quantity)) {
        quantity = GINT_TO_POINTER(layout->lookup(value.metric));
        g_hash_table_insert(layout->quantities, (char *)value.metric, quantity);
    }
    value.quantity = GPOINTER_TO_INT(quantity);
    if (value.quantity >= 0 && !is_absent(value.text))
        g_array_append_val(values, value);
}

static void read_row(const Layout *layout, const GPtrArray *row, unsigned line, GArray *values)
{
    const guint *at = layout->places;
    NcuValue value = {
        .table = layout->tables,
        .launch = cell(row, at[FIELD_ID]),
        .kernel = cell(row, at[FIELD_KERNEL]),
        .program = cell(row, at[FIELD_PROGRAM]),
        .host = cell(row, at[FIELD_HOST]),
        .capability = cell(row, at[FIELD_CAPABILITY]),
        .metric = cell(row, at[FIELD_METRIC]),
        .unit = cell(row, at[FIELD_UNIT]),
        .text = cell(row, at[FIELD_VALUE]),
        .line = line,
    };
    if (has(layout, FIELD_METRIC)) {
        add_value(layout, values, value);
        return;
    }
    for (guint place = 0; place < layout->header->len; place++) {
        value.metric = cell(layout->header, place);
        value.unit = cell(layout->units, place);
        value.text = cell(row, place);
        add_value(layout, values, value);
    }
}

/* "Gbyte", "usecond", "ms", "Mhz". Nsight Compute's prefixes are decimal. NAN if unknown. */
static double simple_unit(const char *unit)
{
    static const char *const bases[] = {"",     "byte",   "second", "s",      "cycle", "hz",
                                        "inst", "thread", "warp",   "sector", "b",     NULL};
    static const char prefixes[] = "numKkMGT";
    static const double factors[] = {1e-9, 1e-6, 1e-3, 1e3, 1e3, 1e6, 1e9, 1e12};
    g_autofree char *lower = g_ascii_strdown(unit, -1);
    if (g_str_equal(unit, "%"))
        return 0.01;
    if (g_strv_contains(bases, lower))
        return 1;
    const char *prefix = strchr(prefixes, *unit);
    if (!prefix || !lower[1] || !g_strv_contains(bases, lower + 1))
        return NAN;
    /* Only time comes in fractions, and never in multiples: any other has had its case changed. */
    const double factor = factors[prefix - prefixes];
    const bool is_time = g_str_equal(lower + 1, "s") || g_str_equal(lower + 1, "second");
    return is_time == (factor < 1) ? factor : NAN;
}

static double unit_factor(const char *unit)
{
    const char *slash = strchr(unit, '/');
    g_autofree char *over = slash ? g_strndup(unit, (size_t)(slash - unit)) : NULL;
    return slash ? simple_unit(over) / simple_unit(slash + 1) : simple_unit(unit);
}

/* "5,318,969,728.00" with the decimal mark '.', "5.318.969.728,00" with ','. NAN if it is none. */
static double grouped_number(const char *text, char mark)
{
    static const char *const groupers[] = {" ", "'", "\u00a0", "\u202f"};
    char plain[G_ASCII_DTOSTR_BUF_SIZE];
    size_t length = 0;
    for (bool whole = true; *text && length + 1 < sizeof plain;) {
        size_t skip = *text == (mark == '.' ? ',' : '.');
        for (size_t i = 0; i < G_N_ELEMENTS(groupers); i++)
            skip = g_str_has_prefix(text, groupers[i]) ? strlen(groupers[i]) : skip;
        if (skip && !(whole && length > 0 && strspn(text + skip, G_CSET_DIGITS) == 3))
            return NAN;
        text += skip;
        whole &= *text != mark;
        plain[length++] = (char)(*text == mark ? '.' : *text);
        text++;
    }
    plain[length] = '\0';
    double value;
    return !*text && parse_number(plain, &value) && value >= 0 && isfinite(value) ? value : NAN;
}

/* Returns how many were numbers, up to the first that was not. */
static guint parse_values(GArray *values, char mark)
{
    for (guint i = 0; i < values->len; i++) {
        NcuValue *value = &g_array_index(values, NcuValue, i);
        if (isnan(value->value = grouped_number(value->text, mark)))
            return i;
    }
    return values->len;
}

/* The locale decides the decimal mark, so it is the one with which all of the file makes sense. */
static bool convert_values(Input *input, GArray *values, GError **error)
{
    guint parsed = parse_values(values, '.');
    if (parsed < values->len) {
        const guint with_comma = parse_values(values, ',');
        parsed = MAX(parsed, with_comma);
    }
    for (guint i = 0; i < values->len; i++) {
        NcuValue *value = &g_array_index(values, NcuValue, i);
        const double factor = unit_factor(value->unit);
        input->line = value->line;
        if (i == parsed)
            return input_fail(input, error, "%s is \"%.40s\", which is no count", value->metric,
                              value->text);
        if (isnan(factor))
            return input_fail(input, error, "%s has the unknown unit \"%.40s\"", value->metric,
                              value->unit);
        value->value *= factor;
    }
    return true;
}

GArray *ncu_table_read(Input *input, NcuLookup lookup, GError **error)
{
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_autoptr(GPtrArray) row = g_ptr_array_new();
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(NcuValue));
    g_autoptr(GHashTable) quantities = g_hash_table_new(g_str_hash, g_str_equal);
    Layout layout = {.header = header, .units = units, .lookup = lookup, .quantities = quantities};
    for (char *line; (line = input_next_line(input));) {
        if (find_header(line, &layout.separator)) {
            if (!read_header(input, line, &layout, error))
                return NULL;
            continue;
        }
        if (layout.tables == 0)
            continue;
        const char *quote = strrchr(line, '"');
        const bool cut = input->unended && *line == '"' && quote && quote[1] &&
                         (quote == line || quote[-1] == layout.separator);
        if (cut) {
            input_error(input, error, "the file ends in the middle of a value");
            return NULL;
        }
        split_fields(line, layout.separator, row);
        const char *id = cell(row, layout.places[FIELD_ID]);
        if (!*id && units->len == 0)
            g_ptr_array_extend(units, row, NULL, NULL);
        else if (g_ascii_isdigit(*id) && *cell(row, layout.places[FIELD_KERNEL]))
            read_row(&layout, row, input->line, values);
    }
    return convert_values(input, values, error) ? g_steal_pointer(&values) : NULL;
}
