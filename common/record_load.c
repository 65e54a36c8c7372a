/* SPDX-License-Identifier: GPL-3.0-or-later */
/* HDF5 is not built to withstand a hostile file, so root never parses a user's. A child does, as
 * that user, and sends the record back in a plain form that is checked again. */
#include "common/author.h"
#include "common/error.h"
#include "common/record_file.h"
#include "common/record_image.h"
#include "common/record_read.h"

#include <string.h>

/* Facts, CPUs, columns, times and the bytes of the samples. */
#define REPLY_TYPE "(a{ss}a(iiiii)a(uuuis)aday)"

enum {
    REPLY_FACTS,
    REPLY_CPUS,
    REPLY_COLUMNS,
    REPLY_TIMES,
    REPLY_SAMPLES,
};

static GVariant *pack_array(const char *type, const void *elements, size_t count, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE(type), elements, count, size);
}

static void pack_fact(void *name, void *value, void *facts)
{
    g_variant_builder_add(facts, "{ss}", name, value);
}

static GVariant *pack(const Record *record)
{
    GVariantBuilder facts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{ss}"));
    GVariantBuilder columns = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(uuuis)"));
    g_hash_table_foreach(record->facts, pack_fact, &facts);
    for (size_t c = 0; c < record->columns->len; c++) {
        const Column *column = record_column(record, c);
        g_variant_builder_add(&columns, "(uuuis)", column->metric, column->origin, column->scope,
                              column->index, column->label);
    }
    const size_t rows = record->times->len;
    g_autofree float *samples = record_pack_rows(record, 0, rows);
    return g_variant_new("(a{ss}@a(iiiii)a(uuuis)@ad@ay)", &facts,
                         pack_array("(iiiii)", record->cpus->data, record->cpus->len, sizeof(Cpu)),
                         &columns, pack_array("d", record->times->data, rows, sizeof(double)),
                         pack_array("y", samples, rows * record->columns->len * sizeof(float), 1));
}

static void unpack_facts(GVariant *reply, Record *record)
{
    g_autoptr(GVariantIter) facts = NULL;
    g_variant_get_child(reply, REPLY_FACTS, "a{ss}", &facts);
    for (const char *name, *value; g_variant_iter_loop(facts, "{&s&s}", &name, &value);)
        record_set_fact(record, name, value);
}

static bool unpack_cpus(GVariant *reply, Record *record)
{
    g_autoptr(GVariant) array = g_variant_get_child_value(reply, REPLY_CPUS);
    size_t count;
    const Cpu *cpus = g_variant_get_fixed_array(array, &count, sizeof *cpus);
    for (size_t i = 0; i < count; i++) {
        if (i == RECORD_MAX_CPUS || !is_valid_cpu(cpus[i]))
            return false;
        record_add_cpu(record, cpus[i]);
    }
    return true;
}

static bool unpack_columns(GVariant *reply, Record *record)
{
    g_autoptr(GVariant) array = g_variant_get_child_value(reply, REPLY_COLUMNS);
    for (size_t c = 0; c < g_variant_n_children(array); c++) {
        guint32 metric, origin, scope;
        int index;
        g_autofree char *label = NULL;
        g_variant_get_child(array, c, "(uuuis)", &metric, &origin, &scope, &index, &label);
        if (metric >= METRIC_COUNT || origin >= ORIGIN_COUNT || scope >= SCOPE_COUNT ||
            metric_info(metric)->aggregation == AGGREGATE_DERIVED ||
            record_add_column(record, (Column){metric, origin, scope, index, label}) < 0)
            return false;
    }
    return true;
}

static bool unpack_rows(GVariant *reply, Record *record)
{
    g_autoptr(GVariant) times = g_variant_get_child_value(reply, REPLY_TIMES);
    g_autoptr(GVariant) samples = g_variant_get_child_value(reply, REPLY_SAMPLES);
    size_t rows;
    const double *ends = g_variant_get_fixed_array(times, &rows, sizeof *ends);
    const size_t row_bytes = record->columns->len * sizeof(float);
    if (g_variant_get_size(samples) != rows * row_bytes)
        return false;
    const char *bytes = g_variant_get_data(samples);
    for (size_t row = 0; row < rows; row++) {
        if (!is_valid_row(record_duration(record), ends[row]))
            return false;
        record_add_row(record, ends[row]);
        if (row_bytes > 0)
            memcpy(record_row(record, row), bytes + row * row_bytes, row_bytes);
    }
    return true;
}

static bool unpack(GBytes *bytes, Record *record, GError **error)
{
    g_autoptr(GVariant) reply =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(REPLY_TYPE), bytes, FALSE));
    unpack_facts(reply, record);
    return (unpack_cpus(reply, record) && unpack_columns(reply, record) &&
            unpack_rows(reply, record)) ||
           fail(error, "it is damaged");
}

static GBytes *read_packed(const char *path, GError **error)
{
    g_autoptr(Record) record = record_new();
    if (!record_read(path, record, error))
        return NULL;
    g_autoptr(GVariant) packed = g_variant_ref_sink(pack(record));
    return g_variant_get_data_as_bytes(packed);
}

static bool load(const char *path, Record *record, GError **error)
{
    uid_t author;
    if (!author_find(path, &author, error))
        return false;
    if (!author)
        return record_read(path, record, error);
    g_autoptr(GBytes) packed = author_read(author, path, read_packed, error);
    return packed && unpack(packed, record, error);
}

Record *record_load(const char *path, GError **error)
{
    g_autoptr(Record) record = record_new();
    if (!load(path, record, error)) {
        g_prefix_error(error, "cannot read the record %s: ", path);
        return NULL;
    }
    return g_steal_pointer(&record);
}
