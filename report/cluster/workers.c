/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "report/cluster/workers.h"

#include "common/descriptor.h"
#include "common/error.h"
#include "common/sandbox.h"
#include "common/units.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    MAX_WORKERS = 16, /* a login node is shared */
    MAX_BATCH = 500,  /* folders for one child */
    MAX_REPLY_BYTES = 64 << 20,
    READ_BYTES = 64 << 10,
    TICK_MILLISECONDS = 200,
    EXIT_NOT_CONFINED = 77,
};

/* A child replies to the tasks from next to end in turn, each with a length and then the bytes. */
typedef struct {
    pid_t pid; /* 0: there is no child now */
    int pipe;
    size_t next, end;
    GByteArray *received;
    double silence; /* seconds that we have waited for its next reply */
} Worker;

typedef struct {
    const Workers *settings;
    const Chore *chore;
    const Folder *folders;
    size_t count, assigned, done;
    size_t size;
    Worker workers[MAX_WORKERS];
} Pool;

static size_t home_length(const Folder *folder)
{
    return strcspn(folder->path, "/");
}

static bool enter_home(const Folder *folder)
{
    g_autofree char *name = g_strndup(folder->path, home_length(folder));
    g_auto(Descriptor) home = open(name, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    return home >= 0 && fchdir(home) == 0;
}

/* The owner may be unable to reach the store's path, and root unable to enter a home on NFS. */
static bool become_owner(const char *store, const Folder *folder)
{
    if (chdir(store) < 0)
        return false;
    const bool entered = enter_home(folder);
    return sandbox_become(folder->owner) && (entered || enter_home(folder));
}

G_GNUC_NORETURN static void serve(const Pool *pool, const Worker *worker, int reply, pid_t parent)
{
    sandbox_isolate(reply);
    FILE *stream = fdopen(SANDBOX_REPLY_FD, "w");
    /* A change of user clears the signal, so it is set afterwards. */
    if (!stream || !become_owner(pool->settings->store, &pool->folders[worker->next]) ||
        prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(EXIT_NOT_CONFINED);
    for (size_t task = worker->next; task < worker->end; task++) {
        const Folder *folder = &pool->folders[task];
        const char *name = folder->path + home_length(folder) + 1;
        g_autoptr(GVariant) result =
            g_variant_ref_sink(pool->chore->work(name, task, pool->chore->data));
        const guint64 size = g_variant_get_size(result);
        fwrite(&size, sizeof size, 1, stream);
        fwrite(g_variant_get_data(result), 1, size, stream);
        if (fflush(stream) != 0)
            _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
}

static bool belong_together(const Folder *a, const Folder *b)
{
    return a->owner == b->owner && strncmp(a->path, b->path, home_length(a) + 1) == 0;
}

/* Batches shrink towards the end, so that all workers finish at about the same time. */
static void assign_batch(Pool *pool, Worker *worker)
{
    const size_t left = pool->count - pool->assigned;
    const size_t most = MIN(left / pool->size / 2 + 1, MAX_BATCH);
    worker->next = pool->assigned;
    while (pool->assigned < pool->count && pool->assigned - worker->next < most &&
           belong_together(&pool->folders[worker->next], &pool->folders[pool->assigned]))
        pool->assigned++;
    worker->end = pool->assigned;
}

static bool start_child(const Pool *pool, Worker *worker, GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(error, "cannot start a worker");
    g_auto(Descriptor) ours = ends[0];
    g_auto(Descriptor) theirs = ends[1];
    const pid_t parent = getpid(), child = fork();
    if (child < 0)
        return fail_errno(error, "cannot start a worker");
    if (child == 0)
        serve(pool, worker, theirs, parent);
    *worker = (Worker){child, g_steal_fd(&ours), worker->next, worker->end, g_byte_array_new(), 0};
    return true;
}

/* Returns its status. */
static int end_child(Worker *worker)
{
    int status = 0;
    kill(worker->pid, SIGKILL);
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(worker->pipe);
    g_byte_array_unref(worker->received);
    worker->pid = 0;
    return status;
}

static bool finish_task(Pool *pool, Worker *worker, GVariant *reply, const char *failure,
                        GError **error)
{
    pool->done++;
    worker->silence = 0;
    return pool->chore->take(worker->next++, reply, failure, pool->chore->data, error);
}

static bool give_up(Pool *pool, Worker *worker, GError **error)
{
    const bool timed_out = worker->silence > pool->settings->timeout;
    const int status = end_child(worker);
    g_autofree char *failure = NULL;
    if (timed_out)
        failure = g_strdup_printf("reading it took more than %s; --timeout allows more",
                                  duration(pool->settings->timeout).text);
    else if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_CONFINED)
        failure = g_strdup("it cannot be reached with its owner's rights");
    else
        failure = g_strdup_printf("its reader died (%s)",
                                  WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "no reply");
    return finish_task(pool, worker, NULL, failure, error);
}

static bool take_replies(Pool *pool, Worker *worker, GError **error)
{
    GByteArray *received = worker->received;
    guint64 size;
    while (worker->next < worker->end && received->len >= sizeof size) {
        memcpy(&size, received->data, sizeof size);
        if (size > MAX_REPLY_BYTES)
            return give_up(pool, worker, error);
        if (received->len - sizeof size < size)
            break;
        g_autoptr(GBytes) bytes = g_bytes_new(received->data + sizeof size, size);
        g_autoptr(GVariant) reply = g_variant_ref_sink(
            g_variant_new_from_bytes(G_VARIANT_TYPE(pool->chore->reply_type), bytes, FALSE));
        g_byte_array_remove_range(received, 0, sizeof size + size);
        if (!finish_task(pool, worker, reply, NULL, error))
            return false;
    }
    if (worker->next == worker->end)
        end_child(worker);
    return true;
}

static bool attend(Pool *pool, Worker *worker, bool is_readable, GError **error)
{
    if (worker->silence > pool->settings->timeout)
        return give_up(pool, worker, error);
    if (!is_readable)
        return true;
    guint8 bytes[READ_BYTES];
    const ssize_t count = read(worker->pipe, bytes, sizeof bytes);
    if (count <= 0)
        return give_up(pool, worker, error);
    g_byte_array_append(worker->received, bytes, count);
    return take_replies(pool, worker, error);
}

static bool turn(Pool *pool, GError **error)
{
    struct pollfd pipes[MAX_WORKERS];
    for (size_t w = 0; w < pool->size; w++) {
        Worker *worker = &pool->workers[w];
        if (worker->next == worker->end)
            assign_batch(pool, worker);
        if (!worker->pid && worker->next < worker->end && !start_child(pool, worker, error))
            return false;
        pipes[w] = (struct pollfd){.fd = worker->pid ? worker->pipe : -1, .events = POLLIN};
    }
    /* Time for which we were stopped, or busy, is not a worker's fault. */
    const gint64 before = g_get_monotonic_time();
    poll(pipes, pool->size, TICK_MILLISECONDS);
    const double waited = MIN(g_get_monotonic_time() - before, TICK_MILLISECONDS * 1000) / 1e6;
    for (size_t w = 0; w < pool->size; w++) {
        pool->workers[w].silence += waited;
        if (pool->workers[w].pid && !attend(pool, &pool->workers[w], pipes[w].revents, error))
            return false;
    }
    pool->settings->progress(pool->chore->activity, pool->done, pool->count);
    return true;
}

static size_t usable_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MAX_WORKERS;
}

bool workers_run(const Workers *workers, const Chore *chore, const GArray *folders, GError **error)
{
    Pool pool = {workers, chore, (const Folder *)(void *)folders->data, folders->len,
                 .size = CLAMP(usable_cpus(), 2, MAX_WORKERS)};
    bool sound = true;
    while (sound && pool.done < pool.count)
        sound = turn(&pool, error);
    for (size_t w = 0; w < pool.size; w++) {
        if (pool.workers[w].pid)
            end_child(&pool.workers[w]);
    }
    return sound;
}
