/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/worker.h"

#include "collector/owner/guard.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHANNEL_FD = 3,
    DEADLINE_MS = 10000,
    /* A worker that is put aside halfway through the CPUs blurs the slice's length. */
    NICENESS = -20,
};

/* An instant between the first CPU's turn and the last one's. */
typedef struct {
    double seconds;
    double blur;
    double ticks; /* of the nominal clock */
} Instant;

typedef struct {
    const Backend *backend;
    Guard *guard;
    Slice *slice;
    const cpu_set_t *cpus;
    Group *groups;
    int group;
    Instant started;
} Counting;

static Instant now(void)
{
    Instant instant = {(double)g_get_monotonic_time() / G_USEC_PER_SEC, 0, NAN};
#ifdef __x86_64__
    instant.ticks = (double)__builtin_ia32_rdtsc();
#endif
    return instant;
}

static bool timed(bool (*action)(void), Instant *middle)
{
    const Instant before = now();
    const bool done = action();
    const Instant after = now();
    *middle = (Instant){(before.seconds + after.seconds) / 2, (after.seconds - before.seconds) / 2,
                        (before.ticks + after.ticks) / 2};
    return done;
}

static bool begin_slice(Counting *counting, int group)
{
    counting->group = group;
    return counting->backend->select(group) &&
           timed(counting->backend->start, &counting->started) && guard_remember(counting->guard);
}

static bool end_slice(const Counting *counting)
{
    Instant stopped;
    if (!timed(counting->backend->stop, &stopped))
        return false;
    Slice *slice = counting->slice;
    slice->cpus = *counting->cpus;
    slice->group = counting->groups[counting->group];
    slice->seconds = stopped.seconds - counting->started.seconds;
    slice->blur = stopped.blur + counting->started.blur;
    slice->nominal_clock = (stopped.ticks - counting->started.ticks) / slice->seconds;
    int rank = 0;
    FOR_EACH_CPU(cpu, counting->cpus)
    {
        for (size_t i = 0; i < slice->group.count; i++)
            slice->counts[cpu][i] = counting->backend->count((int)i, rank);
        rank++;
    }
    return true;
}

static void answer(Gap gap)
{
    send(CHANNEL_FD, &gap, sizeof gap, MSG_NOSIGNAL);
}

static Gap follow_orders(Counting *counting, int group)
{
    while (group != WORKER_FINISH) {
        if (!begin_slice(counting, group))
            return GAP_FAILED;
        answer(GAP_NONE);
        if (recv(CHANNEL_FD, &group, sizeof group, 0) != sizeof group)
            group = WORKER_FINISH;
        /* Even to stop them would be to write to counters that are now somebody else's. */
        if (!guard_is_intact(counting->guard))
            return GAP_IN_USE;
        if (!end_slice(counting))
            return GAP_FAILED;
    }
    return GAP_NONE;
}

static void count(const Worker *worker, const Backend *backend, const EventSet *set, int group)
{
    setpriority(PRIO_PROCESS, 0, NICENESS);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    /* LIKWID's access daemon detaches itself. As our child, it is not taken for a rival's. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    g_autofree Group *groups = g_new(Group, group_count(set));
    for (int i = 0; i < group_count(set); i++)
        groups[i] = group_get(set, i, worker->with_socket);
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(guint32));
    g_autofree Guard *guard =
        guard_new(&worker->cpus, backend->is_direct ? set->control_registers : none);
    if (!guard || !backend->open(&worker->cpus, groups, group_count(set)))
        return;
    Counting counting = {.backend = backend,
                         .guard = guard,
                         .slice = worker->slice,
                         .cpus = &worker->cpus,
                         .groups = groups};
    const Gap gap = follow_orders(&counting, group);
    /* The answer comes first: LIKWID 5.5 can crash after it has cleared the counters. */
    answer(gap);
    if (gap != GAP_IN_USE)
        backend->close();
}

void worker_init(Worker *worker)
{
    *worker = (Worker){.channel = -1};
    worker->slice =
        mmap(NULL, sizeof(Slice), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (worker->slice == MAP_FAILED)
        g_error("cannot map memory for counts");
}

void worker_start(Worker *worker, const Backend *backend, const EventSet *set, int group)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    const pid_t pid = fork();
    if (pid == 0) {
        dup3(ends[1], CHANNEL_FD, O_CLOEXEC);
        closefrom(CHANNEL_FD + 1);
        count(worker, backend, set, group);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    worker->is_finishing = false;
    worker->channel = ends[0];
    worker->pid = MAX(pid, 0);
}

void worker_order(Worker *worker, int group)
{
    worker->is_finishing = group == WORKER_FINISH;
    send(worker->channel, &group, sizeof group, MSG_NOSIGNAL);
}

/* False if the process has ended, or is stuck. */
static bool receive_answer(const Worker *worker, Gap *gap)
{
    return poll(&(struct pollfd){worker->channel, POLLIN, 0}, 1, DEADLINE_MS) == 1 &&
           recv(worker->channel, gap, sizeof *gap, 0) == sizeof *gap;
}

Gap worker_wait(Worker *worker)
{
    Gap gap = GAP_FAILED;
    if (worker->pid && receive_answer(worker, &gap)) {
        if (gap == GAP_NONE && !worker->is_finishing)
            return gap;
        /* It is clearing the counters. */
        receive_answer(worker, &(Gap){0});
    }
    if (worker->pid) {
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
    }
    close(worker->channel);
    worker->pid = 0;
    worker->channel = -1;
    return gap;
}

void worker_finish(Worker *worker)
{
    if (worker->pid) {
        worker_order(worker, WORKER_FINISH);
        worker_wait(worker);
    }
}
