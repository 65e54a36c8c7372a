/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#define REGISTER_MASK 0xff00ffULL /* without ip, flags and segments */
#else
#define REGISTER_MASK 0ULL
#endif

#define IDENTITY (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* It begins a sample, and ends any other record. */
typedef struct {
    uint32_t pid, tid;
    uint64_t time;
} Identity;

typedef struct {
    uint32_t pid, tid;
    uint64_t start, size, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
} MapRecord;

typedef struct {
    uint32_t pid, parent, tid, parent_tid;
} TaskRecord;

typedef struct {
    uint32_t pid, tid;
    char name[];
} NameRecord;

/* A record that is still in its ring. */
typedef struct {
    int64_t time;
    const Ring *ring;
    uint64_t position;
} Entry;

int64_t monotonic_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int perf_event_open(struct perf_event_attr attributes, pid_t pid, int cpu, unsigned long flags)
{
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.size = sizeof attributes;
    attributes.use_clockid = true;
    attributes.clockid = CLOCK_MONOTONIC;
    return (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, -1,
                        flags | PERF_FLAG_FD_CLOEXEC);
}

void ring_request_samples(struct perf_event_attr *attributes)
{
    /* A call chain of one frame is the user's instruction pointer on every architecture, and
     * unlike PERF_SAMPLE_IP it never discloses an address in the kernel. */
    attributes->sample_type = IDENTITY | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                              PERF_SAMPLE_STACK_USER | (REGISTER_MASK ? PERF_SAMPLE_REGS_USER : 0);
    attributes->exclude_callchain_kernel = true;
    attributes->sample_max_stack = 1;
    attributes->sample_regs_user = REGISTER_MASK;
    attributes->sample_stack_user = STACK_WORDS * sizeof(uint64_t);
    attributes->sample_id_all = true;
}

void ring_request_processes(struct perf_event_attr *attributes)
{
    attributes->mmap = attributes->mmap2 = true;
    attributes->comm = attributes->comm_exec = true;
    attributes->task = true;
}

bool ring_open(Ring *ring, pid_t pid, int cpu, size_t size)
{
    const struct perf_event_attr owner = {
        .config = PERF_COUNT_SW_DUMMY,
        .disabled = true,
        .exclude_kernel = true,
        .watermark = true,
        .wakeup_watermark = size / 2,
    };
    *ring = (Ring){.fd = perf_event_open(owner, pid, cpu, 0), .size = size};
    if (ring->fd < 0)
        return false;
    ring->page = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    if (ring->page != MAP_FAILED)
        return true;
    const int cause = errno;
    close(ring->fd);
    errno = cause;
    return false;
}

void ring_close(Ring *ring)
{
    munmap(ring->page, getpagesize() + ring->size);
    close(ring->fd);
}

static void ring_copy(const Ring *ring, uint64_t position, void *target, size_t size)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    const size_t offset = position & (ring->size - 1);
    const size_t first = MIN(size, ring->size - offset);
    memcpy(target, data + offset, first);
    memcpy((char *)target + first, data, size - first);
}

/* Lists the records up to the given time, and returns the position behind them. */
static uint64_t list_entries(const Ring *ring, int64_t until, GArray *entries)
{
    const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t position = ring->page->data_tail;
    while (position < head) {
        struct perf_event_header header;
        Identity identity;
        ring_copy(ring, position, &header, sizeof header);
        const bool sample = header.type == PERF_RECORD_SAMPLE;
        ring_copy(ring, position + (sample ? sizeof header : header.size - sizeof identity),
                  &identity, sizeof identity);
        /* In a time namespace our clock is not the kernel's. */
        const bool foreign_clock = (int64_t)identity.time > until + INT64_C(1000000000);
        if ((int64_t)identity.time > until && !foreign_clock)
            break;
        const Entry entry = {(int64_t)identity.time, ring, position};
        g_array_append_val(entries, entry);
        position += header.size;
    }
    return position;
}

static const uint64_t *parse_registers(const uint64_t *word, Snapshot *snapshot)
{
    static const int encoding[REGISTER_COUNT] = {0, 3, 1,  2,  6,  7,  5,  4,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    const uint64_t abi = *word++;
    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return word;
    snapshot->has_registers = abi == PERF_SAMPLE_REGS_ABI_64;
    for (int i = 0; i < REGISTER_COUNT; i++)
        snapshot->variables[encoding[i]] = *word++;
    return word;
}

static void parse_sample(const struct perf_event_header *header, Event *event)
{
    const Identity *identity = (const Identity *)(header + 1);
    event->pid = (pid_t)identity->pid;
    event->tid = (pid_t)identity->tid;
    Snapshot *snapshot = &event->snapshot;
    snapshot->in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;

    const uint64_t *word = (const uint64_t *)(identity + 1);
    snapshot->period = (int64_t)*word++;
    for (uint64_t frames = *word++; frames > 0; frames--, word++) {
        if (!snapshot->ip && *word < PERF_CONTEXT_MAX)
            snapshot->ip = *word;
    }
    if (REGISTER_MASK)
        word = parse_registers(word, snapshot);
    const uint64_t room = *word++ / sizeof *word;
    if (room > 0) {
        snapshot->stack_words = (int)MIN(word[room] / sizeof *word, STACK_WORDS);
        memcpy(snapshot->variables + REGISTER_COUNT, word, snapshot->stack_words * sizeof *word);
    }
}

/* False for a record that is of no interest. */
static bool parse_record(const struct perf_event_header *header, Event *event)
{
    const void *body = header + 1;
    const MapRecord *map = body;
    const TaskRecord *task = body;
    const NameRecord *name = body;
    event->pid = (pid_t)task->pid;
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        event->kind = EVENT_SAMPLE;
        parse_sample(header, event);
        return true;
    case PERF_RECORD_MMAP2:
        event->kind = EVENT_MAP;
        event->map =
            (MapEvent){map->start, map->size, map->offset, map->inode, map->generation, map->path};
        return true;
    case PERF_RECORD_COMM:
        event->kind = EVENT_EXEC;
        event->program = name->name;
        return header->misc & PERF_RECORD_MISC_COMM_EXEC;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event->kind = header->type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
        event->tid = (pid_t)task->tid;
        event->parent = (pid_t)task->parent;
        return true;
    case PERF_RECORD_LOST:
        event->kind = EVENT_LOST;
        event->lost = ((const uint64_t *)body)[1];
        return true;
    default:
        return false;
    }
}

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

void rings_read(const Ring *rings, size_t count, EventHandler *handler, void *data)
{
    /* One limit for all rings, so that no sample comes before the mapping that it falls in. */
    const int64_t until = monotonic_nanoseconds();
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autofree uint64_t *tails = g_new(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        tails[i] = list_entries(&rings[i], until, entries);
    g_array_sort(entries, compare_entries);

    g_autofree struct perf_event_header *record = g_malloc(UINT16_MAX);
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        ring_copy(entry->ring, entry->position, record, sizeof *record);
        ring_copy(entry->ring, entry->position, record, record->size);
        Event event;
        memset(&event, 0, sizeof event);
        event.time = entry->time;
        if (parse_record(record, &event))
            handler(&event, data);
    }
    for (size_t i = 0; i < count; i++)
        __atomic_store_n(&rings[i].page->data_tail, tails[i], __ATOMIC_RELEASE);
}
