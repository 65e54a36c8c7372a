/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Records are written by users, so nothing in a file is taken on trust. */
#include "common/record_read.h"

#include "common/error.h"
#include "common/record_file.h"
#include "common/record_layout.h"

#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FACTS_BYTES = 16 << 20
};

static const double MAX_SECONDS = 10 * 366 * 86400.0;

/* Opens a dataset of the given rank, unless its data lies in some other file. */
static hid_t open_dataset(hid_t file, const char *name, int rank, hsize_t *shape)
{
    H5L_info_t link;
    if (H5Lget_info(file, name, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_HARD)
        return H5I_INVALID_HID;
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    g_auto(Handle) creation = H5Dget_create_plist(dataset);
    if (H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0) {
        g_auto(Handle) space = H5Dget_space(dataset);
        if (H5Sget_simple_extent_ndims(space) == rank &&
            H5Sget_simple_extent_dims(space, shape, NULL) == rank)
            return dataset;
    }
    H5Idec_ref(dataset);
    return H5I_INVALID_HID;
}

static bool read_all(hid_t dataset, hid_t type, void *data)
{
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) >= 0;
}

static bool check_version(hid_t file, GError **error)
{
    int version = 0;
    g_auto(Handle) attribute = H5Aopen(file, LAYOUT_VERSION, H5P_DEFAULT);
    g_auto(Handle) space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) != 1 ||
        H5Aread(attribute, H5T_NATIVE_INT, &version) < 0 || version < 1)
        return fail(error, "it is an HDF5 file, but no record of nperf's");
    if (version > RECORD_VERSION)
        return fail(error, "it has format version %d; this nperf reads up to %d", version,
                    RECORD_VERSION);
    return true;
}

static json_t *read_json(hid_t file, const char *name)
{
    g_auto(Handle) dataset = open_dataset(file, name, 0, NULL);
    g_auto(Handle) type = H5Dget_type(dataset);
    const size_t size = H5Tget_size(type);
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) || size > MAX_FACTS_BYTES)
        return NULL;
    g_autofree char *text = g_malloc0(size + 1);
    return read_all(dataset, type, text) ? json_loads(text, 0, NULL) : NULL;
}

static bool read_facts(hid_t file, Record *record)
{
    json_auto_t *facts = read_json(file, LAYOUT_FACTS);
    const char *name;
    const json_t *value;
    json_object_foreach(facts, name, value)
    {
        if (!json_is_string(value))
            return false;
        record_set_fact(record, name, json_string_value(value));
    }
    return json_is_object(facts);
}

static bool is_cpu_number(int number)
{
    return number >= 0 && number < RECORD_MAX_CPUS;
}

bool is_valid_cpu(Cpu cpu)
{
    return is_cpu_number(cpu.cpu) && is_cpu_number(cpu.core) && is_cpu_number(cpu.l3) &&
           is_cpu_number(cpu.numa) && is_cpu_number(cpu.socket);
}

bool is_valid_row(double start, double end)
{
    return end > start && end <= MAX_SECONDS;
}

static bool read_cpus(hid_t file, Record *record)
{
    hsize_t count = 0;
    g_auto(Handle) dataset = open_dataset(file, LAYOUT_CPUS, 1, &count);
    if (count > RECORD_MAX_CPUS)
        return false;
    g_auto(Handle) type = layout_cpu_type();
    g_autofree Cpu *cpus = g_new0(Cpu, count);
    if (!read_all(dataset, type, cpus))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!is_valid_cpu(cpus[i]))
            return false;
        record_add_cpu(record, cpus[i]);
    }
    return true;
}

/* False for a column that this release does not know. */
static bool parse_column(StoredColumn *stored, size_t label_size, Column *column)
{
    stored->metric[sizeof stored->metric - 1] = '\0';
    stored->source[sizeof stored->source - 1] = '\0';
    stored->scope[sizeof stored->scope - 1] = '\0';
    stored->label[label_size - 1] = '\0';
    column->index = stored->index;
    column->label = stored->label;
    const bool as_before = strcmp(stored->metric, metric_info(column->metric)->name) == 0;
    return (as_before || metric_from_name(stored->metric, &column->metric)) &&
           metric_info(column->metric)->aggregation != AGGREGATE_DERIVED &&
           origin_from_name(stored->source, &column->origin) &&
           scope_from_name(stored->scope, &column->scope);
}

/* Appends to known, for each of the file's columns, whether the record has taken it. */
static bool read_columns(hid_t file, Record *record, GByteArray *known)
{
    hsize_t count = 0;
    g_auto(Handle) dataset = open_dataset(file, LAYOUT_COLUMNS, 1, &count);
    g_auto(Handle) file_type = H5Dget_type(dataset);
    const size_t size = H5Tget_size(file_type);
    const size_t label_size = size - sizeof(StoredColumn);
    if (count > RECORD_MAX_COLUMNS || size <= sizeof(StoredColumn) ||
        label_size > RECORD_MAX_LABEL + 1 || label_size % sizeof(int) != 0)
        return false;
    g_auto(Handle) type = layout_column_type(label_size);
    g_autofree char *stored = g_malloc0_n(count, size);
    if (!read_all(dataset, type, stored))
        return false;
    Column column = {0};
    for (size_t c = 0; c < count; c++) {
        const guint8 taken = parse_column((StoredColumn *)(stored + c * size), label_size, &column);
        if (taken)
            record_add_column(record, column);
        g_byte_array_append(known, &taken, 1);
    }
    return true;
}

/* Keeps the rows in use, and gives the number that the file has room for. */
static bool read_times(hid_t file, Record *record, hsize_t *room)
{
    g_auto(Handle) dataset = open_dataset(file, LAYOUT_TIME, 1, room);
    if (*room > RECORD_MAX_VALUES / sizeof(double))
        return false;
    g_array_set_size(record->times, *room);
    if (!read_all(dataset, H5T_NATIVE_DOUBLE, record->times->data))
        return false;
    size_t rows = 0;
    for (; rows < *room && !isnan(record_row_start(record, rows + 1)); rows++) {
        if (!is_valid_row(record_row_start(record, rows), record_row_start(record, rows + 1)))
            return false;
    }
    g_array_set_size(record->times, rows);
    return true;
}

static void drop_unknown_columns(Record *record, const GByteArray *known)
{
    for (size_t r = 0; r < record->times->len; r++) {
        float *row = record_row(record, r);
        size_t kept = 0;
        for (size_t c = 0; c < known->len; c++) {
            if (known->data[c])
                row[kept++] = row[c];
        }
        while (kept < known->len)
            row[kept++] = NAN;
    }
}

static bool read_samples(hid_t file, Record *record, hsize_t room, const GByteArray *known)
{
    hsize_t shape[2] = {0};
    g_auto(Handle) dataset = open_dataset(file, LAYOUT_SAMPLES, 2, shape);
    if (shape[0] != room || shape[1] != known->len || room * known->len > RECORD_MAX_VALUES)
        return false;
    record->stride = known->len;
    record->row_capacity = room;
    record->samples = g_realloc_n(record->samples, room, known->len * sizeof(float));
    if (!read_all(dataset, H5T_NATIVE_FLOAT, record->samples))
        return false;
    if (room > 0 && record->columns->len < known->len)
        drop_unknown_columns(record, known);
    return true;
}

static bool damaged(GError **error, const char *dataset)
{
    return fail(error, "its dataset '%s' is damaged or too large", dataset);
}

bool record_read(const char *path, Record *record, GError **error)
{
    layout_init();
    struct stat status;
    if (stat(path, &status) < 0 || access(path, R_OK) < 0)
        return fail(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "it is not a regular file");
    g_auto(Handle) file_access = layout_file_access();
    g_auto(Handle) file = H5Fopen(path, H5F_ACC_RDONLY, file_access);
    if (file < 0)
        return fail(error, "it is cut short, damaged or no HDF5 file");

    g_autoptr(GByteArray) known = g_byte_array_new();
    hsize_t room = 0;
    /* A running collector writes a row's time last, so reading times first gives whole rows. */
    return check_version(file, error) &&
           (read_facts(file, record) || damaged(error, LAYOUT_FACTS)) &&
           (read_cpus(file, record) || damaged(error, LAYOUT_CPUS)) &&
           (read_columns(file, record, known) || damaged(error, LAYOUT_COLUMNS)) &&
           (read_times(file, record, &room) || damaged(error, LAYOUT_TIME)) &&
           (read_samples(file, record, room, known) || damaged(error, LAYOUT_SAMPLES));
}
