/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the importers' tests share: files in a scratch folder, their jobs, and mutations. */
#pragma once

#include "report/import/import.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>

#define assert_near(actual, expected)                                                              \
    g_assert_cmpfloat_with_epsilon(actual, expected, 1e-5 * fabs((double)(expected)) + 1e-12)

static char *scratch_folder;

static inline int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                               int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

/* g_test_run(), in a scratch folder that it removes afterwards. */
static inline int run_with_scratch_folder(void)
{
    scratch_folder = g_dir_make_tmp("nperf-import-XXXXXX", NULL);
    g_assert_nonnull(scratch_folder);
    const int status = g_test_run();
    g_assert_cmpint(nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
    return status;
}

/* Writes the file and returns its path, which lasts until exit. */
static inline const char *scratch_file(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(scratch_folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_unlink(path);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return g_intern_string(path);
}

/* Checks what the analysis relies on in every imported record. */
static inline bool keep_job(GPtrArray *records, void *jobs, GError **error G_GNUC_UNUSED)
{
    g_assert_cmpuint(records->len, >, 0);
    for (unsigned i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        g_assert_true(
            g_regex_match_simple("^[A-Za-z0-9-]+$", record_fact(record, FACT_JOB_ID), 0, 0));
        g_assert_nonnull(record_fact(record, FACT_NODE_NAME));
        g_assert_true(record_duration(record) > 0 && isfinite(record_duration(record)));
        for (unsigned row = 0; row < record->times->len; row++) {
            for (unsigned column = 0; column < record->columns->len; column++)
                g_assert_false(record_row(record, row)[column] < 0);
        }
    }
    g_ptr_array_add(jobs, g_ptr_array_ref(records));
    return true;
}

/* The jobs, each a list of records, or NULL. */
static inline GPtrArray *try_import(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    return import_paths(paths, keep_job, jobs, error) ? g_steal_pointer(&jobs) : NULL;
}

/* The records of the only job in a file. */
static inline GPtrArray *import_job(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) jobs = try_import((const char *[]){path, NULL}, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(jobs->len, ==, 1);
    return g_ptr_array_ref(jobs->pdata[0]);
}

static inline void assert_refused(const char *path, const char *pattern)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(try_import((const char *[]){path, NULL}, &error));
    if (!g_pattern_match_simple(pattern, error->message))
        g_error("\"%s\" is not like \"%s\"", error->message, pattern);
}

/* NAN if there is no such column. */
static inline double value_at(const Record *record, size_t row, Metric metric, Scope scope,
                              int index, const char *label)
{
    for (unsigned i = 0; i < record->columns->len; i++) {
        const Column *column = record_column(record, i);
        if (column->metric == metric && column->scope == scope && column->index == index &&
            strcmp(column->label, label) == 0)
            return record_row(record, row)[i];
    }
    return NAN;
}

static inline double step_value(const Record *record, Metric metric)
{
    return value_at(record, 0, metric, SCOPE_STEP, 0, "");
}

static inline double region_value(const Record *record, const char *region, Metric metric)
{
    return value_at(record, 0, metric, SCOPE_REGION, -1, region);
}

/* A copy with each occurrence of a text replaced; there must be one. It lasts until exit. */
static inline const char *replaced(const char *text, const char *old, const char *new)
{
    g_autoptr(GString) copy = g_string_new(text);
    g_assert_cmpuint(g_string_replace(copy, old, new, 0), >, 0);
    return g_intern_string(copy->str);
}

static inline void mutate(GString *text, GRand *random)
{
    static const char *const words[] = {",", "|",   "=",   "\n",    "\"",     "\\",   "-",    "0",
                                        ":", "nan", "inf", "1e308", "1e-320", "null", "99999"};
    const int at = g_rand_int_range(random, 0, (int)text->len + 1);
    const int wanted = g_rand_int_range(random, 1, g_rand_boolean(random) ? 4 : 200);
    const int length = MIN(wanted, (int)text->len - at);
    g_autofree char *piece = g_strndup(text->str + at, (size_t)length);
    const int kind = g_rand_int_range(random, 0, 3);
    if (kind == 0)
        g_string_erase(text, at, length);
    else if (kind == 1)
        g_string_insert(text, g_rand_int_range(random, 0, (int)text->len + 1), piece);
    else
        g_string_insert(text, at, words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
}

/* Damages one file again and again. Importing the path must give sound records or a message that
 * names a file, and both must happen. */
static inline void survive_mutations(const char *name, const char *sample, const char *path)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(sample));
    unsigned read = 0, refused = 0;
    for (int round = 0; round < 400; round++) {
        g_autoptr(GString) text = g_string_new(sample);
        for (int n = g_rand_int_range(random, 1, 4); n > 0; n--)
            mutate(text, random);
        const char *file = scratch_file(name, text->str);
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) jobs = try_import((const char *[]){path ? path : file, NULL}, &error);
        g_assert_true(jobs || strstr(error->message, scratch_folder));
        ++*(jobs ? &read : &refused);
    }
    g_assert_cmpuint(read, >, 0);
    g_assert_cmpuint(refused, >, 0);
}
