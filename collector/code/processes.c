/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/processes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_MAPPINGS = 16384,     /* the kernel does not report unmapping, so stale ones pile up */
    REREAD_PAUSE = 1000000000, /* nanoseconds */
};

struct processes {
    Images *images;
    GHashTable *by_pid;
};

static void clear_mapping(void *mapping)
{
    image_unref(((Mapping *)mapping)->image);
}

static GArray *mappings_new(void)
{
    GArray *mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    g_array_set_clear_func(mappings, clear_mapping);
    return mappings;
}

static void replace_mappings(Process *process, GArray *mappings)
{
    g_array_unref(process->mappings);
    process->mappings = mappings;
    process->shares_mappings = false;
}

static void process_free(void *process)
{
    g_array_unref(((Process *)process)->mappings);
    g_free(process);
}

static Process *add_process(Processes *processes, Process process)
{
    Process *copy = g_memdup2(&process, sizeof process);
    g_hash_table_insert(processes->by_pid, GINT_TO_POINTER(process.pid), copy);
    return copy;
}

Process *processes_get(Processes *processes, pid_t pid)
{
    Process *process = g_hash_table_lookup(processes->by_pid, GINT_TO_POINTER(pid));
    if (process)
        return process;
    return add_process(processes,
                       (Process){.pid = pid, .task = -1, .threads = 1, .mappings = mappings_new()});
}

Processes *processes_new(Images *images, const pid_t *tasks, int task_count)
{
    Processes *processes = g_new(Processes, 1);
    *processes = (Processes){images, g_hash_table_new_full(NULL, NULL, NULL, process_free)};
    for (int task = 0; task < task_count; task++)
        processes_get(processes, tasks[task])->task = task;
    return processes;
}

void processes_free(Processes *processes)
{
    g_hash_table_unref(processes->by_pid);
    g_free(processes);
}

static void insert_part(GArray *mappings, size_t index, Mapping mapping, Span addresses)
{
    mapping.addresses = addresses;
    mapping.image = image_ref(mapping.image);
    g_array_insert_val(mappings, index, mapping);
}

static void own_mappings(Process *process)
{
    GArray *copy = mappings_new();
    for (size_t i = 0; i < process->mappings->len && process->mappings->len < MOST_MAPPINGS; i++) {
        const Mapping mapping = g_array_index(process->mappings, Mapping, i);
        insert_part(copy, i, mapping, mapping.addresses);
    }
    replace_mappings(process, copy);
}

/* Cuts the hole out of the mappings that overlap it. */
static void unmap(GArray *mappings, Span hole)
{
    for (size_t i = spans_first_after(mappings, hole.end - 1); i-- > 0;) {
        const Mapping old = g_array_index(mappings, Mapping, i);
        if (old.addresses.end <= hole.start)
            break;
        if (old.addresses.end > hole.end)
            insert_part(mappings, i + 1, old, (Span){hole.end, old.addresses.end});
        if (old.addresses.start < hole.start)
            g_array_index(mappings, Mapping, i).addresses.end = hole.start;
        else
            g_array_remove_index(mappings, i);
    }
}

static void add_mapping(Processes *processes, Process *process, const MapEvent *event)
{
    if (process->shares_mappings || process->mappings->len >= MOST_MAPPINGS)
        own_mappings(process);
    const Mapping mapping = images_map(processes->images, event);
    unmap(process->mappings, mapping.addresses);
    g_array_insert_val(process->mappings, spans_first_after(process->mappings, event->start),
                       mapping);
}

static void add_child(Processes *processes, Process *parent, pid_t pid)
{
    parent->shares_mappings = true;
    Process child = *parent;
    child.pid = pid;
    child.threads = 1;
    g_array_ref(child.mappings);
    add_process(processes, child);
}

void processes_update(Processes *processes, const Event *event)
{
    Process *process =
        processes_get(processes, event->kind == EVENT_FORK ? event->parent : event->pid);
    if (event->kind == EVENT_MAP) {
        add_mapping(processes, process, &event->map);
    } else if (event->kind == EVENT_EXEC) {
        g_strlcpy(process->program, event->program, sizeof process->program);
        replace_mappings(process, mappings_new());
    } else if (event->kind == EVENT_FORK && event->pid != event->parent) {
        add_child(processes, process, event->pid);
    } else if (event->kind == EVENT_FORK) {
        process->threads++;
    } else if (event->kind == EVENT_EXIT && --process->threads == 0) {
        g_hash_table_remove(processes->by_pid, GINT_TO_POINTER(event->pid));
    }
}

static bool parse_executable_mapping(char *line, MapEvent *event)
{
    char executable;
    int path = 0;
    uint64_t end;
    *event = (MapEvent){0};
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*c%*c%c%*c %" SCNx64 " %*s %" SCNu64 " %n",
               &event->start, &end, &executable, &event->offset, &event->inode, &path) < 5)
        return false;
    event->size = end - event->start;
    event->path = line + path;
    return executable == 'x';
}

static void reread_mappings(Processes *processes, Process *process)
{
    g_autofree char *file = g_strdup_printf("/proc/%d/maps", process->pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
        return;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        MapEvent event;
        if (parse_executable_mapping(line, &event) && !spans_find(process->mappings, event.start))
            add_mapping(processes, process, &event);
    }
}

const Mapping *processes_locate(Processes *processes, Process *process, const Event *sample)
{
    const uint64_t ip = sample->snapshot.ip;
    const Mapping *mapping = spans_find(process->mappings, ip);
    /* During an exec, the instruction pointer is still that of the old program. */
    if (mapping || sample->snapshot.in_kernel || sample->time - process->reread < REREAD_PAUSE)
        return mapping;
    process->reread = sample->time;
    reread_mappings(processes, process);
    return spans_find(process->mappings, ip);
}
