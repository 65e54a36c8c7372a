/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf machine: measures, shows, lists and checks node types. */
#include "common/error.h"
#include "common/store.h"
#include "machines/machine_file.h"
#include "machines/measure.h"
#include "report/commands/command.h"
#include "report/machine/check_report.h"
#include "report/machine/describe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool write_bytes(const Invocation *invocation, GString *given, GError **error)
{
    g_autoptr(GString) bytes = given;
    return command_write(invocation, bytes, error);
}

static GString *table_bytes(Table *given)
{
    g_autoptr(Table) table = given;
    return table_csv(table);
}

static GString *machine_bytes(const Invocation *invocation, const Machine *machine, bool details)
{
    switch (invocation->format) {
    case FORMAT_TEXT:
        return machine_text(machine, details, command_wants_colour(invocation));
    case FORMAT_XML:
        return machine_to_xml(machine);
    case FORMAT_CSV:
        return table_bytes(ceilings_table(machine));
    case FORMAT_HTML:
        return command_render_document(invocation, machine_page(machine));
    default:
        return command_render_document(invocation, machine_document(machine));
    }
}

/* One line that is written over, and cleared when all is done. */
static void show_progress(double done, const char *doing)
{
    if (!isatty(STDERR_FILENO))
        return;
    if (done < 1)
        fprintf(stderr, "\rMeasuring: %3.0f%%  %-20s", 100 * done, doing);
    else
        fprintf(stderr, "\r%40s\r", "");
}

static bool job_has_node(const Bench *bench)
{
    const char *cpus = g_getenv("SLURM_CPUS_ON_NODE");
    return bench_has_node(bench) && cpus && g_ascii_strtoll(cpus, NULL, 10) >= bench->layout->cores;
}

/* A benchmark on part of a node would take the memory bandwidth of the jobs beside it. */
static Bench *open_bench(GError **error)
{
    g_autoptr(Bench) bench = bench_new(error);
    if (!bench)
        return NULL;
    if (inside_slurm_job() && !job_has_node(bench)) {
        error_set(error,
                  "this Slurm job does not have the whole node, and a benchmark would slow "
                  "the others on it; use: srun --exclusive --cpu-bind=none nperf machine ...");
        return NULL;
    }
    if (!bench_has_node(bench))
        command_warn("this process may use %u of the node's %d cores; the figures cover %d",
                     bench->cores->len, bench->layout->cores, bench->domain_cores);
    return g_steal_pointer(&bench);
}

static Machine *measure_node(Bench *bench, GError **error)
{
    Machine *machine = machine_measure(bench, show_progress, error);
    show_progress(1, "");
    if (machine && bench_was_disturbed(bench))
        command_warn("other work competed for the cores; measure again when the node is idle");
    return machine;
}

static bool measure(const Invocation *invocation, Catalog *catalog, GError **error)
{
    if (invocation->output && invocation->format_given && invocation->format != FORMAT_XML)
        return fail(error, "a machine file is XML; 'nperf machine show' gives the other formats");
    g_autoptr(Bench) bench = open_bench(error);
    g_autoptr(Machine) machine = bench ? measure_node(bench, error) : NULL;
    if (!machine)
        return false;

    if (invocation->output) {
        g_autoptr(GString) text = machine_text(machine, false, false);
        if (!write_bytes(invocation, machine_to_xml(machine), error))
            return false;
        fputs(text->str, stderr);
    } else {
        machine->path = machine_keep(machine, error);
        if (!machine->path ||
            !write_bytes(invocation, machine_bytes(invocation, machine, false), error))
            return false;
    }
    const Machine *used = machine_for_bench(catalog, bench);
    if (!invocation->output && used && strcmp(used->path, machine->path) != 0)
        command_warn("reports still take %s, which comes first", used->path);
    else
        command_warn("for all users' reports, copy %s into %s",
                     invocation->output ? invocation->output : machine->path,
                     invocation->config->machines);
    return true;
}

static const Machine *this_node(Catalog *catalog, GError **error)
{
    g_autoptr(Bench) bench = bench_new(error);
    if (!bench)
        return NULL;
    const Machine *layout = bench->layout;
    const Machine *machine = catalog_match(catalog, layout->cpu_model, layout->cores, error);
    if (!machine && error && !*error) {
        g_autofree char *words = machine_words(layout);
        error_set(error, "no machine file matches this node (%s); run 'nperf machine measure'",
                  words);
    }
    return machine;
}

static bool show(const Invocation *invocation, Catalog *catalog, GError **error)
{
    const Machine *machine = invocation->machine ? catalog_get(catalog, invocation->machine, error)
                                                 : this_node(catalog, error);
    return machine && write_bytes(invocation, machine_bytes(invocation, machine, true), error);
}

static bool list(const Invocation *invocation, Catalog *catalog, GError **error)
{
    const GPtrArray *problems;
    const GPtrArray *machines = catalog_all(catalog, &problems);
    for (guint i = 0; i < problems->len; i++)
        command_warn("%s", (const char *)problems->pdata[i]);

    g_autoptr(Table) table = machines_table(machines, this_node(catalog, NULL));
    const Listing listing = {"Node types", "In the order of matching", "catalog", "machines",
                             "machine"};
    return write_bytes(invocation, command_render_table(invocation, table, listing), error);
}

static GString *check_bytes(const Invocation *invocation, const Check *result, const Record *node)
{
    switch (invocation->format) {
    case FORMAT_TEXT:
        return check_text(result, node, command_wants_colour(invocation));
    case FORMAT_CSV:
        return table_bytes(check_table(result, true));
    case FORMAT_HTML:
        return command_render_document(invocation, check_page(result, node));
    default:
        return command_render_document(invocation, check_document(result, node));
    }
}

static bool check_against(const Invocation *invocation, Bench *bench, const Machine *machine,
                          GError **error)
{
    g_autoptr(Check) result = check_run(bench, machine, show_progress, error);
    show_progress(1, "");
    if (!result)
        return false;

    /* The result is shown even where it cannot be stored. */
    g_autoptr(GError) failure = NULL;
    g_autofree char *store = store_path(invocation->config);
    g_autofree char *id = store_reserve_id(store, "check", &failure);
    check_record(result, bench, id ? id : "check");
    const bool saved = id && store_save(store, bench->node, &failure);
    if (!write_bytes(invocation, check_bytes(invocation, result, bench->node), error))
        return false;
    if (!saved)
        return fail(error, "the check is not saved: %s", failure->message);
    command_warn("saved as %s, for 'nperf compare' with another check", id);
    return true;
}

/* Published figures are too rough for a check, unless they are asked for. */
static bool check(const Invocation *invocation, Catalog *catalog, GError **error)
{
    const Machine *machine = NULL;
    if (invocation->machine && !(machine = catalog_get(catalog, invocation->machine, error)))
        return false;
    g_autoptr(Bench) bench = open_bench(error);
    if (!bench)
        return false;
    const Machine *known = machine_for_bench(catalog, bench);
    if (!machine && known && known->measured && ecm_knows(known))
        machine = known;

    g_autoptr(Machine) fresh = machine ? NULL : measure_node(bench, error);
    return (machine || fresh) && check_against(invocation, bench, machine ? machine : fresh, error);
}

static const struct {
    const char *name;
    bool takes_machine;
    bool (*run)(const Invocation *invocation, Catalog *catalog, GError **error);
} ACTIONS[] = {
    {"measure", false, measure},
    {"show", true, show},
    {"list", false, list},
    {"check", true, check},
};

static int machine_main(const Invocation *given, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ACTIONS); i++) {
        if (g_strcmp0(given->operands[0], ACTIONS[i].name) != 0)
            continue;
        if (given->operand_count - 1 + (given->machine != NULL) > ACTIONS[i].takes_machine) {
            error_set(error, "'nperf machine %s' takes %s machine", ACTIONS[i].name,
                      ACTIONS[i].takes_machine ? "at most one" : "no");
            return EXIT_USAGE;
        }
        Invocation invocation = *given;
        invocation.machine = given->machine ? given->machine : given->operands[1];
        g_autoptr(Catalog) catalog = catalog_new(given->config);
        return ACTIONS[i].run(&invocation, catalog, error) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    error_set(error, "say what to do: nperf machine measure, show, list or check");
    return EXIT_USAGE;
}

const Command machine_command = {
    .name = "machine",
    .operands = "measure|show|list|check [NAME|FILE]",
    .summary = "Measure this node's ceilings, show and list node types, or check a node",
    .examples =
        "  nperf machine measure                keep this node's ceilings for your reports\n"
        "  srun --exclusive --cpu-bind=none nperf machine measure -o node.xml\n"
        "  nperf machine show icelake-8360y     its ceilings and their sources\n"
        "  nperf machine check -o check.html    stencils against the Roofline and ECM\n",
    .takes = TAKES_STORE | TAKES_MACHINE | TAKES_OUTPUT | TAKES_FORMAT | TAKES_CSV,
    .run = machine_main,
};
