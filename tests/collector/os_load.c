/* SPDX-License-Identifier: GPL-3.0-or-later */
/* os-load ACTION AMOUNT...: does known things to the operating system, one after the other. Work
 * is counted in CPU time, so the totals are the same on a busy machine. */
#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const double MEGABYTE = 1e6;
static const double BRIEF_SECONDS = 0.005;

static int team_size = 1;
static volatile char *shared;
static size_t shared_size;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *spin_thread(void *seconds)
{
    for (const double end = thread_seconds() + *(double *)seconds; thread_seconds() < end;) {
        for (volatile int i = 0; i < 20000; i++)
            continue;
    }
    return NULL;
}

static void set_team(double threads)
{
    team_size = (int)threads;
}

static void spin(double seconds)
{
    g_autofree pthread_t *team = g_new0(pthread_t, team_size);
    for (int i = 1; i < team_size; i++)
        g_assert_cmpint(pthread_create(&team[i], NULL, spin_thread, &seconds), ==, 0);
    spin_thread(&seconds);
    for (int i = 1; i < team_size; i++)
        pthread_join(team[i], NULL);
}

static void rest(double seconds)
{
    g_usleep((gulong)(seconds * G_USEC_PER_SEC));
}

static void *sleep_thread(void *unused)
{
    pause();
    return unused;
}

static void start_pool(double threads)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    pthread_t thread;
    for (int i = 0; i < threads; i++)
        g_assert_cmpint(pthread_create(&thread, &attributes, sleep_thread, NULL), ==, 0);
}

static void run_brief_children(double seconds)
{
    for (int i = 0; i < seconds / BRIEF_SECONDS; i++) {
        if (fork() == 0) {
            spin(BRIEF_SECONDS - thread_seconds());
            _exit(0);
        }
        wait(NULL);
    }
}

static void spawn_others(double seconds)
{
    char name[] = "true";
    pid_t child;
    for (const gint64 end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
         g_get_monotonic_time() < end; wait(NULL))
        g_assert_cmpint(posix_spawnp(&child, name, NULL, NULL, (char *[]){name, NULL}, environ), ==,
                        0);
}

static void start_daemon(double seconds)
{
    if (fork() == 0) {
        if (daemon(1, 1) == 0)
            spin(seconds);
        _exit(0);
    }
    wait(NULL);
}

static char *map(double megabytes, int kind)
{
    char *pages = mmap(NULL, (size_t)(megabytes * MEGABYTE), PROT_READ | PROT_WRITE,
                       kind | MAP_ANONYMOUS, -1, 0);
    g_assert_true(pages != MAP_FAILED);
    return memset(pages, 1, (size_t)(megabytes * MEGABYTE));
}

static void hold(double megabytes)
{
    map(megabytes, MAP_PRIVATE);
}

static void hold_briefly(double megabytes)
{
    munmap(map(megabytes, MAP_PRIVATE), (size_t)(megabytes * MEGABYTE));
}

static void share(double megabytes)
{
    shared = map(megabytes, MAP_SHARED);
    shared_size = (size_t)(megabytes * MEGABYTE);
}

/* The copies map the shared memory, and go on with the remaining actions. */
static void fork_copies(double copies)
{
    for (int i = 0; i < copies && fork() != 0; i++)
        continue;
    for (size_t at = 0; at < shared_size; at += (size_t)getpagesize())
        shared[at] = 2;
}

static void stop_self(double seconds)
{
    timer_t timer;
    struct sigevent resume = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    g_assert_cmpint(timer_create(CLOCK_MONOTONIC, &resume, &timer), ==, 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = (time_t)seconds}, NULL);
    raise(SIGSTOP);
}

static const struct {
    const char *name;
    void (*act)(double amount);
} actions[] = {
    {"team", set_team},
    {"spin", spin},
    {"rest", rest},
    {"pool", start_pool},
    {"brief", run_brief_children},
    {"hold", hold},
    {"peak", hold_briefly},
    {"share", share},
    {"daemon", start_daemon},
    {"fork", fork_copies},
    {"stop", stop_self},
    {"spawn", spawn_others},
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i += 2) {
        size_t a = 0;
        while (a < G_N_ELEMENTS(actions) && strcmp(argv[i], actions[a].name) != 0)
            a++;
        g_assert_true(a < G_N_ELEMENTS(actions) && i + 1 < argc);
        actions[a].act(strtod(argv[i + 1], NULL));
    }
    while (wait(NULL) > 0)
        continue;
    return EXIT_SUCCESS;
}
