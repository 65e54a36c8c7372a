/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/record.h"

#include <string.h>

static const char *const scopes[SCOPE_COUNT] = {"step", "node", "socket", "numa",     "gpu",
                                                "task", "cpu",  "thread", "function", "region"};

const char *scope_name(Scope scope)
{
    return scopes[scope];
}

bool scope_from_name(const char *name, Scope *scope)
{
    for (Scope s = 0; s < SCOPE_COUNT; s++) {
        if (strcmp(name, scopes[s]) == 0) {
            *scope = s;
            return true;
        }
    }
    return false;
}

Record *record_new(void)
{
    Record *record = g_new0(Record, 1);
    record->facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    record->cpus = g_array_new(FALSE, FALSE, sizeof(Cpu));
    record->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    record->times = g_array_new(FALSE, FALSE, sizeof(double));
    record->labels = g_string_chunk_new(1024);
    return record;
}

void record_free(Record *record)
{
    if (!record)
        return;
    g_hash_table_unref(record->facts);
    g_array_unref(record->cpus);
    g_array_unref(record->columns);
    g_array_unref(record->times);
    g_string_chunk_free(record->labels);
    g_free(record->samples);
    g_free(record);
}

/* A valid UTF-8 copy of at most limit bytes. */
static char *clean_text(const char *text, size_t limit)
{
    char *clean = g_utf8_make_valid(text, (gssize)strnlen(text, limit + 4));
    if (strlen(clean) > limit)
        *g_utf8_find_prev_char(clean, clean + limit + 1) = '\0';
    return clean;
}

void record_set_fact(Record *record, const char *name, const char *value)
{
    g_autofree char *clean = clean_text(value, RECORD_MAX_FACT);
    if (g_strcmp0(record_fact(record, name), clean) == 0)
        return;
    g_hash_table_insert(record->facts, clean_text(name, RECORD_MAX_LABEL), g_steal_pointer(&clean));
    record->layout_version++;
}

void record_set_number(Record *record, const char *name, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    record_set_fact(record, name, g_ascii_formatd(text, sizeof text, "%.16g", value));
}

const char *record_fact(const Record *record, const char *name)
{
    return g_hash_table_lookup(record->facts, name);
}

double record_number(const Record *record, const char *name)
{
    const char *text = record_fact(record, name);
    if (!text)
        return NAN;
    char *end;
    const double value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && isfinite(value) ? value : NAN;
}

void record_set_missing(Record *record, Metric metric, const char *reason)
{
    g_autofree char *name = g_strconcat(FACT_MISSING, metric_info(metric)->name, NULL);
    record_set_fact(record, name, reason);
}

const char *record_missing(const Record *record, Metric metric)
{
    g_autofree char *name = g_strconcat(FACT_MISSING, metric_info(metric)->name, NULL);
    return record_fact(record, name);
}

void record_add_cpu(Record *record, Cpu cpu)
{
    g_array_append_val(record->cpus, cpu);
    record->layout_version++;
}

static void fill_missing(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
}

static void widen_rows(Record *record, size_t stride)
{
    float *wider = g_malloc_n(record->row_capacity, stride * sizeof(float));
    for (size_t row = 0; row < record->times->len; row++) {
        if (record->stride > 0)
            memcpy(wider + row * stride, record_row(record, row), record->stride * sizeof(float));
        fill_missing(wider + row * stride + record->stride, stride - record->stride);
    }
    g_free(record->samples);
    record->samples = wider;
    record->stride = stride;
}

int record_add_column(Record *record, Column column)
{
    if (record->columns->len == RECORD_MAX_COLUMNS)
        return -1;
    if (column.label && *column.label) {
        g_autofree char *clean = clean_text(column.label, RECORD_MAX_LABEL);
        column.label = g_string_chunk_insert_const(record->labels, clean);
    } else {
        column.label = "";
    }
    if (record->columns->len == record->stride)
        widen_rows(record, record->stride + record->stride / 4 + 8);
    g_array_append_val(record->columns, column);
    record->layout_version++;
    return (int)record->columns->len - 1;
}

void record_add_row(Record *record, double end)
{
    g_assert(end > record_duration(record));
    const size_t row = record->times->len;
    if (row == record->row_capacity) {
        record->row_capacity += record->row_capacity / 2 + 1;
        record->samples =
            g_realloc_n(record->samples, record->row_capacity, record->stride * sizeof(float));
    }
    g_array_append_val(record->times, end);
    if (record->stride > 0)
        fill_missing(record_row(record, row), record->stride);
}

void record_put(Record *record, int column, double value)
{
    if (column < 0)
        return;
    const float stored = (float)value;
    record_row(record, record->times->len - 1)[column] = isfinite(stored) ? stored : NAN;
}
