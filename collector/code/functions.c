/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/functions.h"

#include "collector/code/series.h"

#include <stdlib.h>
#include <string.h>

/* A new column makes the collector rewrite its file, and a long job must have room left for its
 * late phases. So room grows with the step's age, and it takes a share of all the time to get in.
 */
#define ADMISSION_SHARE 0.02
#define FIRST_COLUMNS 8
#define COLUMNS_PER_DOUBLING 2

/* Of the row's sampled time. */
#define GRAIN (1.0 / 128)

enum {
    FEWEST_SAMPLES = 10
};

struct function {
    char *label;
    long samples;
    Series series;
};

struct functions {
    GHashTable *by_label;
    int columns;
    long samples;
    double seconds; /* of this row */
};

static void function_free(void *data)
{
    Function *function = data;
    g_free(function->label);
    g_free(function);
}

Functions *functions_new(void)
{
    Functions *functions = g_new0(Functions, 1);
    functions->by_label = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, function_free);
    return functions;
}

void functions_free(Functions *functions)
{
    g_hash_table_unref(functions->by_label);
    g_free(functions);
}

/* The library's demangler can take exponential time, and its parameter lists are not wanted. */
char *function_readable_name(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return g_strdup(symbol);
    const char *rest = symbol + 2;
    const bool nested = *rest == 'N';
    rest += strspn(rest, "NKL");
    g_autoptr(GString) name = g_string_new(g_str_has_prefix(rest, "St") ? "std" : "");
    rest += name->len > 0 ? 2 : 0;
    for (bool more = true; more && g_ascii_isdigit(*rest); more = nested) {
        char *part;
        const size_t length = strtoul(rest, &part, 10);
        if (length > strlen(part))
            return g_strdup(symbol);
        g_string_append_printf(name, "%s%.*s", name->len > 0 ? "::" : "", (int)length, part);
        rest = part + length;
        rest += nested && *rest == 'L';
    }
    if (name->len == 0)
        return g_strdup(symbol);
    return g_strconcat(name->str, *rest == 'I' ? "<...>" : "", NULL);
}

Function *functions_find(Functions *functions, const char *name, const char *file)
{
    g_autofree char *label = name ? g_strdup_printf("%s (%s)", name, file) : g_strdup(file);
    Function *function = g_hash_table_lookup(functions->by_label, label);
    if (function || g_hash_table_size(functions->by_label) == FUNCTIONS_MAX)
        return function;
    function = g_new(Function, 1);
    *function = (Function){.label = g_steal_pointer(&label), .series.column = -1};
    g_hash_table_insert(functions->by_label, function->label, function);
    return function;
}

void functions_count(Functions *functions, Function *function, double seconds)
{
    functions->samples++;
    functions->seconds += seconds;
    if (function) {
        function->series.seconds += seconds;
        function->samples++;
    }
}

static int compare_busiest_first(const void *left, const void *right)
{
    const Function *a = *(Function *const *)left, *b = *(Function *const *)right;
    return (a->samples < b->samples) - (a->samples > b->samples);
}

static void admit(Functions *functions, Record *record)
{
    const double fewest = fmax(FEWEST_SAMPLES, ADMISSION_SHARE * (double)functions->samples);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    GHashTableIter iterator;
    Function *function;
    g_hash_table_iter_init(&iterator, functions->by_label);
    while (g_hash_table_iter_next(&iterator, NULL, (void **)&function)) {
        if (function->series.column < 0 && (double)function->samples >= fewest)
            g_ptr_array_add(candidates, function);
    }
    g_ptr_array_sort(candidates, compare_busiest_first);
    const int room =
        (int)fmin(FIRST_COLUMNS + COLUMNS_PER_DOUBLING * log2(1 + record_duration(record)),
                  FUNCTIONS_MAX_COLUMNS);
    for (size_t i = 0; i < candidates->len && functions->columns < room; i++) {
        function = candidates->pdata[i];
        function->series.column =
            record_add_column(record, (Column){METRIC_TIME_FUNCTION, ORIGIN_SAMPLED, SCOPE_FUNCTION,
                                               functions->columns++, function->label});
    }
}

void functions_put(Functions *functions, Record *record, double row_seconds)
{
    admit(functions, record);
    const double grain = GRAIN * fmax(functions->seconds / row_seconds, 1);
    GHashTableIter iterator;
    Function *function;
    g_hash_table_iter_init(&iterator, functions->by_label);
    while (g_hash_table_iter_next(&iterator, NULL, (void **)&function)) {
        if (function->series.column >= 0)
            series_put(&function->series, record, row_seconds, grain);
        else
            function->series.seconds = 0;
    }
    functions->seconds = 0;
}
