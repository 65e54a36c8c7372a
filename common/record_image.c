/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/record_image.h"

#include "common/error.h"
#include "common/record_file.h"
#include "common/record_layout.h"

#include <jansson.h>
#include <string.h>

enum {
    CHUNK_BYTES = 4 << 20,
    IMAGE_INCREMENT = 16 << 10,
    COMPRESS_FROM_BYTES = 256, /* below this the filters' description outweighs their gain */
    DEFLATE_LEVEL = 3,         /* a step waits for this; higher levels gain little on noise */
};

typedef struct {
    const char *name;
    hid_t type;
    int rank; /* 0 for a scalar */
    hsize_t shape[2];
    const void *data;
    const char *description;
} Dataset;

static bool write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    g_auto(Handle) space = H5Screate(H5S_SCALAR);
    g_auto(Handle) attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Awrite(attribute, type, value) >= 0;
}

static bool write_text_attribute(hid_t object, const char *name, const char *text)
{
    g_auto(Handle) type = layout_string_type(strlen(text) + 1);
    return write_attribute(object, name, type, text);
}

static void compress_if_large(hid_t creation, const Dataset *dataset)
{
    const size_t row_bytes =
        H5Tget_size(dataset->type) * (dataset->rank == 2 ? dataset->shape[1] : 1);
    if (row_bytes * dataset->shape[0] < COMPRESS_FROM_BYTES)
        return;
    const hsize_t chunk[2] = {MIN(dataset->shape[0], CHUNK_BYTES / row_bytes), dataset->shape[1]};
    H5Pset_chunk(creation, dataset->rank, chunk);
    if (H5Tget_class(dataset->type) == H5T_FLOAT)
        H5Pset_shuffle(creation);
    H5Pset_deflate(creation, DEFLATE_LEVEL);
}

/* With an offset to fill in, the dataset is stored as it is. */
static bool write_dataset(hid_t file, const Dataset *dataset, off_t *offset)
{
    g_auto(Handle) creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    if (!offset)
        compress_if_large(creation, dataset);
    g_auto(Handle) space = H5Screate_simple(dataset->rank, dataset->shape, NULL);
    g_auto(Handle) set =
        H5Dcreate2(file, dataset->name, dataset->type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    if (H5Dwrite(set, dataset->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, dataset->data) < 0)
        return false;
    if (offset)
        *offset = (off_t)H5Dget_offset(set);
    return write_text_attribute(set, "description", dataset->description);
}

static void add_fact(void *name, void *value, void *object)
{
    json_object_set_new(object, name, json_string(value));
}

static bool write_facts(hid_t file, const Record *record)
{
    json_auto_t *facts = json_object();
    g_hash_table_foreach(record->facts, add_fact, facts);
    g_autofree char *text = json_dumps(facts, JSON_SORT_KEYS | JSON_INDENT(1));
    g_auto(Handle) type = layout_string_type(strlen(text) + 1);
    const Dataset dataset = {LAYOUT_FACTS, type, 0, {0}, text, "The job, step and node, as JSON"};
    return write_dataset(file, &dataset, NULL);
}

static bool write_cpus(hid_t file, const Record *record)
{
    g_auto(Handle) type = layout_cpu_type();
    const Dataset dataset = {
        LAYOUT_CPUS, type, 1, {record->cpus->len}, record->cpus->data, "The node's topology",
    };
    return write_dataset(file, &dataset, NULL);
}

static void store_column(const Column *column, StoredColumn *stored, size_t label_size)
{
    g_strlcpy(stored->metric, metric_info(column->metric)->name, sizeof stored->metric);
    g_strlcpy(stored->unit, metric_info(column->metric)->unit, sizeof stored->unit);
    g_strlcpy(stored->source, origin_name(column->origin), sizeof stored->source);
    g_strlcpy(stored->scope, scope_name(column->scope), sizeof stored->scope);
    stored->index = column->index;
    g_strlcpy(stored->label, column->label, label_size);
}

static bool write_columns(hid_t file, const Record *record)
{
    const size_t count = record->columns->len;
    size_t longest = 0;
    for (size_t c = 0; c < count; c++)
        longest = MAX(longest, strlen(record_column(record, c)->label));
    const size_t label_size = (longest / sizeof(int) + 1) * sizeof(int);
    const size_t size = sizeof(StoredColumn) + label_size;
    g_autofree char *stored = g_malloc0_n(count, size);
    for (size_t c = 0; c < count; c++)
        store_column(record_column(record, c), (StoredColumn *)(stored + c * size), label_size);

    g_auto(Handle) type = layout_column_type(label_size);
    const Dataset dataset = {
        LAYOUT_COLUMNS, type, 1, {count}, stored, "What each column of samples holds, and its unit",
    };
    return write_dataset(file, &dataset, NULL);
}

static bool write_times(hid_t file, const Record *record, size_t rows, off_t *offset)
{
    g_autofree double *times = g_new(double, rows);
    for (size_t row = 0; row < rows; row++)
        times[row] = row < record->times->len ? record_row_start(record, row + 1) : NAN;
    const Dataset dataset = {
        LAYOUT_TIME, H5T_NATIVE_DOUBLE,
        1,           {rows},
        times,       "End of each row, in seconds after step.start; NaN: row not in use",
    };
    return write_dataset(file, &dataset, offset);
}

float *record_pack_rows(const Record *record, size_t first, size_t count)
{
    const size_t width = record->columns->len;
    float *packed = g_malloc_n(count, width * sizeof(float));
    for (size_t row = 0; row < count; row++) {
        for (size_t c = 0; c < width; c++) {
            const bool exists = first + row < record->times->len;
            packed[row * width + c] = exists ? record_row(record, first + row)[c] : NAN;
        }
    }
    return packed;
}

static bool write_samples(hid_t file, const Record *record, size_t rows, off_t *offset)
{
    g_autofree float *samples = record_pack_rows(record, 0, rows);
    const Dataset dataset = {
        LAYOUT_SAMPLES,
        H5T_NATIVE_FLOAT,
        2,
        {rows, record->columns->len},
        samples,
        "Rates and levels, a row per interval; NaN: not measured",
    };
    return write_dataset(file, &dataset, offset);
}

static void *resize_image(void *image, size_t size, H5FD_file_image_op_t operation G_GNUC_UNUSED,
                          void *finished G_GNUC_UNUSED)
{
    return g_realloc(image, size);
}

static herr_t keep_image(void *image, H5FD_file_image_op_t operation G_GNUC_UNUSED, void *finished)
{
    *(void **)finished = image;
    return 0;
}

static void *share_pointer(void *finished)
{
    return finished;
}

static herr_t forget_pointer(void *finished G_GNUC_UNUSED)
{
    return 0;
}

/* Closing the file leaves its bytes in *finished. H5Fget_file_image() would be simpler, but in
 * HDF5 1.10.8 its copy has a wrong checksum in the superblock. */
static hid_t create_in_memory(void **finished)
{
    H5FD_file_image_callbacks_t callbacks = {
        .image_realloc = resize_image,
        .image_free = keep_image,
        .udata_copy = share_pointer,
        .udata_free = forget_pointer,
        .udata = finished,
    };
    g_auto(Handle) access = layout_file_access();
    H5Pset_fapl_core(access, IMAGE_INCREMENT, false);
    H5Pset_file_image_callbacks(access, &callbacks);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    /* An aligned time lies within one page, so it is written whole or not at all. */
    H5Pset_alignment(access, 1, sizeof(double));
    H5Pset_meta_block_size(access, 0);
    H5Pset_small_data_block_size(access, 0);
    g_auto(Handle) creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_obj_track_times(creation, false);
    /* HDF5 tries to open the name even so; this one cannot exist. */
    return H5Fcreate("/dev/null/record", H5F_ACC_TRUNC, creation, access);
}

GBytes *record_image_new(const Record *record, Room *room, GError **error)
{
    const size_t rows = room ? room->rows : record->times->len;
    if (rows * MAX(record->columns->len, 1) > RECORD_MAX_VALUES) {
        error_set(error, "cannot write a record of more than %d values", RECORD_MAX_VALUES);
        return NULL;
    }
    layout_init();
    const int version = RECORD_VERSION;
    g_autofree void *image = NULL;
    const hid_t file = create_in_memory(&image);
    const bool written = write_attribute(file, LAYOUT_VERSION, H5T_NATIVE_INT, &version) &&
                         write_facts(file, record) && write_cpus(file, record) &&
                         write_columns(file, record) &&
                         write_times(file, record, rows, room ? &room->time_offset : NULL) &&
                         write_samples(file, record, rows, room ? &room->samples_offset : NULL) &&
                         H5Fflush(file, H5F_SCOPE_LOCAL) >= 0;
    const ssize_t size = H5Fget_file_image(file, NULL, 0);
    if (H5Fclose(file) < 0 || !written || size < 0) {
        error_set(error, "cannot put a record together: HDF5 failed, perhaps for lack of memory");
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&image), (size_t)size);
}
