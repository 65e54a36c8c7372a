/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where nperf's files are, and the site's nperf.conf. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;             /* the file that was read; NULL if there was none */
    char *store;            /* NULL: each user's own XDG data folder */
    char *collect_command;  /* for "nperf run"; the plugin has its own argument */
    char *counters_command; /* nperf-counters, or a site's wrapper around it */
    char *runtime_dir;      /* root's own, for the socket of nperf-counters; default /run/nperf */
    char *machines;         /* the folder of the site's machine files */
    char *thresholds;       /* a file whose keys replace those of the shipped one; or NULL */
} Config;

/* The defaults. */
Config *config_new(void);

/* Reads the given file or, for NULL, nperf.conf in the installation's etc/nperf if it is there.
 * It never looks at the environment. Unknown keys and relative paths are errors. */
Config *config_load(const char *path, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* A path below the prefix that the running program is installed in, such as "share/nperf/events".
 * The build tree is such a prefix. The caller frees it. */
char *installed_path(const char *relative);

/* Reads a key file as people save it: with or without a byte order mark, with any line ends, with
 * indented lines and blanks after values. Messages name the file. */
GKeyFile *key_file_load(const char *path, GError **error);
