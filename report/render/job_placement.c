/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The tasks of a step on the sockets, NUMA domains and cores of a node. */
#include "report/analysis/cores.h"
#include "report/render/job_sections.h"
#include "report/render/page.h"
#include "report/render/table.h"

#include <stdlib.h>

/* Who had a CPU, unless it was one task: then that task's index. */
enum {
    NOT_ALLOCATED = -3,
    NO_TASK = -2,
    SEVERAL_TASKS = -1,
};

enum {
    MAX_LISTED_TASKS = 512
};

static void claim(int *owners, const char *list, int owner)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (!parse_cpus(list, cpus))
        hwloc_bitmap_zero(cpus);
    for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu))
        owners[cpu] = owners[cpu] <= NO_TASK || owners[cpu] == owner ? owner : SEVERAL_TASKS;
    hwloc_bitmap_free(cpus);
}

static int in_topology_order(const void *left, const void *right)
{
    const Cpu *a = left, *b = right;
    if (a->socket != b->socket)
        return a->socket - b->socket;
    if (a->numa != b->numa)
        return a->numa - b->numa;
    return a->core != b->core ? a->core - b->core : a->cpu - b->cpu;
}

static const char *owner_class(int owner)
{
    static const char *const classes[] = {"blank", "unused", "neutral"};
    return owner >= 0 ? series_class(owner) : classes[owner - NOT_ALLOCATED];
}

static const char *owner_words(int owner)
{
    static const char *const words[] = {"Not this step's", "Allocated, but no task",
                                        "Several tasks"};
    return owner >= 0 ? "One task, by its number" : words[owner - NOT_ALLOCATED];
}

static void add_cpu(Node *core, int cpu, int owner)
{
    Node *box = node_add(core, "span", owner_class(owner));
    if (owner >= 0) {
        g_autofree char *number = g_strdup_printf("%d", owner);
        node_append(box, number);
    }
    node_set_printf(box, "title", "CPU %d", cpu);
}

static void add_topology(Node *section, GArray *unordered, const int *owners)
{
    g_autoptr(GArray) cpus = g_array_copy(unordered);
    g_array_sort(cpus, in_topology_order);
    Node *topology = node_add(section, "div", "topology"), *cores = NULL, *core = NULL;
    bool present[1 - NOT_ALLOCATED] = {false};
    for (guint i = 0; i < cpus->len; i++) {
        const Cpu *cpu = &g_array_index(cpus, Cpu, i);
        const bool new_domain =
            i == 0 || cpu->socket != cpu[-1].socket || cpu->numa != cpu[-1].numa;
        if (new_domain) {
            Node *domain = node_add(topology, "div", "domain");
            node_add_printf(domain, "div", "label", "Socket %d, NUMA domain %d", cpu->socket,
                            cpu->numa);
            cores = node_add(domain, "div", "cores");
        }
        if (new_domain || cpu->core != cpu[-1].core)
            core = node_add(cores, "div", NULL);
        add_cpu(core, cpu->cpu, owners[cpu->cpu]);
        present[MIN(owners[cpu->cpu], 0) - NOT_ALLOCATED] = true;
    }
    Node *legend = node_add(section, "div", "legend");
    for (int owner = 0; owner >= NOT_ALLOCATED; owner--)
        if (present[owner - NOT_ALLOCATED])
            page_legend(legend, owner_class(owner), owner_words(owner));
}

static void add_task_table(Node *section, const Placement *placement)
{
    static const TableColumn columns[] = {
        {.heading = "Task", .flags = COLUMN_NUMERIC},
        {.heading = "Pinned to CPUs", .flags = COLUMN_OPTIONAL},
        {.heading = "Seen on CPUs", .flags = COLUMN_OPTIONAL},
    };
    const GPtrArray *plan = placement->plan, *seen = placement->seen;
    g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < MIN(MAX(plan->len, seen->len), MAX_LISTED_TASKS); i++) {
        table_add_quantity(table, i, "1");
        table_add_text(table, i < plan->len ? plan->pdata[i] : NULL);
        table_add_text(table, i < seen->len ? seen->pdata[i] : NULL);
    }
    table_write_html(table, page_details(section, "Each task's CPUs"));
}

void add_placement_section(Node *parent, const Placement *placement)
{
    const GPtrArray *tasks = placement->seen->len > 0 ? placement->seen : placement->plan;
    if (placement->cpus->len == 0 || tasks->len == 0)
        return;
    Node *section = page_section(
        parent, tasks == placement->seen ? "Where the tasks ran" : "Where the tasks were pinned",
        "Each box is a core, split into its hardware threads. A NUMA domain is a group of cores "
        "with its own memory: a task is fastest when it stays within one, on cores of its own.");
    Node *facts = node_add(section, "dl", NULL);
    page_fact(facts, "Node", placement->node);
    page_fact(facts, "Step", placement->step);
    page_fact(facts, "Pinning", placement->decision);

    g_autofree int *owners = g_new(int, RECORD_MAX_CPUS);
    for (int cpu = 0; cpu < RECORD_MAX_CPUS; cpu++)
        owners[cpu] = NOT_ALLOCATED;
    claim(owners, placement->allocated, NO_TASK);
    for (guint i = 0; i < tasks->len; i++)
        claim(owners, tasks->pdata[i], (int)i);
    add_topology(section, placement->cpus, owners);
    add_task_table(section, placement);
}
