/* SPDX-License-Identifier: GPL-3.0-or-later */
/* pmu-step COLLECTOR CONFIG [PACKET...] -- COMMAND...: runs the command as a step, with the given
 * packets of common/control.h. So a test can name CPUs that this machine does not have. */
#include "common/control.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void tell(int collector, const char *packet)
{
    send(collector, packet, strlen(packet), MSG_NOSIGNAL);
}

static void expect(int collector, const char *word)
{
    char packet[CONTROL_MAX_PACKET] = "";
    if (recv(collector, packet, sizeof packet - 1, 0) < 0 || !g_str_has_prefix(packet, word)) {
        fprintf(stderr, "expected '%s' from the collector, not '%s'\n", word, packet);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    int ends[2];
    if (argc < 5 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return EXIT_FAILURE;
    const char *const collect[] = {argv[1], "--config", argv[2], NULL};
    const int target = CONTROL_FD;
    g_spawn_async_with_pipes_and_fds(NULL, collect, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, -1,
                                     -1, -1, &ends[1], &target, 1, NULL, NULL, NULL, NULL, NULL);
    close(ends[1]);
    char **word = argv + 3;
    for (; word[1] && !g_str_equal(*word, "--"); word++)
        tell(ends[0], *word);
    g_autofree char *task = g_strdup_printf(CONTROL_TASK " 0 %d", getpid());
    tell(ends[0], task);
    tell(ends[0], CONTROL_START);
    expect(ends[0], CONTROL_READY);

    int status = EXIT_FAILURE;
    g_spawn_sync(NULL, word + 1, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    tell(ends[0], CONTROL_STOP);
    expect(ends[0], CONTROL_DONE);
    wait(NULL);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
