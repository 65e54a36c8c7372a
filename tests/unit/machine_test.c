/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "machines/machine_file.h"

#include <glib/gstdio.h>
#include <math.h>

#define assert_near(actual, expected) g_assert_cmpfloat_with_epsilon((actual) / (expected), 1, 1e-9)

static const char SAMPLE[] = "tests/data/machine-v1.xml";

static char *write_file(const char *folder, const char *name, const char *text)
{
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    char *path = g_build_filename(folder, name, NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

static Machine *load_text(const char *text, GError **error)
{
    g_autofree char *path = write_file(g_get_user_data_dir(), "typed.xml", text);
    Machine *machine = machine_load(path, error);
    g_unlink(path);
    return machine;
}

static void assert_is_sample(const Machine *machine)
{
    g_assert_cmpstr(machine->name, ==, "sample");
    g_assert_cmpint(machine->sockets, ==, 2);
    g_assert_cmpint(machine->memory_channels, ==, 6);
    g_assert_cmpint(machine_domain_cores(machine), ==, 4);
    g_assert_true(machine->measured);
    g_assert_cmpfloat(machine->clock, ==, 2e9);
    g_assert_cmpstr(g_array_index(machine->ceilings, Ceiling, 0).source, ==, "one core & turbo");
    g_assert_true(machine->levels[LEVEL_L1].overlaps);
    g_assert_true(machine->levels[LEVEL_L2].full_duplex);
    g_assert_false(machine->levels[LEVEL_L3].described);
    g_assert_cmpfloat(machine->levels[LEVEL_MEMORY].store_penalty, ==, 2.5);
    assert_near(machine_bandwidth(machine, LEVEL_MEMORY, STREAM_COPY, 1), 9e9);
    assert_near(machine_bandwidth(machine, LEVEL_MEMORY, STREAM_LOAD, 1), 10e9);
}

static void test_version_1_and_round_trip(void)
{
    g_autoptr(Machine) machine = machine_load(SAMPLE, NULL);
    assert_is_sample(machine);
    g_autoptr(GString) xml = machine_to_xml(machine);
    g_autoptr(Machine) again = load_text(xml->str, NULL);
    assert_is_sample(again);
}

static void test_interpolation(void)
{
    g_autoptr(Machine) machine = machine_load(SAMPLE, NULL);
    assert_near(machine_ceiling(machine, CEILING_FLOPS_DP, 2), 70e9);
    assert_near(machine_ceiling(machine, CEILING_L2, 16), 16 * 80e9);
    g_assert_true(isnan(machine_ceiling(machine, CEILING_L3, 1)));
    g_assert_true(isnan(machine_ceiling(machine, CEILING_L2, 0)));

    const struct {
        int cores;
        double value;
    } memory[] = {{1, 10e9}, {2, 20e9}, {3, 25e9}, {4, 25e9}, {5, 35e9}, {15, 98e9}, {16, 98e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
        assert_near(machine_ceiling(machine, CEILING_MEMORY, memory[i].cores), memory[i].value);
}

static void test_only_a_saturated_figure(void)
{
    g_autoptr(Machine) machine = load_text("<machine cores='64' numa_domains='4'>"
                                           "<ceiling name='memory' cores='64' value='200e9'/>"
                                           "</machine>",
                                           NULL);
    assert_near(machine_ceiling(machine, CEILING_MEMORY, 2), 50e9);
    assert_near(machine_ceiling(machine, CEILING_MEMORY, 16), 50e9);
    assert_near(machine_ceiling(machine, CEILING_MEMORY, 32), 100e9);
}

/* Sampled anywhere, a curve that saturates is never cut by what is interpolated from it. */
static void test_never_below_a_saturating_curve(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(Machine) machine = machine_new("curve");
        machine->cores = g_rand_int_range(random, 1, 65);
        const double knee = g_rand_double_range(random, 0.5, 30);
        for (int cores = 1; cores <= machine->cores; cores++)
            if (cores == machine->cores || g_rand_int_range(random, 0, 6) == 0)
                machine_add_ceiling(machine, CEILING_MEMORY, cores, tanh(cores / knee), NULL);

        double before = 0;
        for (int cores = 1; cores <= machine->cores; cores++) {
            const double ceiling = machine_ceiling(machine, CEILING_MEMORY, cores);
            g_assert_cmpfloat(ceiling, >=, fmax(before, tanh(cores / knee)) - 1e-9);
            g_assert_cmpfloat(ceiling, <=, tanh(machine->cores / knee) + 1e-9);
            before = ceiling;
        }
    }
}

static void test_file_as_typed(void)
{
    g_autoptr(Machine) machine =
        load_text("\r\n<?xml version='1.0'?>\r\n<Machine>\r\n"
                  "<ceiling Name='Memory' cores=' 8 ' value='5E10'/>\r\n</Machine>\r\n",
                  NULL);
    g_assert_cmpstr(machine->name, ==, "typed");
    g_assert_cmpint(machine->cores, ==, 8);
    assert_near(machine_ceiling(machine, CEILING_MEMORY, 8), 5e10);
}

static void test_bad_files(void)
{
    const char *const cases[][2] = {
        {"", "not XML"},
        {"<machine>\n<ceiling", ":2: "},
        {"<job/>", "root is <job>"},
        {"<machine version='2'/>", "version 2"},
        {"<machine/>", "no <ceiling>"},
        {"<machine core='2'/>", "no attribute core"},
        {"<machine>\n\n<roof/></machine>", ":3: <roof>"},
        {"<machine><ceiling name='l9'/></machine>", "flops_dp, flops_sp"},
        {"<machine><ceiling name='l1' value='1e9'/></machine>", "lacks the attribute cores"},
        {"<machine><ceiling name='l1' cores='0' value='1e9'/></machine>", "whole number"},
        {"<machine><ceiling name='l1' cores='1' value='76.5'/></machine>", "too small"},
        {"<machine><ceiling name='l1' cores='1' value='7,6e10'/></machine>", "not a number"},
        {"<machine><ceiling name='l1' cores='1' value='nan'/></machine>", "not a number"},
        {"<machine cores='2'><ceiling name='l1' cores='4' value='1e9'/></machine>", "has 2"},
        {"<machine><level name='l1' source='a'/><level name='l1'/></machine>", "twice"},
        {"<!DOCTYPE machine [<!ENTITY a 'b'>]><machine name='&a;'/>", "entities"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(load_text(cases[i][0], &error));
        g_assert_nonnull(strstr(error->message, "typed.xml"));
        if (!strstr(error->message, cases[i][1]))
            g_error("\"%s\" lacks \"%s\"", error->message, cases[i][1]);
    }
}

static void test_damaged_files_load_or_explain(void)
{
    g_autofree char *sample = NULL;
    g_assert_true(g_file_get_contents(SAMPLE, &sample, NULL, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 500; round++) {
        g_autofree char *text = g_strdup(sample);
        text[g_rand_int_range(random, 0, (int)strlen(text))] = "0-9e\"<l "[round % 8];
        g_autoptr(GError) error = NULL;
        g_autoptr(Machine) machine = load_text(text, &error);
        g_assert_true(!machine != !error);
        if (machine)
            g_assert_cmpfloat(machine_ceiling(machine, CEILING_MEMORY, 7), >, 0);
    }
}

static void test_shipped_types(void)
{
    g_autoptr(Catalog) catalog = catalog_new(&(Config){0});
    const GPtrArray *problems;
    const GPtrArray *machines = catalog_all(catalog, &problems);
    g_assert_cmpuint(problems->len, ==, 0);
    g_assert_cmpuint(machines->len, >=, 8);
    for (guint i = 0; i < machines->len; i++) {
        const Machine *machine = machines->pdata[i];
        for (guint j = 0; j < machine->ceilings->len; j++)
            g_assert_nonnull(g_array_index(machine->ceilings, Ceiling, j).source);
        const double balance = machine_ceiling(machine, CEILING_FLOPS_DP, machine->cores) /
                               machine_ceiling(machine, CEILING_MEMORY, machine->cores);
        g_assert_true(balance > 2 && balance < 25);
    }
}

static void test_matching(void)
{
    g_autoptr(Catalog) catalog = catalog_new(&(Config){0});
    g_assert_cmpstr(catalog_match(catalog, "INTEL(R) XEON(R) PLATINUM 8360Y ", 72, NULL)->name, ==,
                    "icelake-8360y");
    g_assert_cmpstr(catalog_match(catalog, "AMD EPYC 7763", 0, NULL)->name, ==, "milan-7763");
    g_assert_null(catalog_match(catalog, "Intel(R) Xeon(R) Platinum 8360Y", 2, NULL));
    g_assert_null(catalog_match(catalog, "Intel(R) Xeon(R) Platinum 8470Q", 104, NULL));

    g_autofree char *slow = cpu_model_key("Intel(R) Xeon(R) CPU @ 2.20GHz");
    g_autofree char *fast = cpu_model_key("Intel(R) Xeon(R) CPU @ 2.80GHz");
    g_assert_cmpstr(slow, !=, fast);

    g_autoptr(GError) error = NULL;
    g_assert_null(catalog_get(catalog, "icelake", &error));
    g_assert_nonnull(strstr(error->message, "sapphirerapids-8470"));
    assert_is_sample(catalog_get(catalog, SAMPLE, NULL));
}

static void add_icelake(const char *folder, const char *file)
{
    g_free(write_file(folder, file,
                      "<machine cpu_model='Intel Xeon Platinum 8360Y'>"
                      "<ceiling name='memory' cores='72' value='3e11'/></machine>"));
}

static void assert_icelake_is(const Config *config, const char *name)
{
    g_autoptr(Catalog) catalog = catalog_new(config);
    g_assert_cmpstr(catalog_match(catalog, "Intel Xeon Platinum 8360Y", 72, NULL)->name, ==, name);
}

static void test_site_before_user_before_shipped(void)
{
    g_autofree char *own = catalog_user_folder();
    g_autofree char *site = g_build_filename(g_get_user_data_dir(), "site", NULL);
    const Config config = {.machines = site};
    assert_icelake_is(&config, "icelake-8360y");
    add_icelake(own, "own.xml");
    assert_icelake_is(&config, "own");
    add_icelake(site, "site.xml");
    assert_icelake_is(&config, "site");

    g_free(write_file(site, "torn.xml", "<machine"));
    g_autoptr(Catalog) catalog = catalog_new(&config);
    g_autoptr(GError) error = NULL;
    g_assert_null(catalog_match(catalog, "Other CPU", 4, &error));
    g_assert_nonnull(strstr(error->message, "torn.xml"));

    g_autofree char *own_parent = g_path_get_dirname(own);
    g_spawn_sync(NULL, (char *[]){(char[]){"rm"}, (char[]){"-r"}, own_parent, site, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *home = g_dir_make_tmp("nperf-machines-XXXXXX", NULL);
    g_setenv("XDG_DATA_HOME", home, TRUE);
    g_test_add_func("/machine/version-1-and-round-trip", test_version_1_and_round_trip);
    g_test_add_func("/machine/interpolation", test_interpolation);
    g_test_add_func("/machine/only-a-saturated-figure", test_only_a_saturated_figure);
    g_test_add_func("/machine/never-below-a-saturating-curve", test_never_below_a_saturating_curve);
    g_test_add_func("/machine/file-as-typed", test_file_as_typed);
    g_test_add_func("/machine/bad-files", test_bad_files);
    g_test_add_func("/machine/damaged-files", test_damaged_files_load_or_explain);
    g_test_add_func("/machine/shipped-types", test_shipped_types);
    g_test_add_func("/machine/matching", test_matching);
    g_test_add_func("/machine/precedence", test_site_before_user_before_shipped);
    const int status = g_test_run();
    g_rmdir(home);
    return status;
}
