/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/os/threads.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLES_UNTIL_ASLEEP = 8,
    SAMPLES_BETWEEN_SEARCHES = 16,
    SAMPLES_BETWEEN_MIGRATION_COUNTS = 8,
};

/* About what it costs to look at a sleeping thread. A search that would cost more than it
 * explains is put off, though not for ever: the thread may have forked. */
static const double SEARCH_SECONDS = 4e-6;

static void close_files(Thread *thread)
{
    kernel_file_close(&thread->schedstat_file);
    kernel_file_close(&thread->stat_file);
    kernel_file_close(&thread->sched_file);
    kernel_file_close(&thread->children_file);
}

static void free_thread(void *thread)
{
    close_files(thread);
    g_free(thread);
}

void threads_init(Threads *threads, pid_t pid)
{
    *threads = (Threads){
        .pid = pid,
        .all = g_hash_table_new_full(NULL, NULL, NULL, free_thread),
        .awake = g_ptr_array_new(),
    };
}

void threads_clear(Threads *threads)
{
    g_ptr_array_unref(threads->awake);
    g_hash_table_unref(threads->all);
}

static bool read_file(const Threads *threads, const Thread *thread, KernelFile *file,
                      const char *name, FileText *content)
{
    return kernel_file_read(file, content, "/proc/%d/task/%d/%s", threads->pid, thread->tid, name);
}

static void read_position(const Threads *threads, Thread *thread, const ProcStat *process)
{
    FileText content;
    ProcStat stat = *process;
    if (thread->tid == threads->pid ||
        (read_file(threads, thread, &thread->stat_file, "stat", &content) &&
         proc_stat_parse(content.text, &stat))) {
        thread->state = stat.state;
        thread->cpu = stat.cpu;
        if (stat.state != 'R')
            thread->sleeps_on_io = stat.state == 'D';
    }
}

/* The dearest file of a thread. One that stays on its CPU is only checked now and then. */
static void read_migrations(const Threads *threads, Thread *thread, bool moved)
{
    if (!moved && thread->migration_skips-- > 0)
        return;
    FileText content;
    if (!read_file(threads, thread, &thread->sched_file, "sched", &content))
        return;
    const double total = keyed_number(content.text, "se.nr_migrations");
    thread->migrations = fdim(total, thread->migrations_seen);
    thread->migrations_seen = total;
    thread->migration_skips = thread->migrations > 0 ? 0 : SAMPLES_BETWEEN_MIGRATION_COUNTS - 1;
}

/* False if the thread has ended. */
static bool read_thread(Threads *threads, Thread *thread, const ProcStat *process)
{
    FileText content;
    SchedStat now;
    if (!read_file(threads, thread, &thread->schedstat_file, "schedstat", &content) ||
        !sched_stat_parse(content.text, &now))
        return false;
    thread->run = fdim(now.run_seconds, thread->seen.run_seconds);
    thread->wait = fdim(now.wait_seconds, thread->seen.wait_seconds);
    threads->unexplained -= thread->run;
    const int last_cpu = thread->cpu;
    if (thread->run > 0)
        read_position(threads, thread, process);
    /* It can have moved only if it was put on a CPU anew. */
    if (now.slices != thread->seen.slices)
        read_migrations(threads, thread, thread->cpu != last_cpu);
    thread->seen = now;
    return true;
}

static void update_awake(Threads *threads, const ProcStat *process, bool process_ran)
{
    for (guint i = threads->awake->len; i-- > 0;) {
        Thread *thread = threads->awake->pdata[i];
        thread->run = thread->wait = thread->migrations = 0;
        if (process_ran && !read_thread(threads, thread, process)) {
            g_ptr_array_remove_index_fast(threads->awake, i);
            g_hash_table_remove(threads->all, GINT_TO_POINTER(thread->tid));
        } else if (thread->run > 0 || thread->state == 'R' || thread->state == 'D') {
            thread->idle_samples = 0;
        } else if (++thread->idle_samples == SAMPLES_UNTIL_ASLEEP) {
            g_ptr_array_remove_index_fast(threads->awake, i);
            thread->awake = false;
            close_files(thread);
        }
    }
}

static void add_unknown(Threads *threads)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", threads->pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        const pid_t tid = (pid_t)strtol(name, NULL, 10);
        if (!g_hash_table_contains(threads->all, GINT_TO_POINTER(tid))) {
            Thread *thread = g_new0(Thread, 1);
            thread->tid = tid;
            g_hash_table_insert(threads->all, GINT_TO_POINTER(tid), thread);
        }
    }
}

static void search_sleepers(Threads *threads, const ProcStat *process)
{
    threads->unsearched = 0;
    add_unknown(threads);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, threads->all);
    for (Thread *thread; g_hash_table_iter_next(&iterator, NULL, (void **)&thread);) {
        if (thread->awake)
            continue;
        const bool is_new = thread->seen.slices == 0;
        if (!read_thread(threads, thread, process)) {
            g_hash_table_iter_remove(&iterator);
        } else if (thread->run > 0) {
            thread->awake = true;
            /* Every thread runs once, to start. */
            thread->idle_samples = is_new ? SAMPLES_UNTIL_ASLEEP - 1 : 0;
            g_ptr_array_add(threads->awake, thread);
        } else {
            close_files(thread);
        }
    }
    /* The rest belongs to threads that have ended. */
    threads->unexplained = MIN(threads->unexplained, 0);
}

void threads_update(Threads *threads, const ProcStat *process, double cpu_seconds)
{
    threads->unexplained += cpu_seconds;
    update_awake(threads, process, cpu_seconds > 0);
    const int asleep = process->threads - (int)threads->awake->len;
    const bool overdue = ++threads->unsearched >= SAMPLES_BETWEEN_SEARCHES;
    if (asleep <= 0)
        threads->unexplained = MIN(threads->unexplained, 0);
    else if (threads->unexplained > (overdue ? 1 : asleep) * SEARCH_SECONDS)
        search_sleepers(threads, process);
}

void threads_list_children(const Threads *threads, long newest_id, GArray *pids)
{
    for (guint i = 0; i < threads->awake->len; i++) {
        Thread *thread = threads->awake->pdata[i];
        if (newest_id == 0 || newest_id != thread->listed_at)
            thread->listings = 0;
        thread->listed_at = newest_id;
        /* Twice, since a child has its id a moment before it is in the list. */
        if (thread->run > 0 && thread->listings++ < 2)
            kernel_file_read_ids(&thread->children_file, pids, "/proc/%d/task/%d/children",
                                 threads->pid, thread->tid);
    }
}
