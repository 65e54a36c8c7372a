/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the fuzzer and the replay of its inputs run. A target takes any bytes, and aborts if the
 * code under test breaks a promise. Each has a folder of its name in tests/fuzz/inputs. */
#pragma once

#include <glib.h>

typedef void FuzzTarget(const GString *input);

/* Aborts if there is none of that name. */
FuzzTarget *fuzz_target(const char *name);

/* Writes a file into a folder that lasts until exit. The caller frees the path. */
char *fuzz_file(const char *name, const char *bytes, size_t size);

FuzzTarget fuzz_loop;

/* These go on through the analysis and every format of the report. */
FuzzTarget fuzz_import, fuzz_clustercockpit, fuzz_record, fuzz_machine;
