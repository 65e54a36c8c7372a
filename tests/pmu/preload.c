/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Preloaded, this puts the machine in $PMU_MACHINE under the real liblikwid. Its CPUs' registers
 * come from model.c, and the files that describe or change the real machine from its folder. */
#include "tests/pmu/model.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static __typeof__(name) *next;                                                             \
        if (!next)                                                                                 \
            next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        next;                                                                                      \
    })

enum {
    MAX_DESCRIPTORS = 1 << 16,
    RDPMC_PROBE_US = 100
};

typedef struct {
    enum {
        ORDINARY,
        REGISTERS,
        PERF_EVENT
    } kind;
    int cpu;
    unsigned event;
} Device;

static const char *machine;
static Device devices[MAX_DESCRIPTORS];

__attribute__((constructor)) static void load(void)
{
    const char *folder = getenv("PMU_MACHINE");
    if (folder)
        model_load(folder);
    machine = folder;
}

static const char *redirect(const char *path, char buffer[PATH_MAX])
{
    static const char *const patterns[] = {
        "/dev/cpu/*",
        "/dev/mem",
        "/dev/msr*",
        "/etc/likwid*",
        "*/likwid_topo.cfg",
        "/proc/bus/pci*",
        "/proc/sys/kernel/nmi_watchdog",
        "/sys/bus/event_source/*",
        "/sys/bus/pci/devices/*",
        "/sys/devices/system/cpu/online",
        "/sys/devices/system/cpu/present",
        "/var/run/likwid*",
    };
    for (size_t i = 0; machine && i < sizeof patterns / sizeof *patterns; i++) {
        if (fnmatch(patterns[i], path, 0) == 0) {
            const bool is_topology = strstr(path, "/likwid_topo.cfg") != NULL;
            snprintf(buffer, PATH_MAX, "%s/root%s", machine,
                     is_topology ? "/etc/likwid_topo.cfg" : path);
            return buffer;
        }
    }
    return path;
}

static int note_device(int fd, Device device)
{
    if (fd >= 0 && fd < MAX_DESCRIPTORS)
        devices[fd] = device;
    return fd;
}

static const Device *find_device(int fd, unsigned kind)
{
    return fd >= 0 && fd < MAX_DESCRIPTORS && devices[fd].kind == kind ? &devices[fd] : NULL;
}

int open(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    const mode_t mode = va_arg(arguments, mode_t);
    va_end(arguments);
    Device device = {ORDINARY};
    if (machine && fnmatch("/dev/cpu/*/msr", file, 0) == 0)
        device = (Device){.kind = REGISTERS, .cpu = atoi(file + strlen("/dev/cpu/"))};
    return note_device(REAL(open)(redirect(file, (char[PATH_MAX]){0}), oflag, mode), device);
}

int close(int fd)
{
    return REAL(close)(note_device(fd, (Device){ORDINARY}));
}

FILE *fopen(const char *filename, const char *modes)
{
    return REAL(fopen)(redirect(filename, (char[PATH_MAX]){0}), modes);
}

int access(const char *name, int type)
{
    return REAL(access)(redirect(name, (char[PATH_MAX]){0}), type);
}

int stat(const char *file, struct stat *buf)
{
    return REAL(stat)(redirect(file, (char[PATH_MAX]){0}), buf);
}

/* A register costs one real system call, as it does on hardware; only the interrupt is missing. */
ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    const Device *device = find_device(fd, REGISTERS);
    const ssize_t size = REAL(pread)(fd, buf, nbytes, offset);
    if (device && size == sizeof(uint64_t))
        *(uint64_t *)buf = model_read(device->cpu, (uint32_t)offset);
    return size;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    const Device *device = find_device(fd, REGISTERS);
    const ssize_t size = REAL(pwrite)(fd, buf, n, offset);
    if (device && size == sizeof(uint64_t))
        model_write(device->cpu, (uint32_t)offset, *(const uint64_t *)buf);
    return size;
}

__typeof__(open) open64 __attribute__((alias("open")));
__typeof__(pread) pread64 __attribute__((alias("pread")));
__typeof__(pwrite) pwrite64 __attribute__((alias("pwrite")));

/* A generic event that shares its counter, and so counts half of the time. */
ssize_t read(int fd, void *buf, size_t nbytes)
{
    const Device *device = find_device(fd, PERF_EVENT);
    if (!device)
        return REAL(read)(fd, buf, nbytes);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const uint64_t enabled = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    const uint64_t totals[] = {(uint64_t)(model_generic_count(device->cpu, device->event) / 2),
                               enabled, enabled / 2};
    const size_t size = nbytes < sizeof totals ? nbytes : sizeof totals;
    memcpy(buf, totals, size);
    return (ssize_t)size;
}

long syscall(long sysno, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, sysno);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (!machine || sysno != SYS_perf_event_open)
        return REAL(syscall)(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
    const struct perf_event_attr *attributes = (const struct perf_event_attr *)words[0];
    const Device device = {PERF_EVENT, (int)words[2] < 0 ? 0 : (int)words[2],
                           (unsigned)attributes->config};
    if (attributes->type == PERF_TYPE_HARDWARE &&
        model_generic_count(device.cpu, device.event) >= 0)
        return note_device(REAL(open)("/dev/null", O_RDONLY), device);
    errno = ENOENT;
    return -1;
}

/* The process may run on all of the machine's CPUs, and pins itself to none. */
int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    if (!machine || (pid != 0 && pid != getpid()))
        return REAL(sched_getaffinity)(pid, cpusetsize, cpuset);
    CPU_ZERO_S(cpusetsize, cpuset);
    for (int cpu = 0; cpu < model_cpu_count(); cpu++)
        CPU_SET_S((size_t)cpu, cpusetsize, cpuset);
    return 0;
}

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    return machine ? 0 : REAL(sched_setaffinity)(pid, cpusetsize, cpuset);
}

long sysconf(int name)
{
    if (machine && (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN))
        return model_cpu_count();
    return REAL(sysconf)(name);
}

/* LIKWID's probe sleeps so long once RDPMC has worked. It must not, or real counters get read. */
int usleep(useconds_t useconds)
{
    if (machine && useconds == RDPMC_PROBE_US)
        _exit(EXIT_FAILURE);
    return REAL(usleep)(useconds);
}

double timer_print(const uint64_t ticks[2]);

/* LIKWID's seconds between two time stamps. Its own idea of their rate depends on the host: 5.5
 * asks CPUID, which in many guests says 0, and 5.2 calibrates badly on a busy machine. */
double timer_print(const uint64_t ticks[2])
{
    return (double)(ticks[1] - ticks[0]) / model_tick_rate();
}
