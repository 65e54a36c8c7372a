/* SPDX-License-Identifier: GPL-3.0-or-later */
/* announce FOLDER COMMAND...: started in a collector's place, it leaves a link FOLDER/JOB.STEP to
 * its process id and becomes the command. So a fault can hit a collector from its first moment. */
#include "common/control.h"

#include <glib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >=, 3);
    struct ucred launcher = {0};
    getsockopt(CONTROL_FD, SOL_SOCKET, SO_PEERCRED, &launcher, &(socklen_t){sizeof launcher});

    /* Its title is like "slurmstepd: [42.batch]". */
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", launcher.pid);
    g_autofree char *title = NULL;
    char *step = g_file_get_contents(path, &title, NULL, NULL) ? strchr(title, '[') : NULL;
    if (step) {
        g_autofree char *link = g_build_filename(argv[1], strtok(step, "[] "), NULL);
        g_autofree char *pid = g_strdup_printf("%d", getpid());
        const int taken_by_earlier_run G_GNUC_UNUSED = symlink(pid, link);
    }
    execv(argv[2], argv + 2);
    g_error("cannot run %s", argv[2]);
}
