/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Machines as XML files. etc/machine.xsd and docs/machines.md describe the format. */
#pragma once

#include "machines/machine.h"

enum {
    MACHINE_FILE_VERSION = 1,
    MACHINE_FILE_MAX_BYTES = 1 << 20,
    MACHINE_MAX_CORES = 16384,
};

/* Messages name the file and the line. A machine without a name gets that of its file. */
Machine *machine_load(const char *path, GError **error);

/* The bytes of the machine's file. The caller frees them. */
GString *machine_to_xml(const Machine *machine);
