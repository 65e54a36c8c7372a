/* SPDX-License-Identifier: GPL-3.0-or-later */
/* nperf doctor: checks the installation on this node. */
#include "common/error.h"
#include "report/commands/command.h"
#include "report/doctor/checkup.h"

#include <stdlib.h>

/* The store comes last, so that all else has been said if its server hangs. */
static const struct {
    const char *topic;
    void (*run)(Checkup *checkup);
} checks[] = {
    {"plugin", check_plugstack},  {"release", check_release}, {"config", check_config},
    {"counters", check_counters}, {"code", check_code},       {"GPUs", check_gpus},
    {"ceilings", check_ceilings}, {"store", check_store},
};

static void conclude(Checkup *checkup)
{
    const guint faults = checkup->counts[OUTCOME_FAULT];
    const guint warnings = checkup->counts[OUTCOME_WARNING];
    g_string_append_c(checkup->out.text, '\n');
    terminal_wrap(&checkup->out, faults > 0 ? TONE_BAD : TONE_GOOD, "",
                  "%u fault%s and %u warning%s on %s.", faults, faults == 1 ? "" : "s", warnings,
                  warnings == 1 ? "" : "s", g_get_host_name());
}

static int run(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count > 0) {
        error_set(error, "doctor takes no operand");
        return EXIT_USAGE;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(Checkup)
        checkup = {.out = {text, command_wants_colour(invocation)}, .config = invocation->config};
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        checkup.topic = checks[i].topic;
        checks[i].run(&checkup);
        if (!command_write(invocation, text, error))
            return EXIT_FAILURE;
        g_string_truncate(text, 0);
    }
    conclude(&checkup);
    const bool written = command_write(invocation, text, error);
    return written && checkup.counts[OUTCOME_FAULT] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Check the installation on this node, and say how to mend it",
    .examples = "  nperf doctor                        exits with 1 if it finds a fault\n"
                "  srun --partition=gpu nperf doctor   on a compute node\n",
    .takes = TAKES_STORE,
    .run = run,
};
