/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf import: brings foreign data into the store. */
#include "report/import/import.h"
#include "common/descriptor.h"
#include "common/error.h"
#include "common/options.h"
#include "common/record_file.h"
#include "common/store.h"
#include "machines/machine.h"
#include "report/commands/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROGRESS_MICROSECONDS = G_USEC_PER_SEC / 2
};

static char *label;

static const GOptionEntry options[] = {
    {"label", 0, 0, G_OPTION_ARG_FILENAME, &label, "Give the jobs this label", "TEXT"},
    {0},
};

typedef struct {
    const char *store;
    const Machine *machine; /* or NULL */
    bool machine_listed;    /* in the catalog */
    unsigned added, present, skipped;
    gint64 next_progress; /* G_MAXINT64 where there is no terminal to show it on */
    bool progress_shown;
} Session;

static void clear_progress(Session *session)
{
    if (session->progress_shown)
        fputs("\r\033[K", stderr);
    session->progress_shown = false;
}

static void show_progress(size_t done, size_t total, void *data)
{
    Session *session = data;
    const gint64 now = g_get_monotonic_time();
    if (now < session->next_progress)
        return;
    fprintf(stderr, "\rImporting: %zu of %zu", done, total);
    session->progress_shown = true;
    session->next_progress = now + PROGRESS_MICROSECONDS;
}

static void warn_skipped(const char *message, void *data)
{
    Session *session = data;
    clear_progress(session);
    command_warn("%s", message);
    session->skipped++;
}

/* It replaces the ceilings that the data brought. Those of a machine that reports could not find
 * by its name go with the record. */
static void set_machine(Record *record, const Session *session)
{
    const Machine *machine = session->machine;
    record_set_fact(record, FACT_NODE_TYPE, machine->name);
    record_set_number(record, FACT_NODE_CORES, machine->cores);
    for (CeilingKind kind = 0; kind < CEILING_COUNT; kind++) {
        g_autofree char *fact = g_strconcat(FACT_CEILING, ceiling_name(kind), NULL);
        const double ceiling = machine_ceiling(machine, kind, machine->cores);
        g_hash_table_remove(record->facts, fact);
        if (!session->machine_listed && !isnan(ceiling))
            record_set_number(record, fact, ceiling);
    }
}

static bool store_job(GPtrArray *records, void *data, GError **error)
{
    Session *session = data;
    g_auto(Descriptor) folder = store_open_job(session->store, records->pdata[0], error);
    if (folder < 0)
        return false;
    bool is_new = false;
    for (unsigned i = 0; i < records->len; i++) {
        Record *record = records->pdata[i];
        g_autofree char *name = store_record_name(record);
        const bool present = faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
        is_new |= !present;
        if (label)
            record_set_fact(record, FACT_JOB_LABEL, label);
        if (session->machine)
            set_machine(record, session);
        if ((!present || label || session->machine) && !record_save(record, folder, name, error))
            return false;
    }
    ++*(is_new ? &session->added : &session->present);
    if (isatty(STDOUT_FILENO))
        clear_progress(session);
    puts(record_fact(records->pdata[0], FACT_JOB_ID));
    return true;
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count == 0) {
        error_set(error, "name a file or folder to import (see 'nperf import --help')");
        return EXIT_USAGE;
    }
    if (label && strlen(label) > OPTIONS_MAX_LABEL) {
        error_set(error, "a label has at most %d bytes", OPTIONS_MAX_LABEL);
        return EXIT_USAGE;
    }
    g_autofree char *store = store_path(invocation->config);
    g_autoptr(Catalog) catalog = catalog_new(invocation->config);
    Session session = {
        .store = store,
        .next_progress =
            isatty(STDERR_FILENO) ? g_get_monotonic_time() + PROGRESS_MICROSECONDS : G_MAXINT64,
    };
    if (invocation->machine &&
        !(session.machine = catalog_get(catalog, invocation->machine, error)))
        return EXIT_FAILURE;
    session.machine_listed = session.machine && catalog_get(catalog, session.machine->name, NULL);
    const ImportObserver observer = {store_job, warn_skipped, show_progress, &session};
    const bool done = import_observed((const char *const *)invocation->operands, &observer, error);
    clear_progress(&session);
    if (fflush(stdout) != 0 && done) {
        error_set_errno(error, "cannot write to standard output");
        return EXIT_FAILURE;
    }
    if (session.added + session.present > 0)
        command_warn("%u imported, %u already in the store, %u skipped", session.added,
                     session.present, session.skipped);
    return done && session.skipped == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command import_command = {
    .name = "import",
    .operands = "PATH...",
    .summary = "Store data of LIKWID, ClusterCockpit, Caliper or ncu",
    .examples = "  nperf import --machine icelake-8360y run-MEM_DP.txt run-L2.txt\n"
                "  nperf import /var/lib/cc-backend/job-archive\n"
                "  nperf import --label gcc-O3 profiles/\n",
    .takes = TAKES_STORE | TAKES_MACHINE,
    .options = options,
    .run = run,
};
