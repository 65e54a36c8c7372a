/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Counts through liblikwid, 5.2 to 5.5. Only raw counts are taken from it: its formulas cost a
 * hundred times more than the counting, and its clock may be wrong in a guest. */
#include "collector/owner/backend.h"
#include "common/descriptor.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <likwid.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define FIRST_MSR_DEVICE "/dev/cpu/0/msr"
#define RDPMC_SETTING "/sys/bus/event_source/devices/cpu/rdpmc"

enum {
    INTERRUPT_US = 1000
};

static const Group *our_groups;
static GArray *group_ids; /* int: LIKWID's for each of ours */
static int selected;
static bool refused[EVENTSET_MAX_COUNTERS]; /* by the kernel, in the selected group */

static bool uses_perf_event(void)
{
    return get_configuration()->daemonMode == ACCESSMODE_PERF;
}

/* 0 from an old LIKWID, which does not tell. */
static int version_part(const char *function)
{
    int (*get)(void) = dlsym(RTLD_DEFAULT, function);
    return get ? get() : 0;
}

static bool is_at_least(const char *release)
{
    g_autofree char *own = g_strdup_printf("%d.%d.%d", version_part("likwid_getMajorVersion"),
                                           version_part("likwid_getMinorVersion"),
                                           version_part("likwid_getBugfixVersion"));
    return strverscmp(own, release) >= 0;
}

static bool must_stay_unused(const Counter *counter)
{
    /* The kernel pairs AMD's flop counters itself. One more would make it share them all out in
     * time, which LIKWID does not notice. */
    if (uses_perf_event())
        return g_str_equal(counter->event->name, "MERGE");
    /* Earlier releases take one count register of AMD's memory controllers for the next one's
     * control, and reach only half of the channels. */
    return g_str_has_prefix(counter->counter, "UMC") && !is_at_least("5.5.2");
}

/* LIKWID drops an unknown counter, and keeps the others in their places. */
static char *event_string(const Group *group)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < group->count; i++) {
        const Counter *counter = &group->counters[i];
        g_string_append_printf(text, "%s%s:%s%s", i > 0 ? "," : "", counter->event->name,
                               must_stay_unused(counter) ? "NONE" : counter->counter,
                               counter->event->options);
    }
    return g_string_free(text, false);
}

/* Where any process may use RDPMC, LIKWID 5.2 moves to each CPU to read it, and reads the wrong
 * one if a cpuset forbids the move. */
static bool can_read(const cpu_set_t *cpus)
{
    g_autofree char *setting = NULL;
    if (!g_file_get_contents(RDPMC_SETTING, &setting, NULL, NULL) || setting[0] != '2')
        return true;
    cpu_set_t allowed;
    return sched_setaffinity(0, sizeof *cpus, cpus) == 0 &&
           sched_getaffinity(0, sizeof allowed, &allowed) == 0 && cpus_cover(allowed, *cpus);
}

static bool likwid_open(const cpu_set_t *cpus, const Group *groups, int count)
{
    int list[MAX_CPUS], cpu_count = 0;
    FOR_EACH_CPU(cpu, cpus)
    {
        if ((unsigned)cpu >= get_cpuTopology()->numHWThreads)
            return false;
        list[cpu_count++] = cpu;
    }
    if (!can_read(cpus) || perfmon_init(cpu_count, list) != 0)
        return false;
    our_groups = groups;
    group_ids = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < count; i++) {
        g_autofree char *events = event_string(&groups[i]);
        const int id = perfmon_addEventSet(events);
        if (id < 0)
            return false;
        g_array_append_val(group_ids, id);
    }
    return true;
}

/* An event that the kernel refuses counts zero. LIKWID says so only on standard error. */
static bool set_up_perf_events(const Group *group)
{
    g_auto(Descriptor) log = memfd_create("likwid", MFD_CLOEXEC);
    if (dup2(log, STDERR_FILENO) < 0 || perfmon_setupCounters(selected) != 0)
        return false;
    const size_t size = (size_t)lseek(log, 0, SEEK_CUR);
    g_autofree char *text = g_malloc0(size + 1);
    if (pread(log, text, size, 0) < 0)
        return false;
    for (size_t i = 0; i < group->count; i++) {
        g_autofree char *complaint =
            g_strdup_printf("Setup of event %s ", group->counters[i].event->name);
        refused[i] = strstr(text, complaint) != NULL;
    }
    return true;
}

static bool likwid_select(int group)
{
    selected = g_array_index(group_ids, int, group);
    return uses_perf_event() ? set_up_perf_events(&our_groups[group])
                             : perfmon_setupCounters(selected) == 0;
}

static bool likwid_start(void)
{
    return perfmon_startCounters() == 0;
}

static bool likwid_stop(void)
{
    return perfmon_stopCounters() == 0;
}

/* For a counter that LIKWID has dropped, the last result is 0 and only the total is NAN. */
static double likwid_count(int counter, int rank)
{
    const double count = perfmon_getLastResult(selected, counter, rank);
    const bool is_dropped = count == 0 && isnan(perfmon_getResult(selected, counter, rank));
    return is_dropped || refused[counter] ? NAN : count;
}

static void on_alarm(int number G_GNUC_UNUSED)
{
}

/* LIKWID sleeps for a second to calibrate a clock that we do not use. Signals cut that short. */
static void skip_calibration(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, INTERRUPT_US}, {0, INTERRUPT_US}}, NULL);
    timer_init();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

const Backend *likwid_backend(void)
{
    static Backend backend = {.open = likwid_open,
                              .select = likwid_select,
                              .start = likwid_start,
                              .stop = likwid_stop,
                              .count = likwid_count,
                              .close = perfmon_finalize,
                              .needs_all_counters = true};
    /* Who else uses the counters is known before they are opened; the rest are leftovers. */
    g_setenv("LIKWID_FORCE", "1", true);
    g_setenv("LIKWID_NO_RDPMC", "1", true);
    if (init_configuration() != 0)
        return NULL;
    if (!uses_perf_event()) {
        /* The access daemon only lends its privilege, at ten times the cost. */
        g_auto(Descriptor) device = open(FIRST_MSR_DEVICE, O_RDWR | O_CLOEXEC);
        backend.is_direct = device >= 0;
        if (device < 0 && errno == ENOENT)
            return NULL;
    }
    if (topology_init() != 0 || !get_cpuInfo()->short_name)
        return NULL;
    if (backend.is_direct)
        HPMmode(ACCESSMODE_DIRECT);
    skip_calibration();
    Dl_info library;
    if (dladdr(get_cpuInfo(), &library))
        backend.library = library.dli_fname;
    backend.architecture = get_cpuInfo()->short_name;
    return &backend;
}
