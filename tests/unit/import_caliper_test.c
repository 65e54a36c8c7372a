/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "tests/unit/imported.h"

/* A nested attribute 21, and the ancestors of attributes with values. */
#define PREAMBLE                                                                                   \
    "__rec=node,id=20,attr=10,data=276,parent=3\n"                                                 \
    "__rec=node,id=21,attr=8,data=region,parent=20\n"                                              \
    "__rec=node,id=22,attr=10,data=65,parent=5\n"

/* Two ranks ran 100 times a kernel of 8 MB and 1 Mflop, in 2 s. Its group repeats its figures. */
static const char suite[] =
    PREAMBLE "__rec=node,id=30,attr=8,data=inclusive#sum#time.duration.ns,parent=22\n"
             "__rec=node,id=31,attr=8,data=any#max#Reps,parent=22\n"
             "__rec=node,id=32,attr=8,data=any#max#Bytes/Rep,parent=22\n"
             "__rec=node,id=33,attr=8,data=any#max#Flops/Rep,parent=22\n"
             "__rec=node,id=34,attr=8,data=any#topdown.retiring,parent=22\n"
             "__rec=node,id=35,attr=8,data=any#topdown.bad_speculation,parent=22\n"
             "__rec=node,id=36,attr=8,data=any#topdown.frontend_bound,parent=22\n"
             "__rec=node,id=37,attr=8,data=any#topdown.backend_bound,parent=22\n"
             "__rec=node,id=38,attr=8,data=any#topdown.memory_bound,parent=22\n"
             "__rec=node,id=39,attr=8,data=any#topdown.core_bound,parent=22\n"
             "__rec=node,id=40,attr=21,data=Group\n"
             "__rec=ctx,ref=40,attr=30=31=32=33,data=2.5e9=100=8e6=1e6\n"
             "__rec=node,id=41,attr=21,data=copy\\, a\\=b,parent=40\n"
             "__rec=ctx,ref=41,attr=30=31=32=33=34=35=36=37=38=39,"
             "data=2e9=100=8e6=1e6=0.1=0.05=0.05=0.8=0.6=0.2\n"
             "__rec=node,id=50,attr=8,data=mpi.world.size,parent=3\n"
             "__rec=node,id=51,attr=8,data=compiler,parent=3\n"
             "__rec=node,id=52,attr=50,data=2\n"
             "__rec=node,id=53,attr=51,data=gcc 12,parent=52\n"
             "__rec=globals,ref=53\n";

#define KERNEL "copy, a=b"
#define SHARES "0.1=0.05=0.05=0.8=0.6=0.2"

static GPtrArray *import_text(const char *text)
{
    return import_job(scratch_file("run.cali", text));
}

static void test_kernel(void)
{
    g_autoptr(GPtrArray) job = import_text(suite);
    const Record *record = job->pdata[0];
    assert_near(record_duration(record), 2.5);
    assert_near(region_value(record, KERNEL, METRIC_REGION_TIME), 2);
    assert_near(region_value(record, KERNEL, METRIC_MEMORY_BANDWIDTH), 8e8);
    assert_near(step_value(record, METRIC_FLOP_RATE), 1e8);
    g_assert_true(isnan(region_value(record, "Group", METRIC_MEMORY_BANDWIDTH)));
    g_assert_cmpstr(record_fact(record, "node.compiler"), ==, "gcc 12");
    g_assert_cmpstr(record_fact(record, FACT_STEP_CPUS), ==, "0-1");
}

static void test_topdown_dialects(void)
{
    const char *current = replaced(replaced(suite, "backend_bound", "be_bound"), "memory_", "mem_");
    const char *const dialects[] = {suite, replaced(current, SHARES, "10=5=5=80=60=20"),
                                    replaced(suite, "0.6=0.2", "0.75=0.25")};
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++) {
        g_autoptr(GPtrArray) job = import_text(dialects[i]);
        assert_near(region_value(job->pdata[0], KERNEL, METRIC_TOPDOWN_BACKEND), 0.8);
        assert_near(region_value(job->pdata[0], KERNEL, METRIC_TOPDOWN_MEMORY), 0.6);
    }
    g_autoptr(GPtrArray) job = import_text(replaced(suite, "0.6=0.2", "-0.5=-0.01"));
    g_assert_true(isnan(region_value(job->pdata[0], KERNEL, METRIC_TOPDOWN_MEMORY)));
    assert_near(region_value(job->pdata[0], KERNEL, METRIC_TOPDOWN_CORE), 0);
    g_assert_cmpstr(record_fact(job->pdata[0], FACT_DROPPED "caliper"), ==, "1");
}

static void test_ranks_and_units(void)
{
    g_autoptr(GPtrArray) job =
        import_text(PREAMBLE "__rec=node,id=23,attr=8,data=attribute.unit,parent=3\n"
                             "__rec=node,id=24,attr=23,data=usec,parent=22\n"
                             "__rec=node,id=25,attr=8,data=sum#time.duration,parent=24\n"
                             "__rec=node,id=26,attr=8,data=mpi.rank,parent=22\n"
                             "__rec=node,id=27,attr=21,data=main\n"
                             "__rec=ctx,ref=27,attr=25=26,data=3e6=0\n"
                             "__rec=ctx,ref=27,attr=25=26,data=5e6=1\n"
                             "__rec=globals\n");
    assert_near(region_value(job->pdata[0], "main", METRIC_REGION_TIME), 4);
    g_assert_cmpstr(record_fact(job->pdata[0], FACT_STEP_TASKS), ==, "2");
}

/* A tree gives the same regions whether the file has their times with or without the inner ones. */
static void test_random_trees(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 100; round++) {
        const int count = g_rand_int_range(random, 1, 20);
        const bool inclusive = round % 2;
        int parents[20], own[20], whole[20] = {0}, total = 0;
        for (int i = count - 1; i >= 0; i--) {
            parents[i] = g_rand_int_range(random, -1, i);
            total += own[i] = g_rand_int_range(random, 10, 20);
            whole[i] += own[i];
            if (parents[i] >= 0)
                whole[parents[i]] += whole[i];
        }
        g_autoptr(GString) text = g_string_new(PREAMBLE);
        g_string_append_printf(text, "__rec=node,id=30,attr=8,data=avg#%ssum#time.duration\n",
                               inclusive ? "inclusive#" : "");
        for (int i = 0; i < count; i++) {
            g_string_append_printf(text, "__rec=node,id=%d,attr=21,data=r%d", 100 + i, i);
            if (parents[i] >= 0)
                g_string_append_printf(text, ",parent=%d", 100 + parents[i]);
            g_string_append_printf(text, "\n__rec=ctx,data=%d,attr=30,ref=%d\n",
                                   inclusive ? whole[i] : own[i], 100 + i);
        }
        g_autoptr(GPtrArray) job = import_text(g_string_append(text, "__rec=globals\n")->str);
        assert_near(record_duration(job->pdata[0]), total);
        for (int i = 0; i < count; i++) {
            g_autofree char *name = g_strdup_printf("r%d", i);
            assert_near(region_value(job->pdata[0], name, METRIC_REGION_TIME), own[i]);
        }
    }
}

static void test_every_cut_is_noticed(void)
{
    for (size_t length = 1; length < strlen(suite) - strlen("\n"); length++) {
        g_autofree char *cut = g_strndup(suite, length);
        assert_refused(scratch_file("cut.cali", cut), "*cut.cali, *line *");
    }
}

static void test_damage(void)
{
    assert_refused(scratch_file("a", replaced(suite, "ref=41", "ref=77")),
                   "*line 17: node 77 is not defined");
    assert_refused(scratch_file("a", replaced(suite, "2.5e9", "soon")), "*line 15: *no number");
    assert_refused(scratch_file("a", replaced(suite, "id=41", "id=40")), "*line 16: *twice*");
    survive_mutations("run.cali", suite, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/caliper/kernel", test_kernel);
    g_test_add_func("/caliper/topdown-dialects", test_topdown_dialects);
    g_test_add_func("/caliper/ranks-and-units", test_ranks_and_units);
    g_test_add_func("/caliper/random-trees", test_random_trees);
    g_test_add_func("/caliper/every-cut-is-noticed", test_every_cut_is_noticed);
    g_test_add_func("/caliper/damage", test_damage);
    return run_with_scratch_folder();
}
