/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The subcommands of nperf, and the options that they share. A subcommand is one file and one
 * line in main.c. */
#pragma once

#include "common/config.h"
#include "report/render/table.h"

#include <stdio.h>

typedef enum {
    FORMAT_TEXT,
    FORMAT_XML,
    FORMAT_HTML,
    FORMAT_JSON,
    FORMAT_CSV,
} Format;

/* Which shared options a command takes besides --config. */
typedef enum {
    TAKES_STORE = 1 << 0,
    TAKES_MACHINE = 1 << 1,
    TAKES_OUTPUT = 1 << 2,  /* -o */
    TAKES_FORMAT = 1 << 3,  /* --format; without it, the ending of -o FILE decides */
    TAKES_CSV = 1 << 4,     /* csv among the formats */
    TAKES_COMMAND = 1 << 5, /* options end at the first operand */
} Takes;

typedef struct {
    Config *config;      /* from --config or $NPERF_CONFIG, with --store applied */
    const char *machine; /* or NULL */
    const char *output;  /* or NULL */
    Format format;
    bool format_given; /* by --format */
    char **operands;   /* ends with NULL */
    int operand_count;
} Invocation;

typedef struct {
    const char *name;
    const char *operands; /* for the usage line: "JOB..." */
    const char *summary;  /* one line */
    const char *examples; /* for --help: lines that begin with two blanks */
    Takes takes;
    const GOptionEntry *options; /* its own; or NULL */

    /* Returns the exit status. If it sets *error, main prints that. */
    int (*run)(const Invocation *invocation, GError **error);
} Command;

enum {
    EXIT_USAGE = 2
};

/* A page as HTML, or a tree of data as XML or JSON. It frees the document. */
GString *command_render_document(const Invocation *invocation, Document *document);

/* What a table is called where it is all of the output. */
typedef struct {
    const char *title, *subtitle;  /* of the page; the second may be NULL */
    const char *root, *list, *row; /* the elements */
} Listing;

/* A table in any format. As text, one without rows is empty. */
GString *command_render_table(const Invocation *invocation, const Table *table, Listing listing);

/* Writes the bytes to the file of -o, or else to standard output. A plain file in a folder that
 * may be written is replaced whole or not at all. */
bool command_write(const Invocation *invocation, const GString *bytes, GError **error);

/* Whether the output goes to a terminal that wants colour. */
bool command_wants_colour(const Invocation *invocation);

/* Prints "nperf: " and a line to standard error, with control characters made harmless. */
void command_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

extern const Command run_command;
extern const Command report_command;
extern const Command list_command;
extern const Command import_command;
extern const Command machine_command;
extern const Command cluster_command;
extern const Command scaling_command;
extern const Command compare_command;
extern const Command prune_command;
extern const Command doctor_command;
