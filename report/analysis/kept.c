/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/analysis/kept.h"

#include "common/author.h"
#include "common/descriptor.h"
#include "common/error.h"
#include "report/analysis/kept_json.h"
#include "report/import/input.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

GHashTable *kept_machines_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)machine_free);
}

static Kept *kept_new(void)
{
    Kept *kept = g_new(Kept, 1);
    kept->runs = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    kept->records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return kept;
}

void kept_free(Kept *kept)
{
    if (!kept)
        return;
    g_ptr_array_unref(kept->runs);
    g_hash_table_unref(kept->records);
    g_free(kept);
}

static bool parse(Kept *kept, GBytes *text, GHashTable *machines, GError **error)
{
    json_auto_t *json = json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL);
    const json_t *runs = json_object_get(json, "runs"), *names = json_object_get(json, "records");
    const json_int_t version = json_integer_value(json_object_get(json, "version"));
    if (version > KEPT_VERSION)
        return fail(error, "it has format version %lld; this nperf reads up to %d", version,
                    KEPT_VERSION);
    bool sound = version > 0 && json_array_size(runs) > 0;
    for (size_t i = 0; sound && i < json_array_size(runs); i++) {
        g_ptr_array_add(kept->runs, summary_from_json(json_array_get(runs, i), machines));
        sound = kept->runs->pdata[i] != NULL;
    }
    for (size_t i = 0; sound && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name)
            g_hash_table_add(kept->records, g_strdup(name));
    }
    return sound || fail(error, "it is damaged");
}

static GBytes *read_text(const char *path, GError **error)
{
    g_autoptr(Input) input = input_load(path, error);
    return input ? g_bytes_new_take(g_steal_pointer(&input->text), input->size) : NULL;
}

static Kept *load_file(const char *path, GHashTable *machines, GError **error)
{
    g_autoptr(Kept) kept = kept_new();
    uid_t author;
    g_autoptr(GBytes) text = NULL;
    if (author_find(path, &author, error))
        text = author ? author_read(author, path, read_text, error) : read_text(path, error);
    if (text && parse(kept, text, machines, error))
        return g_steal_pointer(&kept);
    g_prefix_error(error, "cannot read the summary %s: ", path);
    return NULL;
}

Kept *kept_load(const char *folder, GHashTable *machines, GError **error)
{
    g_autofree char *path = g_build_filename(folder, KEPT_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? load_file(path, machines, error)
                                                     : kept_new();
}

static char *kept_text(const Kept *kept)
{
    json_t *runs = json_array(), *names = json_array();
    json_auto_t *json =
        json_pack("{si so so}", "version", KEPT_VERSION, "runs", runs, "records", names);
    for (guint i = 0; i < kept->runs->len; i++)
        json_array_append_new(runs, summary_to_json(kept->runs->pdata[i]));
    g_autofree char **records = (char **)g_hash_table_get_keys_as_array(kept->records, NULL);
    for (char **name = records; *name; name++)
        json_array_append_new(names, json_string(*name));
    return json_dumps(json, JSON_COMPACT);
}

static bool write_packed(int fd, const char *text)
{
    gzFile file = gzdopen(dup(fd), "wb");
    const bool written = file && gzputs(file, text) > 0;
    return gzclose(file) == Z_OK && written && fsync(fd) == 0;
}

static bool reads_back(const char *path, GError **error)
{
    g_autoptr(GHashTable) machines = kept_machines_new();
    g_autoptr(Kept) kept = load_file(path, machines, error);
    return kept != NULL;
}

static bool write_draft(const Kept *kept, int folder, char *template, GError **error)
{
    g_autofree char *text = kept_text(kept);
    g_auto(Descriptor) fd = g_mkstemp_full(template, O_WRONLY | O_CLOEXEC, 0600);
    struct stat status;
    if (fd < 0 || fstat(folder, &status) < 0 || fchmod(fd, (status.st_mode & 0044) | 0600) < 0 ||
        !write_packed(fd, text))
        return fail_errno(error, "cannot write %s", KEPT_FILE);
    return reads_back(template, error);
}

bool kept_save(const Kept *kept, const char *folder, GError **error)
{
    g_autofree char *draft = g_build_filename(folder, "." KEPT_FILE ".XXXXXX", NULL);
    g_auto(Descriptor) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", folder);
    const bool saved = write_draft(kept, fd, draft, error) &&
                       ((renameat(AT_FDCWD, draft, fd, KEPT_FILE) == 0 && fsync(fd) == 0) ||
                        fail_errno(error, "cannot write %s", KEPT_FILE));
    if (!saved)
        unlink(draft);
    return saved;
}

bool kept_narrow(Summary *summary, const char *step)
{
    guint s = 0;
    while (s < summary->steps->len && strcmp(((Part *)summary->steps->pdata[s])->name, step) != 0)
        s++;
    if (s == summary->steps->len)
        return false;
    part_free(summary->whole);
    Part *part = summary->whole = g_ptr_array_steal_index(summary->steps, s);
    summary_name_step(summary, step);
    summary->start += part->start;
    summary->span = part->elapsed;
    summary->core_hours = part->cores * part->elapsed / 3600;
    summary->measured_nodes = part->nodes;
    summary->memory_limit = summary->time_limit = NAN;
    part->start = 0;
    g_ptr_array_set_size(summary->steps, 0);
    g_ptr_array_set_size(summary->regions, 0);
    g_ptr_array_set_size(summary->phases, 0);
    g_array_set_size(summary->functions, 0);
    g_array_set_size(summary->gpus, 0);
    return true;
}
