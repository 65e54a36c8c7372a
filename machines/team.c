/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a probe on pinned threads that start each trial together. */
#include "common/error.h"
#include "machines/bench.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

static const double TRIAL_SECONDS = 0.002;
static const double LEAST_CPU_SHARE = 0.9; /* of a trial that counts as undisturbed */
static const double TOLERATED_DISTURBED_RUNS = 0.25;

enum {
    MOST_GROWTH = 100, /* of the repetitions, from one trial to the next */
    SPINS_BEFORE_YIELD = 100000,
};

typedef struct team Team;

typedef struct {
    Team *team;
    int cpu;
    double *slice;
    GThread *thread;
    double start, end, cpu_time; /* of the last trial */
} Member;

struct team {
    Topology *topology;
    Probe *probe;
    Member *members;
    atomic_int arrivals; /* at all barriers so far */
    atomic_int failure;  /* an errno, which makes every member leave */

    /* The first member changes these while the others wait. */
    bool done;
    int trials, undisturbed_trials;
    double best, best_by_cpu_time;
};

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* It spins, because waking a thread can take a tenth of a trial. */
static bool pass_barrier(Team *team, int *passed)
{
    const int expected = ++*passed * team->probe->cores;
    team->arrivals++;
    for (long spins = 0; team->arrivals < expected && !team->failure; spins++)
        if (spins > SPINS_BEFORE_YIELD)
            sched_yield();
    return !team->failure;
}

/* From the first start to the last end: a thread that ran while others did not would have had
 * the shared bandwidth to itself. */
static void judge_trial(Team *team)
{
    Probe *probe = team->probe;
    double start = INFINITY, end = 0, cpu_time = 0;
    for (int i = 0; i < probe->cores; i++) {
        start = fmin(start, team->members[i].start);
        end = fmax(end, team->members[i].end);
        cpu_time = fmax(cpu_time, team->members[i].cpu_time);
    }
    const double repetitions = (double)probe->repetitions;
    if (probe->trials > 0 && cpu_time < TRIAL_SECONDS / 2) {
        probe->repetitions = (long)(repetitions * fmin(TRIAL_SECONDS / cpu_time, MOST_GROWTH));
        return;
    }
    team->trials++;
    team->best_by_cpu_time = fmax(team->best_by_cpu_time, repetitions / cpu_time);
    team->best = fmax(team->best, repetitions / (end - start));
    team->undisturbed_trials += cpu_time >= LEAST_CPU_SHARE * (end - start);
    team->done = team->trials >= probe->trials * (team->undisturbed_trials > 0 ? 1 : 2);
}

static void *member_main(void *argument)
{
    Member *member = argument;
    Team *team = member->team;
    const struct hwloc_obj *cpu = hwloc_get_pu_obj_by_os_index(team->topology, member->cpu);
    if (hwloc_set_cpubind(team->topology, cpu->cpuset, HWLOC_CPUBIND_THREAD) != 0)
        team->failure = errno;

    for (int passed = 0; pass_barrier(team, &passed) && !team->done;) {
        const double cpu_start = seconds(CLOCK_THREAD_CPUTIME_ID);
        member->start = seconds(CLOCK_MONOTONIC);
        team->probe->work(team->probe->task, member->slice, team->probe->repetitions);
        member->end = seconds(CLOCK_MONOTONIC);
        member->cpu_time = seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
        if (pass_barrier(team, &passed) && member == team->members)
            judge_trial(team);
    }
    return NULL;
}

static void start_members(const Bench *bench, Team *team)
{
    const Cpu *cores = &g_array_index(bench->cores, Cpu, 0);
    const size_t slice = bench_slice(bench, team->probe->cores);
    double *arena = bench->memory;
    for (int i = 0, first_in_domain = 0; i < team->probe->cores && !team->failure; i++) {
        if (cores[i].numa != cores[first_in_domain].numa) {
            first_in_domain = i;
            arena += bench->arena_bytes / sizeof *arena;
        }
        Member *member = &team->members[i];
        *member = (Member){team, cores[i].cpu, .slice = arena + (i - first_in_domain) * slice};
        member->thread = g_thread_try_new("nperf-bench", member_main, member, NULL);
        if (!member->thread)
            team->failure = EAGAIN;
    }
}

bool bench_run(Bench *bench, Probe *probe, GError **error)
{
    g_autofree Member *members = g_new0(Member, probe->cores);
    Team team = {.topology = bench->topology, .probe = probe, .members = members};
    probe->repetitions = MAX(probe->repetitions, 1);
    start_members(bench, &team);
    for (int i = 0; i < probe->cores && members[i].thread; i++)
        g_thread_join(members[i].thread);
    if (team.failure)
        return fail(error, "cannot run %d pinned threads: %s", probe->cores,
                    g_strerror(team.failure));

    /* On a busy node the clock on the wall would give half the truth. CPU time errs upwards,
     * since threads that take turns do not share the bandwidth, so it is the last resort. */
    const bool disturbed = team.undisturbed_trials == 0;
    if (!disturbed)
        probe->best = fmax(probe->undisturbed ? probe->best : 0, team.best);
    else if (!probe->undisturbed)
        probe->best = fmax(probe->best, team.best_by_cpu_time);
    probe->undisturbed |= !disturbed;
    bench->runs++;
    bench->disturbed_runs += disturbed;
    return true;
}

bool bench_was_disturbed(const Bench *bench)
{
    return bench->disturbed_runs > TOLERATED_DISTURBED_RUNS * bench->runs;
}
