/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One run of "nperf doctor": what its checks share, and how they speak. No check changes
 * anything. */
#pragma once

#include "common/config.h"
#include "report/doctor/slurm.h"
#include "report/render/terminal.h"
#include "spank/settings.h"

#define INSTALLED_PLUGIN "lib/slurm/nperf.so"

typedef enum {
    OUTCOME_OK,
    OUTCOME_NOTE,    /* nothing to mend, or nothing that can be seen from here */
    OUTCOME_WARNING, /* jobs are recorded, but a figure is missing or something is at risk */
    OUTCOME_FAULT,   /* jobs are not recorded, or their reports cannot be had */
    OUTCOME_COUNT
} Outcome;

typedef struct {
    Terminal out;
    const char *topic; /* of the running check */
    guint counts[OUTCOME_COUNT];

    const Config *config; /* the command's; from check_config() on, the one that jobs get */
    Config *plugin_config;
    Slurm *slurm;       /* NULL if there is none */
    Settings *settings; /* NULL unless plugstack.conf has a line for nperf that it understands */
} Checkup;

void checkup_clear(Checkup *checkup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkup, checkup_clear)

void checkup_say(Checkup *checkup, Outcome outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);
void checkup_say_error(Checkup *checkup, Outcome outcome, const char *message);

/* What mends the last remark: in words, or as a command. path is the command's last operand, or
 * NULL. */
void checkup_advise(Checkup *checkup, const char *format, ...) G_GNUC_PRINTF(2, 3);
void checkup_prescribe(Checkup *checkup, const char *command, const char *path);

/* Reports a fault unless the plugin would let root run or obey the file. */
bool checkup_trust(Checkup *checkup, const char *path);

/* Likewise for a program, which must also be there. */
bool checkup_program(Checkup *checkup, const char *path);

/* Reports a fault unless the users of the plugin can read the file, if there is one. */
bool checkup_readable(Checkup *checkup, const char *path);

/* In the order in which they run; later ones use what earlier ones have found. */
void check_plugstack(Checkup *checkup);
void check_release(Checkup *checkup);
void check_config(Checkup *checkup);
void check_counters(Checkup *checkup);
void check_code(Checkup *checkup);
void check_gpus(Checkup *checkup);
void check_ceilings(Checkup *checkup);
void check_store(Checkup *checkup);
