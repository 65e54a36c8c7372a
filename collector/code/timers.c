/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/timers.h"

#include "collector/code/ring.h"
#include "collector/code/targets.h"
#include "common/median.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define GOLDEN_RATIO 1.6180339887

/* The share of a CPU's time for the timers' interrupts. One takes a microsecond or two on hardware,
 * and ten times as long in some virtual machines. Refilling the caches costs as much again. */
#define INTERRUPT_SHARE 0.0015

enum {
    /* Samples a second. The collector does all its work on one of the job's CPUs, and a parallel
     * job waits for its slowest CPU, so there is a limit for the whole step too. */
    CPU_RATE = 300,
    STEP_RATE = 2400,

    /* Bytes. An ordinary user may lock 516 KiB a CPU, for all their steps together. */
    SMALLEST_RING = 64 << 10,
    LARGEST_RING = 256 << 10,
    ALL_RINGS = 4 << 20,
};

struct timers {
    GArray *rings;                    /* Ring */
    GHashTable *ring_of_cpu;          /* to the ring's descriptor */
    GArray *descriptors[TIMER_COUNT]; /* int */
    int epoll;
    size_t ring_size;
    uint64_t periods[TIMER_COUNT]; /* nanoseconds; 0 for a timer that is not needed */
    double lasting_rate;
    bool sees_kernel;
};

/* Times the holes that a fast timer tears into a loop of our own. */
static double measure_interrupt(void)
{
    enum {
        PERIOD = 50000,
        HOLES = 15,
        SHORTEST_HOLE = 500
    };
    const struct perf_event_attr attributes = {
        .config = PERF_COUNT_SW_TASK_CLOCK, .sample_period = PERIOD, .exclude_kernel = true};
    const int fd = perf_event_open(attributes, 0, -1, 0);
    if (fd < 0)
        return 0;
    double holes[HOLES];
    size_t count = 0;
    int64_t last = monotonic_nanoseconds();
    for (int64_t left = 2 * HOLES * PERIOD; count < HOLES && left > 0;) {
        const int64_t hole = monotonic_nanoseconds() - last;
        if (hole > SHORTEST_HOLE && hole < PERIOD)
            holes[count++] = (double)hole;
        last += hole;
        left -= MIN(hole, PERIOD);
    }
    close(fd);
    return count > 0 ? median_of(holes, count) : 0;
}

/* The descriptor of the ring for a target's records, or -1. */
static int find_ring(Timers *timers, Target target)
{
    void *known;
    if (target.cpu >= 0 && g_hash_table_lookup_extended(timers->ring_of_cpu,
                                                        GINT_TO_POINTER(target.cpu), NULL, &known))
        return GPOINTER_TO_INT(known);
    Ring ring;
    while (!ring_open(&ring, target.cpu < 0 ? target.pid : 0, target.cpu, timers->ring_size)) {
        if (errno != EPERM || timers->ring_size == SMALLEST_RING)
            return -1;
        timers->ring_size /= 2;
    }
    g_array_append_val(timers->rings, ring);
    g_hash_table_insert(timers->ring_of_cpu, GINT_TO_POINTER(target.cpu), GINT_TO_POINTER(ring.fd));
    /* By edge, because the ring of a thread that has ended stays readable for ever. */
    epoll_ctl(timers->epoll, EPOLL_CTL_ADD, ring.fd,
              &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    return ring.fd;
}

static int open_timer(const Timers *timers, size_t which, Target target, bool cgroup)
{
    struct perf_event_attr attributes = {
        .config = cgroup ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = timers->periods[which],
        .disabled = !cgroup,
        .enable_on_exec = !cgroup,
        .inherit = !cgroup && target.cpu >= 0,
        .exclude_kernel = !timers->sees_kernel,
    };
    ring_request_samples(&attributes);
    if (which == 0)
        ring_request_processes(&attributes);
    return perf_event_open(attributes, target.pid, target.cpu, cgroup ? PERF_FLAG_PID_CGROUP : 0);
}

/* For a cgroup, the target's pid is the descriptor of its folder. */
static bool watch(Timers *timers, Target target, bool cgroup)
{
    const int ring = find_ring(timers, target);
    if (ring < 0)
        return false;
    for (size_t which = 0; which < TIMER_COUNT && timers->periods[which] > 0; which++) {
        int fd = open_timer(timers, which, target, cgroup);
        if (fd < 0 && errno == EACCES && timers->descriptors[0]->len == 0) {
            timers->sees_kernel = false; /* perf_event_paranoid is 2 */
            fd = open_timer(timers, which, target, cgroup);
        }
        if (fd < 0)
            return false;
        g_array_append_val(timers->descriptors[which], fd);
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring) < 0)
            return false;
    }
    return true;
}

static void close_descriptor(void *fd)
{
    close(*(int *)fd);
}

static void close_timers(Timers *timers)
{
    for (size_t which = 0; which < TIMER_COUNT; which++)
        g_array_set_size(timers->descriptors[which], 0);
}

/* The better way: its cost depends neither on the number of tasks nor on how often they fork. */
static bool watch_cgroup(Timers *timers, const Step *step)
{
    const int folder = targets_open_cgroup(step);
    if (folder < 0)
        return false;
    int cpu = hwloc_bitmap_first(step->cpus);
    while (cpu >= 0 && watch(timers, (Target){folder, cpu}, true))
        cpu = hwloc_bitmap_next(step->cpus, cpu);
    close(folder);
    if (cpu >= 0)
        close_timers(timers);
    return cpu < 0;
}

static bool watch_tasks(Timers *timers, const Step *step, bool *partial)
{
    g_autoptr(GArray) targets = targets_of_tasks(step, partial);
    for (size_t i = 0; i < targets->len; i++) {
        if (!watch(timers, g_array_index(targets, Target, i), false) && errno != ESRCH)
            return false;
    }
    return true;
}

static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static Timers *timers_new(int cpus, double opening_rate, double lasting_rate)
{
    Timers *timers = g_new0(Timers, 1);
    timers->rings = g_array_new(FALSE, FALSE, sizeof(Ring));
    g_array_set_clear_func(timers->rings, (GDestroyNotify)ring_close);
    timers->ring_of_cpu = g_hash_table_new(NULL, NULL);
    for (size_t which = 0; which < TIMER_COUNT; which++) {
        timers->descriptors[which] = g_array_new(FALSE, FALSE, sizeof(int));
        g_array_set_clear_func(timers->descriptors[which], close_descriptor);
    }
    timers->epoll = epoll_create1(EPOLL_CLOEXEC);
    timers->ring_size = LARGEST_RING;
    while (timers->ring_size > SMALLEST_RING && timers->ring_size * cpus > ALL_RINGS)
        timers->ring_size /= 2;
    timers->periods[0] = 1e9 / lasting_rate * GOLDEN_RATIO;
    timers->periods[1] = 1e9 / lasting_rate * GOLDEN_RATIO * GOLDEN_RATIO;
    if (opening_rate > lasting_rate + 1)
        timers->periods[OPENING_TIMER] = 1e9 / (opening_rate - lasting_rate);
    timers->lasting_rate = lasting_rate;
    timers->sees_kernel = true;
    return timers;
}

Timers *timers_open(const Step *step, TimerFacts *facts)
{
    const int cpus = MAX(hwloc_bitmap_weight(step->cpus), 1);
    const double rate = MIN(CPU_RATE, (double)STEP_RATE / cpus), interrupt = measure_interrupt();
    const double affordable = interrupt > 0 ? INTERRUPT_SHARE * 1e9 / interrupt : rate;
    Timers *timers = timers_new(cpus, rate, MIN(rate, affordable));
    *facts = (TimerFacts){.sample_seconds = 1 / rate, .interrupt = interrupt};
    allow_many_descriptors();
    if (!watch_cgroup(timers, step) && !watch_tasks(timers, step, &facts->partial)) {
        const int cause = errno;
        timers_close(timers);
        errno = cause;
        return NULL;
    }
    facts->sees_kernel = timers->sees_kernel;
    return timers;
}

void timers_close(Timers *timers)
{
    for (size_t which = 0; which < TIMER_COUNT; which++)
        g_array_unref(timers->descriptors[which]);
    g_array_unref(timers->rings);
    g_hash_table_unref(timers->ring_of_cpu);
    close(timers->epoll);
    g_free(timers);
}

double timers_end_opening(Timers *timers)
{
    g_array_set_size(timers->descriptors[OPENING_TIMER], 0);
    return 1 / timers->lasting_rate;
}

int timers_descriptor(const Timers *timers)
{
    return timers->epoll;
}

void timers_read(Timers *timers, EventHandler *handler, void *data)
{
    struct epoll_event ready[64];
    while (epoll_wait(timers->epoll, ready, G_N_ELEMENTS(ready), 0) == G_N_ELEMENTS(ready))
        continue;
    rings_read((const Ring *)timers->rings->data, timers->rings->len, handler, data);
}
