/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From made-up events to the columns of a record, and what the timers are attached to. */
#include "collector/code/functions.h"
#include "collector/code/loop.h"
#include "collector/code/profile.h"
#include "collector/code/symbols.h"
#include "collector/code/targets.h"
#include "common/record_file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TASK = 5000000, /* beyond any real pid */
    OWN = 0x10000,
    LIBC = 0x20000,
    MPI = 0x30000,
    OPENMP = 0x40000,
    RATE = 100,
    PERIOD = 1000000000 / RATE,
};

typedef struct {
    Step step;
    Profile *profile;
    int64_t time;
} Run;

static Classes *load_classes(void)
{
    g_autofree char *path =
        g_test_build_filename(G_TEST_BUILT, "../share/nperf/code-classes.conf", NULL);
    g_autoptr(GError) error = NULL;
    Classes *classes = classes_load(path, &error);
    g_assert_no_error(error);
    return classes;
}

static Step new_step(int cpus, const pid_t *tasks, int task_count)
{
    Step step = {.tasks = tasks, .task_count = task_count, .record = record_new()};
    g_autofree char *description = g_strdup_printf("core:%d pu:1", cpus);
    hwloc_topology_init(&step.topology);
    hwloc_topology_set_synthetic(step.topology, description);
    hwloc_topology_load(step.topology);
    step.cpus = hwloc_topology_get_topology_cpuset(step.topology);
    return step;
}

static void clear_step(Step *step)
{
    hwloc_topology_destroy(step->topology);
    record_free(step->record);
}

static void send(Run *run, Event event)
{
    event.time = run->time;
    event.pid = event.pid ? event.pid : TASK;
    profile_add(&event, run->profile);
}

static void map(Run *run, uint64_t start, uint64_t size, const char *path)
{
    send(run, (Event){.kind = EVENT_MAP, .map = {start, size, 0, start, 0, path}});
}

static Run start_run(int cpus, bool sees_kernel)
{
    static const pid_t task = TASK;
    Run run = {.step = new_step(cpus, &task, 1), .time = INT64_C(100000000000)};
    run.profile =
        profile_new(&run.step, load_classes(),
                    (TimerFacts){.sample_seconds = 1.0 / RATE, .sees_kernel = sees_kernel});
    send(&run, (Event){.kind = EVENT_EXEC, .program = "solver"});
    map(&run, OWN, 0x40000, "/absent/solver");
    map(&run, LIBC, 0x1000, "/absent/libc.so.6");
    map(&run, MPI, 0x1000, "/absent/libmpi.so.40");
    map(&run, OPENMP, 0x1000, "/absent/libgomp.so.1");
    return run;
}

static void end_run(Run *run)
{
    profile_free(run->profile);
    clear_step(&run->step);
}

static void sample(Run *run, pid_t tid, uint64_t ip, uint64_t caller, bool in_kernel)
{
    const Snapshot snapshot = {.ip = ip,
                               .in_kernel = in_kernel,
                               .period = PERIOD,
                               .stack_words = 2,
                               .variables = {[REGISTER_COUNT + 1] = caller}};
    send(run, (Event){.kind = EVENT_SAMPLE, .tid = tid, .snapshot = snapshot});
}

static void end_row(Run *run, double seconds)
{
    record_add_row(run->step.record, record_duration(run->step.record) + seconds);
    profile_settle(run->profile);
    profile_put(run->profile, seconds);
}

/* Of the last row; NAN without such a column. */
static double value(const Run *run, Metric metric, Scope scope, int index)
{
    const Record *record = run->step.record;
    for (size_t i = 0; i < record->columns->len; i++) {
        const Column *column = record_column(record, i);
        if (column->metric == metric && column->scope == scope && column->index == index)
            return record_row(record, record->times->len - 1)[i];
    }
    return NAN;
}

static void assert_time(const Run *run, Metric metric, double expected)
{
    g_assert_cmpfloat_with_epsilon(value(run, metric, SCOPE_STEP, 0), expected, 1e-4);
}

static void test_callers(void)
{
    Run run = start_run(2, true);
    for (int i = 0; i < 10; i++) {
        sample(&run, TASK, OWN, 0, false);
        sample(&run, TASK, LIBC + 0x1000, 0, false); /* own code behind the library's hole */
        sample(&run, TASK, LIBC, OWN, false);
        sample(&run, TASK, LIBC, OWN, true);
        sample(&run, TASK, LIBC, MPI, false);
        sample(&run, TASK, LIBC, MPI, true);
        sample(&run, TASK, OPENMP, 0, false);
        sample(&run, TASK, LIBC, 0, false); /* as before */
    }
    end_row(&run, 1);
    assert_time(&run, METRIC_TIME_SAMPLED, 0.8);
    assert_time(&run, METRIC_TIME_OWN, 0.3);
    assert_time(&run, METRIC_TIME_KERNEL, 0.2);
    assert_time(&run, METRIC_TIME_MPI, 0.1);
    assert_time(&run, METRIC_TIME_OPENMP, 0.2);
    assert_time(&run, METRIC_TIME_WAITING, 0.4);
    assert_time(&run, METRIC_TIME_USEFUL, 0.4);
    end_run(&run);
}

static void test_elementary_functions(void)
{
    Run run = start_run(2, true);
    map(&run, MPI, 0x1000, "/absent/libm.so.6");
    sample(&run, TASK, MPI, 0, false);
    profile_set_sample_seconds(run.profile, 0.03);
    sample(&run, TASK, MPI, 0, false);
    end_row(&run, 1);
    assert_time(&run, METRIC_TIME_NUMERIC, 0.04);
    if (has_decoder)
        assert_time(&run, METRIC_TIME_DIVIDE, 0.04);
    end_run(&run);
}

static void test_child_keeps_its_mappings(void)
{
    Run run = start_run(2, true);
    send(&run, (Event){.kind = EVENT_FORK, .pid = TASK + 1, .tid = TASK + 1, .parent = TASK});
    map(&run, MPI, 0x1000, "/absent/libopenblas.so.0");
    send(&run, (Event){.kind = EVENT_SAMPLE, .pid = TASK + 1, .tid = TASK + 1, .snapshot.ip = MPI});
    sample(&run, TASK, MPI, 0, false);
    end_row(&run, 1);
    assert_time(&run, METRIC_TIME_MPI, 0.01);
    assert_time(&run, METRIC_TIME_NUMERIC, 0.01);
    end_run(&run);
}

static void test_hidden_kernel_time(void)
{
    Run run = start_run(2, false);
    static const double gaps[] = {1, 4, 1, 2.5, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
        run.time += (int64_t)(gaps[i] * PERIOD);
        sample(&run, TASK, MPI, 0, false);
    }
    end_row(&run, 1);
    assert_time(&run, METRIC_TIME_KERNEL, 0.03);
    assert_time(&run, METRIC_TIME_WAITING, 0.08);
    end_run(&run);
}

/* One thread only spins, one mostly sleeps, and thousands of workers follow one another. */
static void test_lanes(void)
{
    Run run = start_run(2, true);
    for (pid_t worker = TASK + 2; worker < TASK + 3002; worker++) {
        send(&run, (Event){.kind = EVENT_FORK, .tid = worker, .parent = TASK});
        for (int i = 0; i < 20; i++, run.time += PERIOD) {
            sample(&run, TASK, OPENMP, 0, false);
            sample(&run, worker, OWN, 0, false);
        }
        sample(&run, TASK + 1, OWN, 0, false);
        send(&run, (Event){.kind = EVENT_EXIT, .tid = worker});
    }
    end_row(&run, 600);
    g_assert_cmpfloat(value(&run, METRIC_TIME_USEFUL, SCOPE_THREAD, 0), ==, 0);
    g_assert_cmpfloat(value(&run, METRIC_TIME_USEFUL, SCOPE_THREAD, 1), ==, 1);
    g_assert_true(isnan(value(&run, METRIC_TIME_USEFUL, SCOPE_THREAD, 2)));
    end_row(&run, 1);
    g_assert_true(isnan(value(&run, METRIC_TIME_USEFUL, SCOPE_THREAD, 1)));
    end_run(&run);
}

/* Rows are far shorter here than in a day's job, which makes them noisier and no smaller. */
static void test_size_of_a_day(void)
{
    enum {
        CPUS = 128,
        ROWS = 100,
        ROWS_A_DAY = 2000,
        SAMPLES = 50,
        FILES = 40
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    Run run = start_run(CPUS, true);
    for (int i = 0; i < FILES; i++) {
        g_autofree char *path = g_strdup_printf("/absent/lib%d.so", i);
        map(&run, OWN + 0x100 * i, 0x100, path);
    }
    for (int row = 0; row < ROWS; row++) {
        for (int i = 0; i < CPUS * SAMPLES; i++) {
            const uint64_t ip = OWN + 0x100 * g_rand_int_range(random, 0, FILES);
            sample(&run, TASK + i % CPUS, g_rand_double(random) < 0.3 ? MPI : ip, 0, false);
        }
        end_row(&run, (double)SAMPLES / RATE);
    }
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *file = g_build_filename(folder, "r", NULL);
    const int fd = open(folder, O_RDONLY);
    GStatBuf status;
    g_assert_true(record_save(run.step.record, fd, "r", NULL) && g_stat(file, &status) == 0);
    g_test_message("%ld bytes a day", (long)status.st_size * ROWS_A_DAY / ROWS);
    g_assert_cmpint(status.st_size * ROWS_A_DAY / ROWS, <, 700000);
    close(fd);
    g_remove(file);
    g_remove(folder);
    end_run(&run);
}

static void test_names(void)
{
    g_autoptr(Classes) classes = load_classes();
    g_assert_cmpint(classes_of_file(classes, "libmpi.so.40"), ==, CLASS_MPI);
    g_assert_cmpint(classes_of_file(classes, "python3.11"), ==, CLASS_INTERPRETER);
    g_assert_cmpint(classes_of_file(classes, "libgromacs_mpi.so.7\xff"), ==, CLASS_OWN);
    g_assert_cmpint(classes_of_function(classes, "PMPI_Wait", CLASS_OWN), ==, CLASS_MPI);
    g_assert_cmpint(classes_of_function(classes, "sched_yield", CLASS_SYSTEM), ==, CLASS_WAITING);
    static const char *const names[][2] = {
        {"main", "main"},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZL6kernel4Grid", "kernel"},
        {"_ZSt4sortIPiEvT_S1_", "std::sort<...>"},
        {"_ZN99999999999999999999x", "_ZN99999999999999999999x"},
        {"_Z", "_Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = function_readable_name(names[i][0]);
        g_assert_cmpstr(name, ==, names[i][1]);
    }
}

static bool has_main(int fd, size_t size)
{
    g_autoptr(Symbols) symbols = symbols_read(fd);
    for (size_t offset = 0; offset < MIN(size, 1 << 20); offset += 32) {
        const Symbol *symbol = symbols_find(symbols, offset);
        if (symbol && g_str_equal(symbol->name, "main"))
            return true;
    }
    return false;
}

/* Our own program, then with ever more damage to the headers and tables at its end. */
static void test_symbols(void)
{
    g_autofree char *program = NULL;
    size_t size;
    g_assert_true(g_file_get_contents("/proc/self/exe", &program, &size, NULL));
    const int fd = memfd_create("program", 0);
    g_assert_cmpint(write(fd, program, size), ==, size);
    g_assert_true(has_main(fd, size));
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 300; round++) {
        const guint32 noise = g_rand_int(random);
        const int back = g_rand_int_range(random, sizeof noise, round % 2 ? 2500 : 30000);
        g_assert_cmpint(pwrite(fd, &noise, sizeof noise, size - back), ==, sizeof noise);
        has_main(fd, size);
    }
    g_assert_cmpint(ftruncate(fd, 100), ==, 0);
    g_assert_false(has_main(fd, size));
    close(fd);
}

static size_t count_targets(int cpus, int task_count, bool bound, bool *partial)
{
    g_autofree pid_t *tasks = g_new0(pid_t, task_count);
    Step step = new_step(cpus, tasks, task_count);
    g_autoptr(GString) plan = g_string_new(NULL);
    for (int task = 0, width = cpus / task_count; bound && task < task_count; task++)
        g_string_append_printf(plan, "%s%d-%d", task ? ";" : "", task * width,
                               (task + 1) * width - 1);
    record_set_fact(step.record, FACT_BIND_PLAN, plan->str);
    g_autoptr(GArray) targets = targets_of_tasks(&step, partial);
    clear_step(&step);
    return targets->len;
}

static void test_targets(void)
{
    bool partial;
    g_assert_true(count_targets(16, 16, true, &partial) == 256 && !partial);
    g_assert_true(count_targets(256, 1, false, &partial) == 256 && !partial);
    g_assert_true(count_targets(256, 16, true, &partial) == 256 && !partial);
    g_assert_true(count_targets(256, 256, true, &partial) == 256 && !partial);
    g_assert_true(count_targets(256, 256, false, &partial) == 256 && partial);

    g_autofree char *cgroup =
        targets_step_cgroup("1:cpu:/\n0::/s.scope/job_4/step_0/user/task_3\n");
    g_assert_cmpstr(cgroup, ==, "/s.scope/job_4/step_0/user");
    g_assert_null(targets_step_cgroup("0::/s.scope/job_4/step_0/slurm\n"));
    g_assert_null(targets_step_cgroup("3:freezer:/job_4/step_0/user\n0::/user.slice\n"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/code/callers", test_callers);
    g_test_add_func("/code/elementary-functions", test_elementary_functions);
    g_test_add_func("/code/child-keeps-its-mappings", test_child_keeps_its_mappings);
    g_test_add_func("/code/hidden-kernel-time", test_hidden_kernel_time);
    g_test_add_func("/code/lanes", test_lanes);
    g_test_add_func("/code/size-of-a-day", test_size_of_a_day);
    g_test_add_func("/code/names", test_names);
    g_test_add_func("/code/symbols", test_symbols);
    g_test_add_func("/code/targets", test_targets);
    return g_test_run();
}
