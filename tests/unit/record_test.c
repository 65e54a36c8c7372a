/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "common/descriptor.h"
#include "common/record_file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <hdf5.h>

static char *scratch;

static int open_scratch(void)
{
    return open(scratch, O_PATH);
}

static char *scratch_path(const char *name)
{
    return g_build_filename(scratch, name, NULL);
}

static void add_random_column(Record *record, GRand *random)
{
    Metric metric;
    do
        metric = g_rand_int_range(random, 0, METRIC_COUNT);
    while (metric_info(metric)->aggregation == AGGREGATE_DERIVED);
    g_autofree char *label = g_strnfill(g_rand_int_range(random, 0, 9), 'x');
    record_add_column(record, (Column){metric, g_rand_int_range(random, 0, ORIGIN_COUNT),
                                       g_rand_int_range(random, 0, SCOPE_COUNT),
                                       g_rand_int_range(random, -1, 500), label});
}

static void add_random_row(Record *record, GRand *random)
{
    record_add_row(record, record_duration(record) + g_rand_double_range(random, 0.01, 60));
    for (guint c = 0; c < record->columns->len; c++) {
        if (g_rand_int_range(random, 0, 9) > 0)
            record_put(record, c, g_rand_double_range(random, 0, 1e12));
    }
}

static void assert_file_holds(const char *name, const Record *expected)
{
    g_autofree char *path = scratch_path(name);
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) got = record_load(path, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(g_hash_table_size(got->facts), ==, g_hash_table_size(expected->facts));
    g_assert_cmpstr(record_fact(got, FACT_JOB_NAME), ==, record_fact(expected, FACT_JOB_NAME));
    g_assert_cmpmem(got->cpus->data, got->cpus->len * sizeof(Cpu), expected->cpus->data,
                    expected->cpus->len * sizeof(Cpu));
    g_assert_cmpmem(got->times->data, got->times->len * sizeof(double), expected->times->data,
                    expected->times->len * sizeof(double));
    g_assert_cmpuint(got->columns->len, ==, expected->columns->len);
    for (guint c = 0; c < got->columns->len; c++) {
        const Column *a = record_column(got, c), *b = record_column(expected, c);
        g_assert_true(a->metric == b->metric && a->origin == b->origin && a->scope == b->scope &&
                      a->index == b->index && g_str_equal(a->label, b->label));
    }
    const size_t bytes = got->columns->len * sizeof(float);
    for (guint row = 0; bytes > 0 && row < got->times->len; row++)
        g_assert_cmpmem(record_row(got, row), bytes, record_row(expected, row), bytes);
}

static void round_trip(uid_t owner)
{
    g_auto(Descriptor) folder = open_scratch();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int size = 0; size < 40; size++) {
        g_autoptr(Record) record = record_new();
        record_set_fact(record, FACT_JOB_NAME, "a \"name\"\nwith \xff in it");
        for (int i = 0; i < size; i++)
            record_add_cpu(record, (Cpu){i, i / 2, i / 4, i / 8, i / 16});
        for (int i = 0; i < size * size / 4; i++)
            (g_rand_boolean(random) ? add_random_row : add_random_column)(record, random);
        g_assert_true(record_save(record, folder, "r.h5", NULL));
        g_assert_cmpint(fchownat(folder, "r.h5", owner, -1, 0), ==, 0);
        assert_file_holds("r.h5", record);
    }
}

static void test_round_trip(void)
{
    round_trip(geteuid());
}

static void test_live_file_is_whole_after_each_update(void)
{
    g_auto(Descriptor) folder = open_scratch();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(Record) record = record_new();
    g_autoptr(LiveFile) file = live_file_new(folder, "live.h5");
    for (int update = 0; update < 120; update++) {
        if (update < 60 && g_rand_int_range(random, 0, 5) == 0)
            add_random_column(record, random);
        for (int rows = g_rand_int_range(random, 0, 30); rows > 0; rows--)
            add_random_row(record, random);
        g_assert_true(live_file_update(file, record, NULL));
        assert_file_holds("live.h5", record);
    }
}

static void assert_refused(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(record_load(path, &error));
    g_assert_nonnull(strstr(error->message, path));
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_refuses_bad_files(void)
{
    g_auto(Descriptor) folder = open_scratch();
    g_autofree char *path = scratch_path("r.h5");
    g_autoptr(Record) record = record_new();
    g_remove(path);
    assert_refused(path, "No such file");

    g_assert_true(record_save(record, folder, "r.h5", NULL));
    hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t version = H5Aopen(file, "nperf_record_version", H5P_DEFAULT);
    H5Awrite(version, H5T_NATIVE_INT, &(int){RECORD_VERSION + 1});
    H5Aclose(version);
    H5Fclose(file);
    assert_refused(path, "format version 2");

    g_assert_true(record_save(record, folder, "r.h5", NULL));
    g_assert_true(record_save(record, folder, "other.h5", NULL));
    file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    H5Ldelete(file, "facts", H5P_DEFAULT);
    H5Lcreate_external("other.h5", "facts", file, "facts", H5P_DEFAULT, H5P_DEFAULT);
    H5Fclose(file);
    assert_refused(path, "'facts' is damaged");

    g_assert_cmpint(truncate(path, 600), ==, 0);
    assert_refused(path, "cut short");
}

static void test_root_reads_as_the_author(void)
{
    const uid_t user = 64001;
    g_autofree char *path = scratch_path("r.h5");
    g_autofree char *link = scratch_path("link.h5");
    g_assert_cmpint(symlink("r.h5", link), ==, 0);
    if (geteuid() != 0 || lchown(link, user + 1, -1) != 0) {
        g_test_skip("this needs root");
        return;
    }
    g_chmod(scratch, 0711);
    round_trip(user);
    assert_refused(link, "Permission denied");
    g_assert_cmpint(truncate(path, 600), ==, 0);
    assert_refused(path, "cut short");
}

static void test_long_text_is_cut_between_characters(void)
{
    g_autoptr(Record) record = record_new();
    g_autoptr(GString) label = g_string_new(NULL);
    for (int i = 0; i < 400; i++)
        g_string_append(label, "\u20ac");
    record_add_column(record, (Column){.metric = METRIC_TIME_FUNCTION, .label = label->str});
    g_assert_cmpuint(strlen(record_column(record, 0)->label), ==, RECORD_MAX_LABEL / 3 * 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/record/round-trip", test_round_trip);
    g_test_add_func("/record/live", test_live_file_is_whole_after_each_update);
    g_test_add_func("/record/bad-files", test_refuses_bad_files);
    g_test_add_func("/record/as-author", test_root_reads_as_the_author);
    g_test_add_func("/record/long-text", test_long_text_is_cut_between_characters);
    scratch = g_dir_make_tmp("nperf-XXXXXX", NULL);
    const int status = g_test_run();
    g_spawn_sync(NULL, (char *[]){(char[]){"rm"}, (char[]){"-r"}, scratch, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
    return status;
}
