/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/owner/node_state.h"

#include "common/descriptor.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define WATCHDOG_SETTING "/proc/sys/kernel/nmi_watchdog"
#define WATCHDOG_MARK "watchdog.suspended"

/* Fewer may be the kernel's rounding. */
enum {
    MIN_BUSY_TICKS = 3
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool set_watchdog(char value)
{
    g_auto(Descriptor) file = open(WATCHDOG_SETTING, O_WRONLY | O_CLOEXEC);
    return write(file, &value, 1) == 1;
}

void watchdog_suspend(int folder)
{
    g_auto(Descriptor) file = open(WATCHDOG_SETTING, O_RDWR | O_CLOEXEC);
    char setting;
    if (read(file, &setting, 1) == 1 && setting == '1' &&
        (mknodat(folder, WATCHDOG_MARK, S_IFREG | S_IRUSR, 0) == 0 || errno == EEXIST))
        set_watchdog('0');
}

void watchdog_resume(int folder)
{
    if (faccessat(folder, WATCHDOG_MARK, F_OK, 0) == 0 && set_watchdog('1'))
        unlinkat(folder, WATCHDOG_MARK, 0);
}

cpu_set_t user_time_busy_cpus(UserTime *time)
{
    const gint64 now = g_get_monotonic_time();
    const double passed =
        (double)(now - time->read_at) / G_USEC_PER_SEC * (double)sysconf(_SC_CLK_TCK);
    cpu_set_t busy = {0};
    g_autoptr(FILE) file = fopen("/proc/stat", "re");
    char line[256];
    while (file && fgets(line, sizeof line, file) && g_str_has_prefix(line, "cpu")) {
        char *field = line + strlen("cpu");
        if (!g_ascii_isdigit(*field))
            continue;
        const guint64 cpu = g_ascii_strtoull(field, &field, 10);
        guint64 ticks = g_ascii_strtoull(field, &field, 10);
        ticks += g_ascii_strtoull(field, NULL, 10); /* those of niced processes */
        if (cpu >= MAX_CPUS)
            break;
        if (time->read_at && (double)(ticks - time->ticks[cpu]) > MAX(passed / 2, MIN_BUSY_TICKS))
            CPU_SET(cpu, &busy);
        time->ticks[cpu] = ticks;
    }
    time->read_at = now;
    return busy;
}
