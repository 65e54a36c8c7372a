/* SPDX-License-Identifier: GPL-3.0-or-later */
/* HDF5 is not built to withstand a hostile file, so root never parses a user's. A child does, as
 * that user, and sends the record back in a plain form that is checked again. */
#include "common/descriptor.h"
#include "common/error.h"
#include "common/record_file.h"
#include "common/record_image.h"
#include "common/record_read.h"
#include "common/sandbox.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* A failure or nothing; then facts, CPUs, columns, times and the bytes of the samples. */
#define REPLY_TYPE "(sa{ss}a(iiiii)a(uuuis)aday)"

enum {
    REPLY_FAILURE,
    REPLY_FACTS,
    REPLY_CPUS,
    REPLY_COLUMNS,
    REPLY_TIMES,
    REPLY_SAMPLES,
};

enum {
    MAX_REPLY_BYTES = 3 << 29,
    READ_BYTES = 64 << 10,
    SILENCE_SECONDS = 60,
    UNMAPPED_UID = 65534,
    STORE_LEVELS = 3, /* UID, JOB and the file */
};

static GVariant *pack_array(const char *type, const void *elements, size_t count, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE(type), elements, count, size);
}

static void pack_fact(void *name, void *value, void *facts)
{
    g_variant_builder_add(facts, "{ss}", name, value);
}

static GVariant *pack(const Record *record, const char *failure)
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
    return g_variant_new("(sa{ss}@a(iiiii)a(uuuis)@ad@ay)", failure, &facts,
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
    g_autofree char *failure = NULL;
    g_variant_get_child(reply, REPLY_FAILURE, "s", &failure);
    if (*failure)
        return fail(error, "%s", failure);
    unpack_facts(reply, record);
    return (unpack_cpus(reply, record) && unpack_columns(reply, record) &&
            unpack_rows(reply, record)) ||
           fail(error, "it is damaged");
}

/* Root enters the folder, since the author may be unable to reach an archive. A root that cannot
 * name the file's owner is only a container's, and has no privilege to lose. */
static bool read_as(uid_t author, const char *path, Record *record, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    if (chdir(folder) < 0 || (!sandbox_become(author) && author != UNMAPPED_UID))
        return fail_errno(error, "cannot take the place of user %u", author);
    return record_read(name, record, error);
}

G_NORETURN static void serve(uid_t author, const char *path, int reply)
{
    sandbox_isolate(reply);
    Record *record = record_new();
    GError *error = NULL;
    GVariant *packed = read_as(author, path, record, &error) ? pack(record, "")
                                                             : pack(record_new(), error->message);
    FILE *stream = fdopen(SANDBOX_REPLY_FD, "w");
    const bool sent =
        stream && fwrite(g_variant_get_data(packed), g_variant_get_size(packed), 1, stream) == 1;
    _exit(sent && fflush(stream) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* NULL if the child falls silent or does not stop. */
static GBytes *receive(int socket)
{
    const struct timeval silence = {.tv_sec = SILENCE_SECONDS};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof silence);
    g_autoptr(GByteArray) received = g_byte_array_new();
    guint8 part[READ_BYTES];
    ssize_t length;
    while ((length = TEMP_FAILURE_RETRY(read(socket, part, sizeof part))) > 0 &&
           received->len < MAX_REPLY_BYTES)
        g_byte_array_append(received, part, (guint)length);
    return length == 0 ? g_byte_array_free_to_bytes(g_steal_pointer(&received)) : NULL;
}

static bool read_in_child(uid_t author, const char *path, Record *record, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(error, "cannot start its reader");
    g_auto(Descriptor) ours = ends[0];
    const pid_t child = fork();
    if (child == 0)
        serve(author, path, ends[1]);
    descriptor_close(ends[1]);
    if (child < 0)
        return fail_errno(error, "cannot start its reader");
    g_autoptr(GBytes) reply = receive(ours);
    /* One that is exiting keeps its status. */
    int status = 0;
    kill(child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (!reply || status != 0)
        return fail(error, "its reader died or hung");
    return unpack(reply, record, error);
}

/* Who decides what a path leads to: the owner of a link in the part of it that users make in a
 * store; or else the file's, and if that is root, the folders'. */
static bool find_author(const char *path, uid_t *author, GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return fail(error, "%s", g_strerror(errno));
    *author = status.st_uid;
    g_autofree char *above = g_strdup(path);
    for (int level = 0; level < STORE_LEVELS; level++) {
        g_autofree char *entry = above;
        above = g_path_get_dirname(entry);
        if (lstat(entry, &status) < 0)
            return fail(error, "%s", g_strerror(errno));
        if (status.st_uid != 0 && (*author == 0 || S_ISLNK(status.st_mode)))
            *author = status.st_uid;
    }
    return true;
}

static bool load(const char *path, Record *record, GError **error)
{
    uid_t author = 0;
    if (geteuid() == 0 && !find_author(path, &author, error))
        return false;
    return author ? read_in_child(author, path, record, error) : record_read(path, record, error);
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
