/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf-counters: the one owner of a node's hardware counters. The first collector that needs it
 * starts it, and it ends soon after the last has gone. docs/counters.md says how it behaves. */
#include "collector/counters/rendezvous.h"
#include "collector/counters/series.h"
#include "collector/owner/clients.h"
#include "collector/owner/pmu.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* The next step often follows at once. */
static const double LINGER_SECONDS = 2;
/* However often steps begin or somebody opens the library, turns are this far apart. */
static const gulong MIN_TURN_US = 20000;

enum {
    WATCH_LISTENER,
    WATCH_SIGNALS,
    WATCH_LIBRARY,
    WATCH_CLIENTS
};

typedef struct {
    int folder;
    int signals;
    int library; /* reports that a process has opened liblikwid */
    GPtrArray *sets;
    GPtrArray *clients;
    bool has_tried_likwid, has_tried_generic;
    Pmu *pmu; /* NULL before the first client, and if nothing can be counted */
    Gap gap;  /* why nothing can */
    bool alarmed, terminated;
} Server;

static void choose_backend(Server *server)
{
    const Subscription *step = &((const Client *)server->clients->pdata[0])->step;
    if (!server->has_tried_likwid) {
        server->has_tried_likwid = true;
        const Backend *likwid = likwid_backend();
        if (likwid &&
            (server->pmu = pmu_new(likwid, server->sets, &step->layout, server->folder))) {
            if (likwid->library)
                inotify_add_watch(server->library, likwid->library, IN_OPEN);
            return;
        }
    }
    if (!server->has_tried_generic) {
        server->has_tried_generic = true;
        const Backend *generic = generic_backend(cpus_next(&step->cpus, -1), &server->gap);
        if (generic)
            server->pmu = pmu_new(generic, server->sets, &step->layout, server->folder);
        else
            rendezvous_set_verdict(server->folder, server->gap);
    }
}

static void turn_away(const Server *server)
{
    static Report report;
    report.gap = (int32_t)server->gap;
    for (guint i = 0; i < server->clients->len; i++)
        client_send(server->clients->pdata[i], &report);
    g_ptr_array_set_size(server->clients, 0);
}

/* Returns the seconds until the next turn. */
static double take_turn(Server *server)
{
    guint served = server->clients->len;
    clients_accept(server->clients, LISTENER_FD);
    for (;; served = 0) {
        if (!server->pmu && server->clients->len > 0)
            choose_backend(server);
        if (!server->pmu) {
            turn_away(server);
            return 0;
        }
        const double seconds = pmu_turn(server->pmu, server->clients, served, server->alarmed);
        if (!pmu_is_useless(server->pmu)) {
            clients_remove_gone(server->clients);
            return server->clients->len > 0 ? seconds : LINGER_SECONDS;
        }
        g_clear_pointer(&server->pmu, pmu_free);
    }
}

/* Returns when the time is up, or earlier for anything that changes what should be counted. */
static void wait_for_turn(Server *server, double seconds)
{
    const gint64 began = g_get_monotonic_time();
    const guint count = WATCH_CLIENTS + server->clients->len;
    g_autofree struct pollfd *watches = g_new0(struct pollfd, count);
    watches[WATCH_LISTENER] = (struct pollfd){LISTENER_FD, POLLIN, 0};
    watches[WATCH_SIGNALS] = (struct pollfd){server->signals, POLLIN, 0};
    watches[WATCH_LIBRARY] = (struct pollfd){server->library, POLLIN, 0};
    for (guint i = 0; i < server->clients->len; i++)
        watches[WATCH_CLIENTS + i].fd = ((const Client *)server->clients->pdata[i])->connection;
    poll(watches, count, (int)(seconds * 1000));

    for (guint i = 0; i < server->clients->len; i++)
        ((Client *)server->clients->pdata[i])->has_left = watches[WATCH_CLIENTS + i].revents != 0;
    server->terminated = watches[WATCH_SIGNALS].revents != 0;
    server->alarmed = watches[WATCH_LIBRARY].revents != 0;
    const gulong waited = (gulong)(g_get_monotonic_time() - began);
    if (server->pmu && waited < MIN_TURN_US)
        g_usleep(MIN_TURN_US - waited);
    for (char events[4096]; server->alarmed && read(server->library, events, sizeof events) > 0;)
        continue;
}

static void serve(Server *server)
{
    for (int idle_turns = 0; !server->terminated;) {
        const double seconds = take_turn(server);
        idle_turns = server->clients->len > 0 ? 0 : idle_turns + 1;
        if (idle_turns > 1) {
            /* A successor may start the moment the socket is gone. */
            g_clear_pointer(&server->pmu, pmu_free);
            if (rendezvous_close(server->folder, LISTENER_FD))
                return;
            server->has_tried_likwid = server->has_tried_generic = false;
        }
        wait_for_turn(server, seconds);
    }
    g_clear_pointer(&server->pmu, pmu_free);
}

/* LIKWID 5.2 opens 13 files for each CPU on Ice Lake, and crashes when it cannot. */
static void raise_descriptor_limit(void)
{
    enum {
        WANTED = 16 * MAX_CPUS
    };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    if (limit.rlim_max >= WANTED || setrlimit(RLIMIT_NOFILE, &(struct rlimit){WANTED, WANTED}) != 0)
        setrlimit(RLIMIT_NOFILE, &limit);
}

/* Workers inherit the mask, so that a signal to all of us ends them in order too. */
static int watch_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* For "nperf doctor": prints the event set that LIKWID would count with, or "none", and then
 * "usable" or why the kernel's generic events are not. It programs no counter. */
static int probe(const GPtrArray *sets)
{
    const Backend *likwid = likwid_backend();
    const EventSet *set = likwid ? eventsets_find(sets, likwid->architecture) : NULL;
    Gap gap = GAP_NONE;
    const bool is_usable = generic_backend(sched_getcpu(), &gap) != NULL;
    g_print("%s %s\n", set ? set->name : "none", is_usable ? "usable" : gap_reason(gap));
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) sets = eventsets_load(&error);
    if (!sets) {
        g_printerr("nperf-counters: %s\n", error->message);
        return EXIT_FAILURE;
    }
    if (argc == 2 && g_str_equal(argv[1], "--probe"))
        return probe(sets);

    int is_listening = 0;
    getsockopt(LISTENER_FD, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &(socklen_t){sizeof(int)});
    if (argc != 2 || !is_listening) {
        g_printerr("nperf-counters is started by nperf-collect.\n");
        return EXIT_FAILURE;
    }
    fcntl(LISTENER_FD, F_SETFD, FD_CLOEXEC);
    setsid();
    raise_descriptor_limit();

    g_autoptr(GPtrArray) clients = clients_new();
    Server server = {.folder = open(argv[1], O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                     .signals = watch_signals(),
                     .library = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                     .sets = sets,
                     .clients = clients,
                     .gap = GAP_FAILED};
    serve(&server);
    return EXIT_SUCCESS;
}
